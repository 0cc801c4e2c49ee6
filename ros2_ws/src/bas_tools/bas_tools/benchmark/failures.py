"""Why an episode did not end at its goal."""

import numpy as np

from bas_core.arrays import Bools, Floats, Ints
from bas_sim.judge import Outcome
from bas_sim.obstacles import nearest_in_sectors
from bas_tools.benchmark.rollout import Rollout

KINDS = ("hit_seen", "hit_unseen", "fell", "stuck", "stopped_wide", "out_of_time")
_TOLERANCE = 0.2  # m by which a ray may be too long, and still count as showing the obstacle


def sort(rollout: Rollout, ranges: Floats, stuck: Bools, standing: Bools) -> Ints:
    """(N,) an index into KINDS, or -1 for a reach. The other arguments are as of each episode's last tick."""
    robots, outcome = rollout.arena.robots, rollout.judge.outcome
    if (edges := rollout.spec.rays.edges)[-1] < np.pi:  # what lies outside the rays is unseen
        edges, ranges = np.r_[-np.pi, edges, np.pi], np.pad(ranges, ((0, 0), (1, 1)), constant_values=np.inf)
    true = nearest_in_sectors(rollout.arena.obstacles, robots.pose(), edges, np.inf)
    hit, late = (outcome == Outcome.COLLISION) & robots.hit, outcome == Outcome.TIMEOUT
    kinds = [hit & shown(ranges, true), hit, outcome == Outcome.COLLISION, late & stuck, late & standing, late]
    return np.select(kinds, range(len(KINDS)), -1)


def shown(ranges: Floats, true: Floats) -> Bools:
    """(N,) whether the rays show the nearest obstacle, in its sector or in one beside it."""
    around = (true.argmin(axis=1)[:, None] + (-1, 0, 1)) % true.shape[1]
    return np.take_along_axis(ranges, around, axis=1).min(axis=1) < true.min(axis=1) + _TOLERANCE
