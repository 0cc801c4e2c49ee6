import json
import math

import numpy as np
import pytest
from PIL import Image

from bas_bringup import SHIPPED_MODELS
from bas_core.signals import Scan
from bas_tools.cli import main
from bas_tools.drills import rays as drill


def corner(width=320, height=180, hfov=87.0, above=0.37, pitch=0.0):
    """A floor, and a wall 2 m ahead that covers the left half of the view."""
    focal, (sin, cos) = (
        width / 2 / math.tan(math.radians(hfov) / 2),
        (f(math.radians(pitch)) for f in (math.sin, math.cos)),
    )
    v, u = np.mgrid[:height, :width] + 0.5
    left, up = (width / 2 - u) / focal, (height / 2 - v) / focal
    rise = up * cos - sin
    floor = np.where(rise < 0, above / np.maximum(-rise, 1e-9), np.inf)
    return np.where(left > 0, np.minimum(floor, 2 / (cos + up * sin)), floor)


@pytest.fixture
def rays(capsys):
    def run(*arguments):
        assert main(["rays", "--json", *map(str, arguments)]) == 0
        found = json.loads(capsys.readouterr().out)
        return np.array(found["angles"]), np.array(found["ranges"], float)

    return run


@pytest.mark.parametrize(("hfov", "above", "pitch"), [(87, 0.37, 0), (69, 0.25, 10), (102, 0.6, 20)])
def test_metres_and_millimetres_give_the_walls_range_along_the_floor(rays, tmp_path, hfov, above, pitch):
    depth = corner(hfov=hfov, above=above, pitch=pitch)
    np.save(tmp_path / "a.npy", np.asfortranarray(depth)[..., None])
    Image.fromarray(np.where(depth < 60, 1000 * depth, 0).round().astype(np.uint16)).save(tmp_path / "a.PNG")
    for name in ("a.npy", "a.PNG"):
        angles, ranges = rays(tmp_path / name, "--hfov", hfov, "--height", above, "--pitch", pitch)
        inside = np.abs(angles) < math.radians(hfov / 2 - 4)
        left, right = inside & (angles > 0.03), inside & (angles < -0.05)
        np.testing.assert_allclose(ranges[left], 2 / np.cos(angles[left]), atol=0.06)
        assert (ranges[right] == 6).all() and np.ptp(angles) == pytest.approx(math.radians(hfov), abs=0.07)


def test_what_has_no_reading_is_null(rays, tmp_path):
    depth = corner()
    depth[:, :60] = np.nan
    np.save(tmp_path / "a.npy", depth)
    angles, ranges = rays(tmp_path / "a.npy")
    assert np.isnan(ranges[angles > 0.6]).all() and not np.isnan(ranges[angles < 0.5]).any()


def test_the_drawing_marks_the_foot_of_the_wall_and_overwrites_nothing(refusal, capfd, tmp_path):
    np.save(path := tmp_path / "a.npy", corner())
    assert main(["rays", str(path), "--draw", str(tmp_path / "drawn.png")]) == 0
    assert capfd.readouterr().out.count("obstacle") in (24, 25)
    drawn = np.array(Image.open(tmp_path / "drawn.png"), int)
    rows, columns = np.nonzero(drawn[..., 0] - drawn[..., 1] > 150)
    assert columns.max() < 500 and rows.max() == pytest.approx(
        270 + 480 / math.tan(math.radians(43.5)) * 0.37 / 2, abs=5
    )
    assert "File exists" in refusal("rays", path, "--draw", path) and np.load(path).shape == (180, 320)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("a.npy", lambda path: None, "No such file"),
        ("a.npy", lambda path: path.write_bytes(b""), "damaged"),
        ("a.png", lambda path: path.write_text("depth"), "damaged"),
        ("a.npy", lambda path: np.save(path, corner()) or path.write_bytes(path.read_bytes()[:999]), "damaged"),
        ("a.npy", lambda path: np.save(path, np.array([{}]), allow_pickle=True), "damaged"),
        ("a.npy", lambda path: np.save(path, np.ones((90, 160, 3))), "(90, 160, 3)"),
        ("a.npy", lambda path: np.save(path, np.ones((9, 16))), "16x9"),
        ("a.npy", lambda path: np.save(path, np.ones((90, 160), int)), "no clear unit"),
        ("a.npy", lambda path: np.save(path, 100 * corner()), "must be metres"),
        ("a.tiff", lambda path: Image.new("F", (160, 90)).save(path), "neither .npy nor .png"),
        ("a.png", lambda path: Image.new("RGB", (160, 90)).save(path), "colour"),
        ("a.png", lambda path: Image.new("L", (160, 90)).save(path), "8-bit"),
    ],
)
def test_a_file_that_is_no_depth_image_is_refused_with_its_cause(refusal, tmp_path, name, write, cause):
    write(tmp_path / name)
    assert cause in refusal("rays", tmp_path / name)


def test_the_drill_counts_misses_errors_and_phantoms():
    truth, things, found = np.full(48, 1e6), np.full(48, -1), np.full((1, 48), np.inf)
    truth[5:9], things[5:9], found[0, 5:9] = 1.0, 0, 1.05
    truth[20:24], things[20:24] = 1.5, 1
    found[0, 40] = 2.0
    tally = drill.score(Scan.of_ranges(np.zeros((1, 3)), np.ones(1), found), truth, things, ("box", "pole"))
    assert (tally["missed box"], tally["missed pole"], tally["phantoms"]) == (0, 1, 1)
    assert tally["error_mm"] == 4 * 50 + 4 * 4500 and tally["near"] == 8


def test_the_default_predictor_misses_little_on_cameras_and_shapes_that_are_new_to_it():
    figures = drill.run(SHIPPED_MODELS, False, range(100))
    default = figures["combined"]
    assert default["obstacles"] > 70 and default["error_cm"] < 8 and default["phantom_pct"] < 2
    assert default["missed_pct"] == min(it["missed_pct"] for it in figures.values()) < 2
