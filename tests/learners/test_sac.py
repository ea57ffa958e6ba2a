import numpy as np
import pytest
import torch
from torch.distributions import Normal, TanhTransform, TransformedDistribution

from actionschema import Policy, SACSettings
from actionschema.learners.sac.agent import Agent
from actionschema.learners.sac.networks import squashed_gaussian
from actionschema.learners.sac.replay import GoalProblem, Replay, Rollout
from actionschema.learners.sac.trainer import collect
from actionschema.policies.features import contact_cell, grasp_features
from actionschema.tasks.environment import REWARD_KEY, GraspVectorEnv, compute_reward


def reward(achieved, goal, floor):
    return compute_reward(achieved, goal, {REWARD_KEY: floor})


@pytest.fixture(scope="module")
def pivoting():
    """One episode in which the box turns, and the reward of each of its steps."""
    env, rewards = GraspVectorEnv(1), []
    step = env.step

    def recording_step(action):
        result = step(action)
        rewards.append(result[1][0])
        return result

    env.step = recording_step
    act = Policy.load("occluded-grasp").act
    (rollout,) = collect(env, [np.random.default_rng(0)], act, 40, REWARD_KEY).rollouts
    return rollout, np.array(rewards)


def sampled(rollout, relabel_share):
    """Transitions whose features are just the step's number and the goal."""
    numbered = rollout._replace(observations=np.arange(41.0)[:, None])
    problem = GoalProblem(lambda o, g: np.hstack([o, g]), reward, lambda o: o[:, 0].astype(int))
    settings = SACSettings(relabel_share=relabel_share, novelty=0, reward_scale=1, discount=0.9)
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


def test_the_squashed_density_matches_pytorchs():
    generator = torch.Generator().manual_seed(0)
    head, noise = torch.randn(9, 4, generator=generator) / 2, torch.randn(9, 2, generator=generator)
    action, log_density = squashed_gaussian(head.double(), noise.double())
    spread = (action.atanh() - head[:, :2]) / noise
    reference = TransformedDistribution(Normal(head[:, :2].double(), spread), TanhTransform())
    assert log_density.numpy() == pytest.approx(reference.log_prob(action).sum(-1).numpy())


def test_the_numpy_policy_is_the_torch_actor_without_noise(pivoting):
    rollout, _ = pivoting
    goals = np.tile(rollout.goal, (41, 1))
    features = grasp_features(rollout.observations, goals)
    agent = Agent(features.shape[1], 6, SACSettings(), seed=0)
    policy = Policy(agent.actor_layers(), Policy.load("occluded-grasp").interface, ())
    acted = policy.act({"observation": rollout.observations, "desired_goal": goals})
    assert acted == pytest.approx(agent.explore(features, np.zeros((41, 6), np.float32)), abs=1e-5)
    assert len(set(contact_cell(rollout.observations))) > 8


def test_the_agent_finds_the_best_action_of_a_one_step_problem():
    rng = np.random.default_rng(0)
    settings = SACSettings(
        hidden=32, batch=64, discount=0, novelty=0, relabel_share=0, reward_scale=1
    )
    problem = GoalProblem(
        lambda o, g: g, lambda a, g, _: -np.abs(a - g)[..., 0], lambda o: np.zeros(2, int)
    )
    replay, agent = Replay(problem, settings, horizon=1), Agent(1, 1, settings, seed=0)
    for goal, action in rng.uniform(-1, 1, (500, 2, 1)):
        path = np.array([[0], action])
        replay.add(Rollout(path, path, goal, action[None], np.zeros((1, 1))))
    agent.learn(replay.sample(64 * 500, rng), rng, entropy=-1)
    goals = np.array([[-0.5], [0], [0.5]], np.float32)
    assert agent.explore(goals, 0 * goals) == pytest.approx(goals, abs=0.15)
