import json
import shutil

import numpy as np
import pytest
from bas_msgs.msg import RobotState

from bas_bringup import SHIPPED_MODELS
from bas_core import go1
from bas_core.faults import Level
from bas_ros import messages
from bas_tools.cli import main
from bas_tools.demo.processes import own_domain
from bas_tools.doctor import sensors


def states(gyro=(0, 0, 0.01), force=(0, 0.2, 9.7), q=go1.LYING_POSE, wavering=(1, 1, 1, 1)):
    found = [RobotState(foot_force=np.float32(wavering) * tick + 35) for tick in range(3)]
    for state in found:
        state.joints.position = list(map(float, q))
        state.imu.angular_velocity, state.imu.linear_acceleration = map(messages.vector_message, (gyro, force))
    return found


@pytest.mark.parametrize(
    ("check", "flaw", "said"),
    [
        (sensors.check_imu, {"force": (0, 0, 0)}, "0.0 m/s² of gravity"),
        (sensors.check_imu, {"force": (1.7, 0, 9.66)}, "disagree by 10 degrees"),
        (sensors.check_imu, {"gyro": (0.2, 0, 0)}, "0.20 rad/s"),
        (sensors.check_joints, {"q": go1.LYING_POSE - 0.4 * np.eye(12)[11]}, "RL_calf_joint reads -3.12"),
        (sensors.check_feet, {"wavering": (0, 1, 0, 1)}, "dead: FR, RR;"),
    ],
)
def test_a_bad_sensor_is_named_and_a_good_one_passes(check, flaw, said):
    assert check(states())[0] == Level.OK
    level, message = check(states(**flaw))
    assert level == Level.ERROR and said in message


def test_with_no_stack_it_checks_what_it_can_and_a_request_fails_plainly(capsys, tmp_path):
    bundle = shutil.copytree(SHIPPED_MODELS, tmp_path / "bundle")
    (bundle / "value.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    with own_domain():
        assert main(["doctor", "--json", "--timeout", "0.1", "--models", str(bundle)]) == 1
        checks = json.loads(capsys.readouterr().out)
        assert main(["estop", "--timeout", "0.1"]) == 1
    assert [checks[name]["result"] for name in ("install", "bundle", "link", "IMU")] == [
        "ok",
        "error",
        "error",
        "skipped",
    ]
    assert "value.onnx" in checks["bundle"]["message"] and "start the stack" in checks["link"]["message"]
    assert "press L2 + B" in capsys.readouterr().err
