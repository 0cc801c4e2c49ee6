PYTHON ?= python3
BIN := .venv/bin

ifdef ROS_DISTRO
# A ROS install is sourced: it supplies rclpy, and colcon builds the workspace.
SYSTEM_ROS := true
SIM := physics,sdk,video
PIP_INSTALL := BAS_SYSTEM_ROS=1 $(BIN)/python -m pip install 'setuptools<80' $(if $(filter humble,$(ROS_DISTRO)),'numpy<2')
BUILD_FILES := $(addprefix ros2_ws/src/*/,package.xml setup.* launch/*.py)
COLCON_BUILD := cd ros2_ws && ../$(BIN)/python -m colcon build --symlink-install
RUN := . ros2_ws/install/local_setup.sh &&
else
SYSTEM_ROS := false
SIM := sim
PIP_INSTALL := $(BIN)/python -m pip install
BUILD_FILES := $(addprefix wheel_build/,*.py *.cmake */*.txt */*.xml */msg/*)
endif

# An install is redone when one of these files is changed, added or removed. Python edits need none.
INPUTS := $(sort $(wildcard pyproject.toml $(BUILD_FILES) \
	$(addprefix ros2_ws/src/bas_msgs/,CMakeLists.txt package.xml msg/* srv/* action/*)))
STAMP := .venv/installed-$(or $(ROS_DISTRO),wheels)-$(firstword $(shell cksum $(INPUTS) | cksum))

.PHONY: setup demo test lint compile format wheel clean

setup: $(STAMP)-dev

demo: $(STAMP)-sim
	$(RUN) $(BIN)/bas demo

test: setup
	$(MAKE) --jobs 2 lint compile
	$(RUN) ROS_PYTHON_CHECK_FIELDS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(RUN) $(BIN)/mypy

# Fills numba's cache beside the linters. Otherwise every process of the first tests compiles the same loops at once.
compile: setup
	$(RUN) $(BIN)/bas eval --suite onboard --episodes 1 >/dev/null

format: setup
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

wheel: | $(BIN)/pip
	$(BIN)/python -m pip wheel --no-deps --wheel-dir dist .

clean:
	rm -rf .venv dist ros2_ws/build ros2_ws/install ros2_ws/log

# The pip that comes with Python 3.10 backtracks for many minutes over these dependencies.
$(BIN)/pip:
	$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	$(BIN)/python -m pip install --upgrade 'pip>=24'

define install
	@grep -q 'include-system-site-packages = $(SYSTEM_ROS)' .venv/pyvenv.cfg || { echo \
		".venv was made with$(if $(ROS_DISTRO),out) ROS sourced: use such a shell, or run 'make clean'." >&2; exit 2; }
	@rm -f .venv/installed-*
	$(PIP_INSTALL) $(1)
	$(COLCON_BUILD)
	@touch $(STAMP)-sim $@
endef

$(STAMP)-sim: | $(BIN)/pip
	$(call install,--editable '.[$(SIM)]')

DEV := $(SIM),train,dev
$(STAMP)-dev: | $(BIN)/pip
	$(call install,torch==2.13.0 --editable '.[$(DEV)]')
