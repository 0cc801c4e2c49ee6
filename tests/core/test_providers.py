import onnxruntime
import pytest

from bas_bringup import SHIPPED_MODELS, arguments
from bas_core.bundle import Bundle
from bas_core.errors import BadInputError
from bas_core.providers import choose


@pytest.mark.parametrize(
    ("text", "rays", "agile"),
    [
        ("", "cpu", "cpu"),
        ("CUDA", "cuda", "cuda"),
        (" Rays = TensorRT ,", "tensorrt", "cpu"),
        ("agile=cpu, cuda", "cuda", "cpu"),
    ],
)
def test_providers_as_people_type_them(text, rays, agile):
    assert (choose(text)["rays"], choose(text)["agile"]) == (rays, agile)


@pytest.mark.parametrize(
    ("text", "said"),
    [("cude", "did you mean 'cuda'"), ("ray=cuda", "did you mean 'rays'"), ("rays=", "unknown provider")],
)
def test_a_slip_is_refused_by_the_command_and_by_the_launch(refusal, text, said):
    assert said in refusal("eval", "--provider", text)
    with pytest.raises(BadInputError, match=said):
        arguments.read(arguments.GO1, {"provider": text})


@pytest.mark.parametrize("verb", ["eval", "demo", "bench"])
def test_a_missing_provider_is_an_error(refusal, monkeypatch, verb):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    assert "the provider tensorrt is missing" in refusal(verb, "--provider", "value=tensorrt")


def test_a_provider_that_is_listed_but_gives_way_to_the_cpu_is_an_error(monkeypatch):
    """As ONNX Runtime does when it cannot load CUDA's libraries."""
    real, both = onnxruntime.InferenceSession, ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: both)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda model, *_, **__: real(model, providers=both[1:]))
    bundle = Bundle(SHIPPED_MODELS, "rays=cuda")
    bundle.network("agile")
    with pytest.raises(BadInputError, match="cuda did not start"):
        bundle.network("rays")
