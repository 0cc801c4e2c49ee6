import random

import numpy as np
import pytest

from bas_core.errors import BadInputError
from bas_sim import episodes
from bas_sim.scene import EXAMPLES, load_scene

SLALOM = (EXAMPLES / "slalom-loaded.yaml").read_text()
GOAL = "goals: [[5, 0]]\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "scene.yaml"


@pytest.mark.parametrize(
    "content",
    [
        SLALOM.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        SLALOM.encode("utf-16"),
        SLALOM.upper().encode(),
        SLALOM.replace("0.08", "8e-2").encode(),
        (SLALOM + "patches:\n").encode(),
    ],
)
def test_a_scene_as_people_save_it_reads_the_same(file, content):
    file.write_bytes(content)
    assert load_scene(file) == load_scene(EXAMPLES / "slalom-loaded.yaml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOAL + GOAL, "duplicate key"),
        (GOAL + GOAL.upper(), "'goals' is repeated"),
        ("goals: [[.nan, 0]]", "goals[0][0]"),
        ("goals: [[1, true]]", "goals[0][1]"),
        ("goals: [5, 0]", "goals[0]: expected a list"),
        ("goals: []", "at least one"),
        ("", "expected keys"),
        ("goal: [[5, 0]]", "did you mean 'goals'"),
        (GOAL + "physics: {frction: 1}", "did you mean 'friction'"),
        (GOAL + "events: [{time: 1, paylod: 1}]", "did you mean 'payload'"),
        (GOAL + "obstacles: [{shape: box, at: [3, 0], size: [-1, 1]}]", "obstacles[0].size[0]"),
        (GOAL + "obstacles: [{shape: box, at: [3, 0], radius: 1}]", "a box needs a size"),
        (GOAL + "obstacles: [{shape: cylinder, at: [0.4, 0], radius: 0.2}]", "start inside obstacles[0]"),
        (GOAL + "#" * 200_000, "bytes at most"),
        ("goals: " + "[" * 5000, "not valid YAML"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_scene_is_refused_with_its_cause(file, refusal, text, cause):
    file.write_text(text)
    assert cause in refusal("demo", "--scene", file)


def test_any_damage_gives_a_usable_scene_or_a_refusal(file):
    rng, refused = random.Random(0), 0
    for _ in range(300):
        text = bytearray(SLALOM.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 4)] = bytes(rng.choices(b"[]{},:-&*!?.e09 \n\t\xff", k=rng.randint(0, 3)))
        file.write_bytes(text)
        try:
            episode = episodes.from_scene(load_scene(file))
        except BadInputError:
            refused += 1
        else:
            assert np.isfinite(episode.obstacles).all() and np.isfinite(episode.physics.parameters).all()
    assert 0 < refused < 300
