from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.distributions import Normal, TanhTransform, TransformedDistribution
from torch.nn import functional

from actionschema import InputError, Policy, SACSettings, Widening
from actionschema.learners.sac.agent import Agent, require_device
from actionschema.learners.sac.arena import Rollout
from actionschema.learners.sac.networks import SquashedGaussian, Stack
from actionschema.learners.sac.randomization import Randomization
from actionschema.learners.sac.replay import Replay
from actionschema.policies.interface import SkillInterface
from actionschema.tasks.environment import GraspVectorEnv


def by_autograd(stack, parameters, inputs):
    signal = inputs
    for index, (weight, bias) in enumerate(stack._by_layer(parameters)):
        if index and stack.normalized:
            signal = functional.layer_norm(signal, signal.shape[-1:])
        signal = (signal.relu() if index else signal) @ weight + bias
    return signal


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("normalized", "outputs"), [(True, 1), (False, 4)])
def test_the_written_out_gradients_are_autograds(normalized, outputs, dtype):
    generator, tape = torch.Generator().manual_seed(0), []
    stack = Stack(2, [7, 32, 32, outputs], normalized, "cpu", dtype)
    stack.initialize(generator)
    inputs = torch.randn(200, 7, generator=generator)
    slope = torch.randn(2, 200, outputs, generator=generator)
    stack(inputs, tape)
    stack.backward(tape, slope)
    leaves = [stack.parameters.clone().requires_grad_(), inputs.clone().requires_grad_()]
    expected = torch.autograd.grad((by_autograd(stack, *leaves) * slope).sum(), leaves)
    pairs = [(stack.parameters.grad, expected[0])]
    pairs += [(stack.backward(tape, slope, 3), expected[1][:, -3:])]
    for ours, theirs in pairs:
        assert (ours - theirs).norm() / theirs.norm() < (1e-5 if dtype == torch.float32 else 0.12)


def test_the_squashed_density_and_its_slope_match_pytorchs():
    generator = torch.Generator().manual_seed(0)
    head, noise, pull = (torch.randn(9, n, generator=generator).double() / 2 for n in (4, 2, 2))
    drawn = SquashedGaussian.draw(head.requires_grad_(), noise)
    spread = (drawn.action.atanh() - head[:, :2]) / noise
    reference = TransformedDistribution(Normal(head[:, :2], spread), TanhTransform())
    assert torch.allclose(drawn.log_density, reference.log_prob(drawn.action).sum(-1))
    (slope,) = torch.autograd.grad(
        (pull * drawn.action).sum() + 0.3 * drawn.log_density.sum(), head
    )
    assert torch.allclose(drawn.backward(pull, torch.tensor(0.3)), slope, atol=1e-6)


def test_the_numpy_policy_is_the_torch_agent_without_noise():
    observation, interface = GraspVectorEnv(5).reset(seed=0)[0], SkillInterface()
    features = interface.features(observation)
    agent = Agent(features.shape[1], 6, SACSettings(bfloat16=False), seed=0)
    training = {"sac": {"layer_norm": True}}
    policy = Policy(agent.actor_layers(), interface, (), training, agent.critic_layers())
    actions = agent.explore(features, np.zeros((5, 6), np.float32))
    assert policy.act(observation) == pytest.approx(actions, abs=1e-5)
    values = agent.targets(torch.tensor(np.hstack([features, actions]))).mean(dim=0)[:, 0]
    assert policy.value(observation) == pytest.approx(values.numpy(), abs=1e-4)


def test_the_agent_finds_the_best_action_of_a_one_step_problem():
    rng = np.random.default_rng(0)
    settings = SACSettings(
        hidden=32, batch=64, discount=0, novelty=0, relabel_share=0, reward_scale=1
    )
    problem = SimpleNamespace(
        mirror=None,
        features=lambda seen: seen["desired_goal"],
        reward=lambda a, g, _: -np.abs(a - g)[..., 0],
    )
    replay, agent = Replay(problem, settings, horizon=1), Agent(1, 1, settings, seed=0)
    for goal, action in rng.uniform(-1, 1, (500, 2, 1)):
        path = np.array([[0], action])
        replay.add(Rollout(path, path, goal, action[None], np.zeros((1, 1))))
    agent.learn(replay.sample(64 * 500, rng), rng, entropy=-1)
    goals = np.array([[-0.5], [0], [0.5]], np.float32)
    assert agent.explore(goals, 0 * goals) == pytest.approx(goals, abs=0.15)


def test_a_range_opens_only_where_the_policy_succeeds_and_never_past_its_limit():
    rng = np.random.default_rng(0)
    ranges = Randomization({"x": Widening(0.1, 0.9, start=0.3, step=0.15)})
    assert ranges.draw(rng, test=False) == ({"x": 0.3}, None)
    for _ in range(200):
        values, end = ranges.draw(rng, test=True)
        ranges.report(end, values["x"] < 0.5)
    assert ranges.ranges == {"x": (0.1, pytest.approx(0.6))}
    assert ranges.closed_ends == [(0, 1)]


def test_a_device_that_is_not_there_is_refused_by_name():
    with pytest.raises(InputError, match="cuda:99"):
        require_device("cuda:99")
