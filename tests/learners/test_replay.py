from types import SimpleNamespace

import numpy as np
import pytest

from actionschema import Policy, SACSettings, tasks
from actionschema.learners.sac.arena import Ending
from actionschema.learners.sac.replay import Replay
from actionschema.studies.sac.task_arena import TaskArena
from actionschema.tasks.environment import GraspVectorEnv


@pytest.fixture(scope="module")
def pivoting():
    """One episode in which the box turns, and the reward of each of its steps."""
    arena, act = TaskArena(tasks.load("occluded-grasp"), 1), Policy.load("occluded-grasp").act
    (rollout,) = arena.play([np.random.default_rng(0)], act).rollouts
    env = GraspVectorEnv(1)
    env.reset(options={"generators": [np.random.default_rng(0)]})
    return rollout, np.array([env.step(action[None])[1][0] for action in rollout.actions])


def sampled(rollout, relabel_share):
    """Transitions whose features are just the step's number and the goal."""
    numbered = rollout._replace(observations=np.arange(41.0)[:, None])
    problem = SimpleNamespace(
        mirror=None,
        features=lambda seen: np.hstack([seen["observation"], seen["desired_goal"]]),
        reward=TaskArena(tasks.load("occluded-grasp"), 1).reward,
    )
    settings = SACSettings(
        relabel_share=relabel_share, novelty=0, reward_scale=1, discount=0.9, return_steps=3
    )
    replay = Replay(problem, settings, horizon=40)
    replay.add(numbered)
    return replay.sample(400, np.random.default_rng(0))


def test_the_original_goal_gives_the_stored_rewards_and_the_last_step_bootstraps(pivoting):
    rollout, rewards = pivoting
    batch = sampled(rollout, relabel_share=0)
    assert batch.features[:, 0].max() == 39
    for features, _, total, discount, following in zip(*batch, strict=True):
        start = int(features[0])
        span = rewards[start : start + 3]
        assert total == pytest.approx(span @ 0.9 ** np.arange(len(span)), abs=2e-3)
        assert discount == pytest.approx(0.9 ** len(span))
        assert following[0] == start + len(span)


def test_a_new_goal_recomputes_the_occlusion_penalty_at_every_step_of_a_return(pivoting):
    from actionschema import Pose
    from actionschema.tasks.reward import MARKERS

    rollout, _ = pivoting
    batch, penalties = sampled(rollout, relabel_share=1), []
    for features, total in zip(batch.features[:60], batch.returns, strict=False):
        start, goal = int(features[0]), Pose.from_xyz_wxyz(features[1:])
        assert np.abs(rollout.achieved[start + 1 :] - features[1:]).max(axis=1).min() < 1e-6
        expected = 0
        for offset, row in enumerate(rollout.observations[start + 1 : start + 4]):
            hand, target = Pose.from_xyz_wxyz(row[:7]), Pose.from_xyz_wxyz(row[7:14]) @ goal
            penalties.append(200 * np.minimum(target.apply(MARKERS)[:, 2] - 0.065, 0).mean())
            error = 50 * hand.distance_to(target) + 2 * hand.angle_to(target)
            expected += 0.9**offset * (penalties[-1] - error)
        assert total == pytest.approx(expected, abs=2e-3)
    assert min(penalties) < -0.5


@pytest.mark.parametrize(
    ("ending", "relabel_share", "bootstraps"),
    [(Ending.AT_GOAL, 0, False), (Ending.AT_GOAL, 1, True), (Ending.FAILED, 1, False)],
)
def test_an_ending_holds_for_the_goals_that_it_is_about(
    pivoting, ending, relabel_share, bootstraps
):
    batch = sampled(pivoting[0]._replace(ending=ending), relabel_share)
    last = batch.next_features[:, 0] == 40
    assert set(batch.discounts[last] > 0) == {bootstraps}
    assert batch.discounts[~last].min() > 0
