from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import actionschema as asc
from actionschema import storage
from actionschema.studies.sac import run
from actionschema.studies.sac.validation import Score, stagnant_for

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


def test_a_stagnant_run_starts_afresh_and_resumes_exactly(monkeypatch):
    def rising_then_flat(arena, policy, seed, to_beat):
        return Score(20, 0.0, next(rewards), 0.1, None)

    monkeypatch.setattr(run, "validate", rising_then_flat)
    monkeypatch.setattr(run, "_HOPE", 2)
    settings, checkpoints = QUICK.changed({"validate_every": 80, "patience": 160}), []
    for out, stops in (("whole", [560]), ("broken", [400, 560])):
        rewards = iter([-300, -200, -199, -198, -300, -300, -300])
        for steps in stops:
            policy = asc.train(limited(), steps, settings=settings, out=out)
        checkpoints.append(storage.read_arrays(Path(out, run.CHECKPOINT_FILE), "checkpoint")[0])
    assert policy.training["fresh_starts"] == [320]
    assert checkpoints[0]["replay/added"] == 24
    np.testing.assert_equal(*checkpoints)


def test_a_reward_that_was_always_flat_or_a_goal_once_reached_is_no_stagnation():
    def history(*rows):
        return [
            (10 * i, Score(20, reached, reward, 0, 0)) for i, (reached, reward) in enumerate(rows)
        ]

    assert stagnant_for(history((0, -40), (0, -40), (0, -40))) == 0
    assert stagnant_for(history((0, -80), (0, -40), (0, -39), (0, -50))) == 20
    assert stagnant_for(history((0, -80), (0.05, -40), (0, -39), (0, -50))) == 0
