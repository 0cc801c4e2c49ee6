import numpy as np
import pytest

from bas_core.observations import Observer
from bas_core.signals import Goal
from bas_training.networks import EstimatorNetwork
from bas_training.settings import AgileWeights, Settings
from bas_training.tasks import agile_rewards
from bas_training.tasks.agile import AgileTask
from bas_training.tasks.courses import Courses


def test_courses_on_which_robots_crashed_come_again():
    courses, everyone = Courses(np.random.default_rng(0), 400, retry_share=0.5), np.arange(400)
    hard = {tuple(goal) for goal in courses.draw(everyone, 1.0)[1][:4]}
    before = np.mean([tuple(goal) in hard for goal in courses.draw(everyone[4:], 1.0)[1]])
    for _ in range(64):
        courses.note_crashes(everyone[:4])
    after = np.mean([tuple(goal) in hard for goal in courses.draw(everyone, 1.0)[1]])
    assert before < 0.05 and after == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("limit", [0.5, 1.0, 2.0])
def test_the_best_paid_speed_is_the_limit_and_no_excess_pays(limit):
    speeds, weights = limit * np.linspace(0, 4, 81), AgileWeights()
    goal = Goal(np.tile([5.0, 0.0], (81, 1)), np.full(81, np.nan), np.full(81, limit))
    run = agile_rewards.Run(goal, 4.2, speeds[:, None] * (1, 0), np.zeros(81), np.ones(81), np.zeros(81, bool))
    pay = sum(weight * getattr(agile_rewards, name)(run) for name, weight in vars(weights).items())
    assert speeds[pay.argmax()] == pytest.approx(limit)
    assert pay[speeds >= 1.1 * limit].max() < pay[(speeds >= 0.7 * limit) & (speeds <= limit)].min()


def test_the_typical_robot_in_training_has_sound_motors_so_that_its_payload_reads_true():
    settings = Settings()
    estimator = EstimatorNetwork(Observer(settings.spec), settings.estimator)
    strength = AgileTask(settings, 200, np.random.default_rng(0), estimator).robots.flaws.strength.mean(axis=1)
    assert np.median(strength) == 1 and strength.min() < 0.9
