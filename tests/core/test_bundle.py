import json
import shutil

import pytest

from bas_bringup import SHIPPED_MODELS
from bas_core.bundle import NETWORKS, Bundle


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(SHIPPED_MODELS, tmp_path / "bundle")


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("damage", ["cut", "pointer", "missing"])
def test_a_damaged_file_is_refused_by_name(bundle, refusal, name, damage):
    file = bundle / f"{name}.onnx"
    file.write_bytes(file.read_bytes()[:1000] if damage == "cut" else b"version https://git-lfs.github.com/spec/v1")
    if damage == "missing":
        file.unlink()
    assert file.name in refusal("eval", "--models", bundle)


def test_a_file_from_another_run_is_refused(bundle, refusal, tiny_run):
    shutil.copy(tiny_run / "bundle" / "value.onnx", bundle)
    assert "value.onnx: damaged, or not trained with" in refusal("demo", "--models", bundle)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format_version=99), "format_version is 99"),
        (lambda manifest: manifest.update(format_version="1"), "format_version is '1'"),
        (lambda manifest: manifest.pop("sha256"), "sha256"),
        (lambda manifest: manifest["spec"].update(kd=0.65), "spec.kd"),
        (lambda manifest: manifest["spec"].update(history_steps=25), "estimator.onnx"),
        (lambda manifest: manifest["spec"]["joint_names"].reverse(), "joint order"),
        (lambda manifest: manifest["layouts"]["agile"].reverse(), "layouts"),
        (lambda manifest: manifest["shield"].update(threshold=float("nan")), "shield.threshold"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(bundle, refusal, change, cause):
    manifest = json.loads((bundle / "manifest.json").read_text())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    assert cause in refusal("demo", "--models", bundle)


def test_a_manifest_saved_on_windows_reads_the_same(bundle):
    path = bundle / "manifest.json"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Bundle(bundle).manifest == Bundle(SHIPPED_MODELS).manifest
