import numpy as np
import pytest

from bas_core.memory import ObstacleMemory
from bas_core.signals import SCAN_COLUMNS, Scan
from bas_core.spec import PAPER_RAYS, RaySpec
from bas_sim import obstacles

SPEC, FOV = RaySpec(), np.array([np.pi / 2])


def look(memory, shapes, pose, time_s):
    pose = np.array([pose], float)
    ranges = obstacles.exact_scan(np.reshape(shapes, (1, -1, obstacles.COLUMNS)), pose, FOV, 6.0)
    memory.add(Scan.of_ranges(pose, FOV, ranges), time_s)
    return memory.rays(pose, time_s)


def sector(degrees):
    return np.searchsorted(SPEC.edges, np.radians(degrees)) - 1


@pytest.mark.parametrize("degrees", np.arange(-43, 44, 2.9))
def test_a_table_leg_cannot_fall_between_two_rays(degrees):
    at = 2.02 * np.cos(np.radians(degrees)), 2.02 * np.sin(np.radians(degrees))
    rays = look(ObstacleMemory(SPEC, 1), [obstacles.cylinder(at, 0.02)], (0, 0, 0), 0.0)
    assert rays.ranges.min() == pytest.approx(2.0, abs=0.01)
    assert abs(rays.ranges.argmin() - sector(degrees)) <= 1


def test_an_obstacle_that_was_passed_is_still_known():
    memory, pillar = ObstacleMemory(SPEC, 1), [obstacles.cylinder((2.0, 0.8), 0.3)]
    for tick in range(101):
        rays = look(memory, pillar, (tick * 0.02, 0, 0), tick * 0.02)
    assert rays.ranges[0, sector(95)] == pytest.approx(0.5, abs=0.08)
    assert (rays.ranges[0, : sector(0)] == 6.0).all()


def test_a_slow_turn_does_not_wipe_what_leaves_the_view():
    memory, pole = ObstacleMemory(SPEC, 1), [obstacles.cylinder((0.8, 0.0), 0.05)]
    for tick in range(400):
        rays = look(memory, pole, (0, 0, tick * 0.004), tick * 0.02)
    assert rays.ranges.min() == pytest.approx(0.75, abs=0.03)


def test_age_removes_only_what_is_further_than_a_metre():
    memory = ObstacleMemory(SPEC, 1)
    look(memory, [obstacles.cylinder((0.8, 0.3), 0.05), obstacles.cylinder((3.0, -1.0), 0.05)], (0, 0, 0), 0.0)
    rays = look(memory, [], (0, 0, np.pi), 600.0)
    assert rays.ranges.min() == pytest.approx(0.8, abs=0.03)
    assert (rays.ranges[rays.ranges > 1] == 6.0).all()


def test_seeing_through_an_obstacle_clears_it_but_no_reading_does_not():
    memory = ObstacleMemory(SPEC, 1)
    look(memory, [obstacles.cylinder((1.0, 0.0), 0.2)], (0, 0, 0), 0.0)
    memory.add(Scan.of_ranges(np.zeros((1, 3)), FOV, np.full((1, SCAN_COLUMNS), np.nan)), 0.1)
    assert memory.rays(np.zeros((1, 3)), 0.1).ranges.min() == pytest.approx(0.8, abs=0.01)
    assert look(memory, [], (0, 0, 0), 0.2).ranges.min() == 6.0


def test_only_where_the_camera_looked_lately_is_seen():
    memory = ObstacleMemory(SPEC, 1)
    assert not memory.rays(np.zeros((1, 3)), 0.0).seen.any()
    seen = look(memory, [], (0, 0, 0), 0.0).seen[0]
    assert seen[sector(-30) : sector(30)].all()
    assert not seen[: sector(-70)].any() and not seen[sector(80) :].any()
    assert not memory.rays(np.zeros((1, 3)), 10.0).seen.any()


def test_the_papers_setting_has_eleven_forward_rays_and_no_memory():
    memory, pillar = ObstacleMemory(PAPER_RAYS, 1), [obstacles.cylinder((1.0, 0.0), 0.2)]
    assert look(memory, pillar, (0, 0, 0), 0.0).ranges.shape == (1, 11)
    look(memory, pillar, (0, 0, np.pi), 0.02)
    assert memory.rays(np.zeros((1, 3)), 0.02).ranges.min() == 6.0


def test_a_full_memory_keeps_what_is_near_and_takes_what_is_new():
    memory = ObstacleMemory(SPEC, 1, capacity=100)
    look(memory, [obstacles.cylinder((0.8, 0.0), 0.03)], (0, 0, 0), 0.0)
    for tick, far in enumerate(np.linspace(3.0, 1.5, 10)):
        memory.add(Scan.of_ranges(np.array([[0, 0, np.pi]]), FOV, np.full((1, SCAN_COLUMNS), far)), 0.1 + tick / 50)
    ranges = look(memory, [obstacles.cylinder((0.3, 5.0), 0.2)], (0, 0, np.pi / 2), 0.5).ranges[0]
    assert len(memory.points(0)) == 100 and ranges[sector(-3)] < 4.9 and ranges.min() < 0.8


@pytest.mark.parametrize("side", [1, -1])
def test_a_corner_beside_the_robot_is_taken_to_go_on_where_the_camera_has_not_looked(side):
    memory = ObstacleMemory(SPEC, 1)
    look(memory, [obstacles.cylinder((1.0, 0.4 * side), 0.05)], (0, 0, 0), 0.0)
    ranges = look(memory, [], (1.3, 0, 0), 10.0).ranges[0]
    assert ranges[sector(80 * side)] == pytest.approx(0.5, abs=0.06)
    assert ranges[sector(20 * side)] == ranges[sector(-80 * side)] == 6.0


def test_a_pole_that_a_wrong_heading_puts_just_inside_the_view_is_not_wiped_as_it_goes_by():
    memory, pole = ObstacleMemory(SPEC, 1), np.array([[obstacles.cylinder((1.0, 0.3), 0.03)]])
    for tick, x in enumerate(np.arange(0, 1.0, 0.03)):
        believed, true = np.array([[x, 0.0, 0.0]]), np.array([[x, 0.0, -0.04 * (x > 0.66)]])
        memory.add(Scan.of_ranges(believed, FOV, obstacles.exact_scan(pole, true, FOV, 6.0)), tick * 0.02)
    assert memory.rays(believed, 1.0).ranges.min() == pytest.approx(0.27, abs=0.03)


def test_a_wall_that_was_seen_to_end_at_a_doorway_is_not_taken_to_go_on():
    memory, walls = (
        ObstacleMemory(SPEC, 1),
        [obstacles.wall((-1, 0.55), (2.0, 0.55)), obstacles.wall((3.0, 0.55), (5, 0.55))],
    )
    for tick, x in enumerate(np.arange(0, 2.3, 0.03)):
        rays = look(memory, walls, (x, 0, 0), tick * 0.02)
    assert rays.ranges[0, sector(125)] < 0.6 and rays.ranges[0, sector(65)] > 0.9


@pytest.mark.parametrize(("sightings", "kept"), [(1, False), (2, True)])
def test_what_sinks_out_of_view_is_kept_unless_one_frame_alone_showed_it(sightings, kept):
    memory = ObstacleMemory(SPEC, 1)
    for _ in range(sightings):
        look(memory, [obstacles.cylinder((1.0, 0.0), 0.01)], (0, 0, 0), 0.0)
    for _ in range(3):
        rays = look(memory, [], (0.72, 0, 0), 0.1)
    assert (rays.ranges.min() < 0.3) == kept
