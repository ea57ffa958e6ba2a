import itertools
import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from actionschema import InputError, Pose, tasks
from actionschema.controllers import Skill
from actionschema.policies.grasps import side_grasp
from actionschema.policies.interface import SkillInterface
from actionschema.robots.panda import JOINT_LIMITS

ID = "actionschema/OccludedGrasp-v0"
BOX = np.array([0.15, 0.2, 0.05])


@pytest.mark.parametrize("name", [ID, "actionschema/Mixed-v0"])
@pytest.mark.filterwarnings("error")
def test_it_passes_gymnasiums_checks(name):
    check_env(gymnasium.make(name).unwrapped)


def test_the_vector_environment_equals_single_ones_through_an_automatic_reset():
    native = gymnasium.make_vec(ID, 2, threads=2)
    looped = gymnasium.make_vec(ID, 2, vectorization_mode="sync")
    assert native.observation_space == looped.observation_space
    native.action_space.seed(0)
    results = [native.reset(seed=5)], [looped.reset(seed=5)]
    for _ in range(43):
        action = native.action_space.sample()
        for env, seen in zip((native, looped), results, strict=True):
            seen.append(env.step(action))
    for ours, theirs in zip(*results, strict=True):
        assert ours[0] in native.observation_space
        np.testing.assert_allclose(ours[0]["observation"], theirs[0]["observation"], atol=1e-12)
        np.testing.assert_allclose(np.array(ours[1:-1], float), np.array(theirs[1:-1], float))
        assert ours[-1].keys() == theirs[-1].keys()


def test_the_first_observation_and_reward_are_the_published_ones():
    env = gymnasium.make(ID).unwrapped
    observation, info = env.reset(seed=0)
    assert observation["observation"][7:14] == pytest.approx([0.65, 0, 0.09, 1, 0, 0, 0])
    grasp = Pose.from_xyz_wxyz(observation["desired_goal"])
    assert grasp.position == pytest.approx([-0.055, 0, 0])
    assert pytest.approx(np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])) == grasp.rotation.T
    # At the grasp itself only the occlusion is left: two markers 15 mm under, and one 65 mm.
    at_goal = env.compute_reward(observation["desired_goal"], observation["desired_goal"], info)
    assert at_goal == pytest.approx(-200 * (0.015 + 0.015 + 0.065) / 6)
    expected = at_goal - 50 * info["position_error"] - 2 * info["angle_error"]
    assert env.compute_reward(
        observation["achieved_goal"], observation["desired_goal"], [info]
    ) == pytest.approx(expected)


def test_the_time_limit_is_a_truncation_with_the_true_last_observation():
    env = gymnasium.make(ID)
    start, _ = env.reset(seed=0)
    steps = [env.step(np.array([0, 0, 1, 0, 0, 0], np.float32)) for _ in range(40)]
    assert [step[3] for step in steps] == [False] * 39 + [True]
    assert not any(step[2] for step in steps)
    assert start["observation"][2] < 0.2 < steps[-1][0]["observation"][2] < 0.26


def test_resets_differ_and_follow_from_the_first_seed():
    def starts():
        env = gymnasium.make(ID)
        first = env.reset(seed=3)[0]["observation"].tobytes()
        return [first, *(env.reset()[0]["observation"].tobytes() for _ in range(99))]

    assert len(set(starts())) == 100
    assert starts() == starts()


def test_randomization_does_not_compound():
    from actionschema import Range

    size = (Range(0.14, 0.16), 0.2, 0.05)
    env = gymnasium.make_vec(
        ID, 10, mass=Range(0.1, 0.2), floor_friction=Range(0.1, 0.5), size=size
    )
    env.reset(seed=0)
    drawn = []
    for _ in range(100):
        env.reset()
        drawn += [
            (m.body("object0").mass[0], m.geom("floor").friction[0], 2 * m.geom("object0").size[0])
            for m in env.unwrapped.simulation.models
        ]
    assert np.min(drawn, axis=0) == pytest.approx([0.1, 0.1, 0.14], abs=0.005)
    assert np.max(drawn, axis=0) == pytest.approx([0.2, 0.5, 0.16], abs=0.005)


def test_a_simulator_fault_truncates_and_is_no_success():
    env = gymnasium.make_vec(ID, 2).unwrapped
    env.reset(seed=0)
    env.simulation.qvel[1, 9] = 1e12
    *_, truncated, info = env.step(np.zeros((2, 6)))
    assert truncated.tolist() == info["fault"].tolist() == [False, True]


def test_bad_options_and_actions_are_refused():
    with pytest.raises(InputError, match=r"Did you mean 'mass'.*wall_gap"):
        gymnasium.make(ID, mas=1)
    with pytest.raises(InputError, match="Valid: default, reference"):
        tasks.load("mixed", physics="fast")
    env = gymnasium.make(ID).unwrapped
    with pytest.raises(InputError, match="reset option"):
        env.reset(options={"mass": 1})
    env.reset()
    for action in (np.zeros(5), np.full(6, np.nan)):
        with pytest.raises(InputError, match="action must"):
            env.step(action)


def test_actions_are_scaled_in_the_base_frame_and_guarded():
    interface, hand = SkillInterface(), Pose.from_rotation_vector((0.79, 0, 0.1), (0, math.pi, 0))
    middle, jacobian = JOINT_LIMITS.mean(axis=1), np.eye(6, 7)
    action = np.array([1, 0.5, -3, 0, 0, 1])
    target = interface.setpoint(action, np.ones(2), hand, middle, jacobian, JOINT_LIMITS)[0].pose
    assert hand.displacement_to(target) == pytest.approx([0.01, 0.015, -0.03, 0, 0, 0.2 / 3**0.5])
    middle[5] = JOINT_LIMITS[5, 1] - 0.2
    assert interface.setpoint(action, np.ones(2), hand, middle, jacobian, JOINT_LIMITS)[1]


def test_grasp_ids_run_round_the_box_without_a_jump():
    assert side_grasp(BOX, 0.5).position == pytest.approx([0, -0.08, 0])
    assert side_grasp(BOX, 1.25).position == pytest.approx([-0.055, -0.08, 0])
    assert side_grasp(BOX, 2).rotation[:, 2] == pytest.approx([0.5**0.5, -(0.5**0.5), 0])
    grasps = [side_grasp(BOX, grasp_id) for grasp_id in np.linspace(0, 4, 401)]
    for before, after in itertools.pairwise(grasps):
        assert before.distance_to(after) < 0.004
        assert before.angle_to(after) < 0.035


def test_the_shipped_skill_solves_the_environment_whatever_the_quaternions_sign():
    env, skill = gymnasium.make(ID), Skill.load("occluded-grasp")
    observation, _ = env.reset(seed=0)
    for _ in range(40):
        flipped = {key: value.copy() for key, value in observation.items()}
        flipped["observation"][3:7] *= -1
        flipped["desired_goal"][3:] *= -1
        assert skill.act(flipped) == pytest.approx(skill.act(observation))
        observation, _, _, _, info = env.step(skill.act(observation))
    assert info["is_success"]
