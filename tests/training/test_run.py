import fcntl
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bas_bringup import SHIPPED_MODELS
from bas_core.bundle import NETWORKS, Bundle, input_shape
from bas_core.methods import PHASES
from bas_core.validation import parse, plain
from bas_training import checkpoint
from bas_training.phases.phase import Phase
from bas_training.presets import PRESETS
from bas_training.run_folder import SHIPPED_RUN, Record, overridden
from bas_training.settings import Settings


def steps_of(folder, phase):
    return checkpoint.load(folder / "checkpoints" / f"{phase}.safetensors", {}).steps


@pytest.fixture
def run(tiny_run, tmp_path):
    return shutil.copytree(tiny_run, tmp_path / "run")


def test_the_manifest_says_how_the_bundle_was_made(tiny_run):
    training = Bundle(tiny_run / "bundle").manifest.training
    assert training["phases"]["agile"]["steps"] == 1536
    assert training["settings"]["seed"] == 1_000_000
    assert "value.steps=3072" in training["starts"][0]["overrides"]


def test_a_killed_run_goes_on_from_its_checkpoint_even_on_two_computers_with_no_shared_disk(run, tmp_path):
    command = [Path(sys.executable).with_name("bas"), "train", "--resume", "--phase", "agile", "--set"]
    process = subprocess.Popen([*command, "agile.ppo.steps=1e9", "checkpoint_interval_s=0", "--out", run])
    try:
        while steps_of(run, "agile") < 3000:
            assert process.poll() is None
            time.sleep(0.05)
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    finally:
        process.kill()
        process.wait()
    for _ in range(1200):
        if not (left := [pid for pid in workers if Path(f"/proc/{pid}/exe").exists()]):
            break
        time.sleep(0.05)
    assert len(workers) >= 2 and not left

    reached = steps_of(run, "agile")
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "GLOO_SOCKET_IFNAME": "lo"}
    as_torchrun_sets = os.environ | meeting | {"TORCHELASTIC_RUN_ID": "test", "WORLD_SIZE": "2", "LOCAL_RANK": "0"}
    ranks = [
        subprocess.Popen(
            [*command, f"agile.ppo.steps={reached + 768}", "--out", out], env=as_torchrun_sets | {"RANK": rank}
        )
        for rank, out in {"0": run, "1": tmp_path / "elsewhere"}.items()
    ]
    assert [rank.wait(300) for rank in ranks] == [0, 0] and not (tmp_path / "elsewhere").exists()
    assert steps_of(run, "agile") == reached + 768
    logged = [point.step for point in EventAccumulator(str(run / "curves" / "agile")).Reload().Scalars("ppo/noise")]
    assert logged[-2:] == [reached + 384, reached + 768] and logged.count(384) == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_holds_only_real_settings_and_ends_after_its_curricula(preset):
    settings = overridden(Settings(), PRESETS[preset])
    ramps = settings.agile.obstacle_ramp_steps, settings.agile.crash_ramp_steps, settings.world.gait_ramp_steps
    assert max(ramps) < settings.agile.ppo.steps / 2


def test_a_value_that_is_older_than_its_policy_is_not_exported(run, refusal):
    path = run / "checkpoints" / "value.safetensors"
    networks = Phase("test", run, parse(Record, json.loads((run / "run.json").read_text()), "").settings).networks(
        *PHASES
    )
    checkpoint.save(path, {"value": networks.value}, checkpoint.Progress(100, basis={"agile": 7, "recovery": 1536}))
    assert "value, which is missing or out of date" in refusal("train", "--out", run, "--resume", "--phase", "export")


def test_another_run_is_never_overwritten(run, refusal):
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    assert "already in use" in refusal("train", "--out", run)
    holder = os.open(run, os.O_RDONLY)
    fcntl.flock(holder, fcntl.LOCK_EX)
    assert "another `bas train`" in refusal("train", "--out", run, "--resume", "--set", "seed=2e6")
    os.close(holder)
    assert "sizes" in refusal("train", "--out", run, "--resume", "--set", "agile.ppo.actor=[8]")
    assert before == {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "agile.ppo.stps=5"], "did you mean 'steps'"),
        (["--set", "agile.ppo.steps=-5"], "agile.ppo.steps"),
        (["--set", "agile.ppo.learning_rate=NaN"], "learning_rate"),
        (["--set", "seed=3"], "1000000"),
        (["--set", "seed"], "NAME=VALUE"),
        (["--set", "spec.kd=0.65"], "spec.kd"),
        (["--phase", "agil"], "did you mean 'agile'"),
        (["--preset", "Quik"], "did you mean 'quick'"),
        (["--set", "device=gpu"], "'cpu' or 'cuda'"),
        (["--set", "device=CUDA"], "finds no GPU"),
        (["--set", "agile.ppo.actor=[33]"], "must be even"),
        (["--set", "workers=2000"], "too few for 2000 workers"),
        (["--resume"], "no run to resume"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(monkeypatch, tmp_path, refusal, arguments, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert cause in refusal("train", "--out", tmp_path / "run", *arguments)
    assert not (tmp_path / "run").exists()


def test_the_shipped_preset_is_what_the_shipped_bundle_ended_on():
    assert Bundle(SHIPPED_MODELS).manifest.training["settings"] == plain(overridden(Settings(), PRESETS["shipped"]))


def test_the_shipped_checkpoints_are_those_of_the_shipped_bundle():
    record = parse(Record, json.loads((SHIPPED_RUN / "run.json").read_text()), "")
    networks, bundle = Phase("test", SHIPPED_RUN, record.settings).networks(*PHASES), Bundle(SHIPPED_MODELS)
    for name in NETWORKS:
        inputs = torch.rand(3, *input_shape(bundle.observer, name), generator=torch.Generator().manual_seed(0))
        expected = getattr(networks, name)(inputs).detach().numpy()
        np.testing.assert_allclose(bundle.network(name)(inputs.numpy()), expected, atol=1e-3, rtol=1e-3)
    assert sum(path.stat().st_size for root in (SHIPPED_RUN, SHIPPED_MODELS) for path in root.rglob("*")) < 15e6
