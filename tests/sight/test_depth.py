"""The shipped ray predictors, on scenes whose ranges follow from school geometry."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bas_bringup import SHIPPED_MODELS
from bas_core import frames, go1
from bas_core.bundle import Bundle
from bas_core.camera import Camera, Mount
from bas_core.depth import RayPredictor, why_blind
from bas_core.memory import ObstacleMemory
from bas_core.predictors import PREDICTORS
from bas_core.signals import SURVEY_SHAPE
from bas_core.spec import RaySpec
from bas_core.survey import Feature
from bas_sim.depth_camera import DepthCamera, Stereo
from bas_sim.solids import BOX, CYLINDER, ELLIPSOID, FLOOR, solid

NOSE = go1.CAMERA_POSITION[0]
SMALL, LARGE = Camera.centred(160, 90, math.radians(87)), Camera.centred(848, 480, math.radians(69))
STEREO, NETWORK = Stereo(), Bundle(SHIPPED_MODELS).network("rays")


@pytest.fixture(params=PREDICTORS)
def predictor(request):
    return RayPredictor(NETWORK, request.param)


def pitched(degrees):
    return frames.from_rotation_vector(np.radians([0.0, degrees, 0.0]))


def picture(solids, camera=LARGE, pitch=0.0, stereo=STEREO, x=0.0, seed=0):
    sensor = DepthCamera(camera, stereo, np.zeros((0, 7)))
    sensor.show(np.array(solids))
    return sensor.picture(np.array([x, 0.0, 0.3]), pitched(pitch), np.random.default_rng(seed))


def scan(solids, camera=LARGE, pitch=0.0, predictor=None, x=0.0, **more):
    image = picture(solids, camera, pitch, x=x, **more)
    return (predictor or RayPredictor(NETWORK)).scan(image, camera, np.array([x, 0.0]), pitched(pitch))


def ahead(seen):
    """How far ahead of the trunk's middle each of the middle rays ends."""
    return (seen.pose[0, 0] + seen.ranges[0] * np.cos(seen.bearings[0] + seen.pose[0, 2]))[18:30]


def ramp(start, degrees):
    return solid(
        BOX,
        frames.to_world(pitched(-degrees), np.array([10, 0, -1])) + np.array([start, 0, 0]),
        (20, 80, 2),
        pitched(-degrees),
    )


def stairs_down(edge, depth):
    return [solid(BOX, (edge - 20, 0, -1), (40, 80, 2)), solid(BOX, (0, 0, -1 - depth), (80, 80, 2))]


def test_the_networks_input_has_every_feature():
    assert SURVEY_SHAPE[0] == len(Feature)


@pytest.mark.parametrize(("true_pitch", "believed_pitch"), [(0, 0), (15, 15), (-15, -15), (0, -12), (0, 12)])
def test_the_floor_is_no_obstacle_in_a_gallop_or_on_a_slope(predictor, true_pitch, believed_pitch):
    image = picture([FLOOR], SMALL, true_pitch)
    seen = predictor.scan(image, SMALL, np.zeros(2), pitched(believed_pitch))
    assert seen.ranges.min() > 4 and seen.clear[0, 4:-6].min() > 3.5 and not why_blind(image, seen)


@pytest.mark.parametrize("camera", [SMALL, LARGE])
@pytest.mark.parametrize("start", [0.5, 1.5, 2.5])
def test_a_ramp_of_12_degrees_is_no_obstacle_and_one_of_35_is(predictor, camera, start):
    assert scan([FLOOR, ramp(start, 12)], camera, predictor=predictor).ranges.min() > 4
    assert (ahead(scan([FLOOR, ramp(start + 0.5, 35)], camera, predictor=predictor)) < start + 1.15).all()


@pytest.mark.parametrize("camera", [SMALL, LARGE])
@pytest.mark.parametrize(("across", "height"), [(0.8, 1.0), (0.03, 0.7), (0.4, 0.15)])
def test_an_obstacle_on_the_left_lands_on_the_left_at_its_range(predictor, camera, across, height):
    seen = scan([FLOOR, solid(CYLINDER, (2.0, 0.5, height / 2), (across, across, height))], camera, predictor=predictor)
    assert seen.ranges.min() == pytest.approx(math.hypot(2.0 - NOSE, 0.5) - across / 2, abs=0.06)
    assert seen.bearings[seen.ranges < 2].mean() == pytest.approx(math.atan2(0.5, 2.0 - NOSE), abs=0.03)


@pytest.mark.parametrize("underside", [0.2, 0.37, 0.5])
def test_a_table_top_is_an_obstacle_only_if_too_low_to_pass_under(predictor, underside):
    low, high = (solid(BOX, (2.0, 0, z + 0.01), (0.8, 2, 0.02)) for z in (underside, underside + 0.5))
    np.testing.assert_allclose(ahead(scan([FLOOR, low], predictor=predictor)), 1.6, atol=0.08)
    assert scan([FLOOR, high], predictor=predictor).ranges.min() > 4


def test_a_tall_load_needs_more_headroom():
    table = [FLOOR, solid(BOX, (2.0, 0, 0.72), (0.8, 2, 0.04))]
    np.testing.assert_allclose(ahead(scan(table, predictor=RayPredictor(NETWORK, headroom=0.9))), 1.6, atol=0.08)


@pytest.mark.parametrize("millimetres", [False, True])
@pytest.mark.parametrize("depth", [0.17, 3.0])
def test_a_stair_going_down_is_an_obstacle_at_its_edge(predictor, depth, millimetres):
    seen = scan(stairs_down(1.9, depth), predictor=predictor, stereo=Stereo(millimetres=millimetres))
    assert np.median(ahead(seen)) == pytest.approx(1.9, abs=0.05) and ahead(seen).max() < 2.15


@pytest.mark.parametrize("roll", [0.0, math.pi / 2, math.pi])
def test_a_camera_on_any_mount_puts_a_post_where_it_stands(roll):
    camera = replace(Camera.centred(640, 360, 1.5, Mount.at((0.1, -0.08, 0.2), roll, 0.25, 0.15)), cx=330.0)
    seen = scan([FLOOR, solid(CYLINDER, (1.5, 0.2, 0.5), (0.06, 0.06, 1.0))], camera, pitch=-5)
    hits = seen.ranges < 3
    points = frames.placed_at(seen.pose, frames.turn(seen.ranges[hits, None] * (1, 0), seen.bearings[hits]))
    assert hits.any() and np.linalg.norm(points - (1.5, 0.2), axis=1).max() < 0.09


@pytest.mark.parametrize("near", [0.1, 0.4])
def test_the_robots_own_feet_are_no_obstacle(predictor, near):
    camera = Camera.centred(640, 360, 1.5, Mount.at(go1.CAMERA_POSITION, pitch=0.4))
    feet = [solid(ELLIPSOID, (0.44, side * 0.12, 0.14), (0.2, 0.05, 0.08)) for side in (-1, 1)]
    assert (picture([FLOOR, *feet], camera, stereo=Stereo(near=near)) < 0.3).mean() > 0.02
    assert scan([FLOOR, *feet], camera, predictor=predictor, stereo=Stereo(near=near)).ranges.min() > 4


def test_a_wall_too_close_to_measure_is_an_obstacle(predictor):
    assert scan([FLOOR, solid(BOX, (0.45, 0, 1), (0.1, 4, 2))], predictor=predictor).ranges.max() < 0.2


@pytest.mark.parametrize("nothing", [np.inf, np.nan, 0.0])
def test_an_open_field_is_clear_as_far_as_its_floor_is_seen(predictor, nothing):
    image = picture([FLOOR], stereo=Stereo(far=4.0))
    image[np.isposinf(image)] = nothing
    seen = predictor.scan(image, LARGE, np.zeros(2), pitched(0))
    assert seen.ranges.min() > 3.5 and not why_blind(image, seen)
    assert seen.clear[0, 20:28].min() > 3.3 and seen.clear[0, 20:28].max() < 4.6


@pytest.mark.parametrize("nothing", [np.nan, 0.0])
def test_no_reading_is_unknown_and_never_clear(predictor, nothing):
    image = picture([FLOOR])
    image[:, :130] = nothing
    seen = predictor.scan(image, LARGE, np.zeros(2), pitched(0))
    assert not seen.clear[0, -6:].any() and seen.clear[0, :38].min() > 4 and seen.ranges[0, :38].min() > 4
    image[:] = nothing
    seen = predictor.scan(image, LARGE, np.zeros(2), pitched(0))
    assert not seen.clear.any() and "100% of it holds no reading" in why_blind(image, seen)


def test_a_network_that_gives_nan_does_not_read_as_clear():
    broken = RayPredictor(lambda cells: np.full(cells[:, 0].shape, np.nan), "learned")
    assert not scan([FLOOR], predictor=broken).clear.any()


def remembered(frames_seen):
    memory = ObstacleMemory(RaySpec(), 1)
    for tick, seen in enumerate(frames_seen):
        memory.add(seen, tick / 30)
    return memory.points(0)


@pytest.mark.parametrize("ground", [[FLOOR, solid(BOX, (2.2, 0, 0.08), (0.4, 1, 0.16))], stairs_down(2.0, 0.17)])
def test_what_sinks_out_of_view_as_the_robot_comes_near_is_not_forgotten(ground):
    camera = Camera.centred(160, 90, math.radians(69))
    points = remembered(scan(ground, camera, x=x, seed=seed) for seed, x in enumerate(np.arange(0, 1.6, 0.04)))
    assert (np.abs(points - (2.0, 0.0)).max(axis=1) < 0.12).any()


@pytest.mark.parametrize("nothing", [-np.inf, np.nan, 0.0])
def test_a_wall_stays_when_it_gets_nearer_than_the_camera_can_measure(nothing):
    wall, predictor, seen = [FLOOR, solid(BOX, (1.05, 0, 1), (0.1, 4, 2))], RayPredictor(NETWORK), []
    for x in np.arange(0, 0.6, 0.02):
        image = picture(wall, SMALL, stereo=Stereo(near=0.4), x=x)
        seen.append(predictor.scan(np.where(image == -np.inf, nothing, image), SMALL, np.array([x, 0]), pitched(0)))
    x, y = remembered(seen).T
    assert (image == -np.inf).mean() > 0.9 and ((np.abs(y) < 0.05) & (x > 0.8) & (x < 1.05)).any()


@pytest.mark.parametrize("distance", [0.7, 1.0, 2.5])
def test_a_person_who_walks_past_leaves_no_wall_behind(distance):
    def legs(y):
        return [solid(CYLINDER, (distance + side * 0.08, y + side * 0.1, 0.5), (0.14, 0.14, 1.0)) for side in (-1, 1)]

    seen = [scan([FLOOR, *legs(y)], SMALL, seed=seed) for seed, y in enumerate(np.arange(-3, 3.5, 0.05))]
    assert len(remembered(seen[:60])) > 2
    points = remembered(seen)
    assert not (np.abs(np.arctan2(points[:, 1], points[:, 0] - NOSE)) < 0.55).any()


@pytest.mark.parametrize(("height", "thickness"), [(0.42, 0.05), (0.3, 0.02)])
def test_a_rail_stays_when_it_gets_too_near_to_measure_though_the_floor_shows_under_it(height, thickness):
    rail, stereo = [FLOOR, solid(BOX, (1.025, 0, height), (0.05, 4, thickness))], Stereo(near=0.3, millimetres=True)
    points = remembered(scan(rail, x=x, stereo=stereo, seed=seed) for seed, x in enumerate(np.arange(0, 0.6, 0.03)))
    assert (np.abs(points - (1.0, 0.0)).max(axis=1) < 0.06).any()


def test_a_ramp_going_down_is_no_obstacle_once_its_surface_is_in_view():
    down = solid(
        BOX, frames.to_world(pitched(12), np.array([10, 0, -1])) + np.array([1.2, 0, 0]), (20, 80, 2), pitched(12)
    )
    assert ahead(scan([stairs_down(1.2, 9)[0], down])).min() > 3


def test_a_wall_that_comes_nearer_than_the_camera_can_measure_across_the_view_goes_on():
    wall = solid(BOX, (0.6, 0, 1), (0.1, 4, 2), frames.from_yaw(np.array(0.5)))
    stereo = Stereo(near=0.3, millimetres=True)
    assert 0.3 < (picture([FLOOR, wall], stereo=stereo) == 0).mean() < 0.8
    assert scan([FLOOR, wall], stereo=stereo).ranges.max() < 0.7
