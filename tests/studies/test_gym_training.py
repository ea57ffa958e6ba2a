import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import actionschema as asc

QUICK = asc.SACSettings(hidden=32, batch=64, random_episodes=8, validate_every=400)


class Slider(gymnasium.Env):
    """A point in millimetres, with a lopsided action range."""

    def __init__(self, ends_at_goal=False, bonus=0.0):
        self.ends_at_goal, self.bonus = ends_at_goal, bonus
        point = spaces.Box(-1e4, 1e4, (2,), np.float64)
        keys = ("observation", "achieved_goal", "desired_goal")
        self.observation_space = spaces.Dict(dict.fromkeys(keys, point))
        self.action_space = spaces.Box(-200, 300, (2,))

    def compute_reward(self, achieved, desired, info):
        return -np.linalg.norm(achieved - desired, axis=-1) / 100

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.goal = self.np_random.uniform(-500, 500, (2, 2))
        return self.seen(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.at += action
        reward = self.compute_reward(self.at, self.goal, {})
        there = bool(reward > -1)
        info = {"is_success": there}
        return self.seen(), reward + self.bonus, there and self.ends_at_goal, False, info

    def seen(self):
        return {"observation": self.at, "achieved_goal": self.at, "desired_goal": self.goal}


def limited(**keywords):
    return gymnasium.wrappers.TimeLimit(Slider(**keywords), 10)


@pytest.mark.parametrize("ends_at_goal", [False, True])
def test_any_goal_environment_is_solved_and_its_policy_reloads(ends_at_goal):
    env = limited(ends_at_goal=ends_at_goal)
    assert asc.train(env, 8000, settings=QUICK, until_solved=True, out="run").summary()["solved"]
    policy, (seen, _) = asc.Policy.load("run"), env.reset(seed=5)
    for _ in range(10):
        seen, reward, ended, *_ = env.step(policy.act(seen).astype(np.float32))
        if ended:
            break
    assert reward > -1
    with pytest.raises(asc.InputError, match="cannot drive a robot"):
        asc.controllers.Skill(policy)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (Slider(), "no time limit"),
        (limited(bonus=1), "need the two to agree"),
        ("gym:Pendulum-v1", "must observe the vectors"),
        ("gym:Nothing-v0", "Gymnasium cannot make"),
    ],
)
def test_an_unfit_environment_is_refused(env, message):
    with pytest.raises(asc.InputError, match=message):
        asc.train(env, 100)


def test_tensorboard_reads_a_resumed_run():
    asc.train(limited(), 400, settings=QUICK, out="run")
    history = asc.train(limited(), 800, out="run").training["history"]
    events = EventAccumulator("run/tensorboard").Reload()
    logged = [(event.step, event.value) for event in events.Scalars("validation/reward")]
    assert logged == [(row["steps"], pytest.approx(row["reward"])) for row in history]
    assert [event.step for event in events.Scalars("training/reward")] == [*range(80, 801, 80)]


def test_a_missing_device_is_refused():
    with pytest.raises(asc.InputError, match="cannot use the device 'cuda:99'"):
        asc.train(limited(), 100, device="cuda:99")
