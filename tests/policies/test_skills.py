import gymnasium
import numpy as np
import pytest

import actionschema as asc
from actionschema.controllers import Skill
from actionschema.policies.features import mirror_signs, pose_features
from actionschema.policies.grasps import side_grasp
from actionschema.policies.selection import Selector
from actionschema.studies.open_loop import open_loop
from actionschema.tasks.environment import GraspEnv

TINY = {"hidden": 16, "batch": 16, "worlds": 2, "random_episodes": 2, "validate_every": 160}
GRASPS = asc.Pose.stack([side_grasp(np.array([0.15, 0.2, 0.05]), i) for i in (1.25, 1.5, 1.75)])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("pose-diff", [0, 2]),
        ("pose-diff-once", [0, 0]),
        ("argmax-q", [2, 0]),
        ("argmax-q-once", [2, 2]),
    ],
)
def test_a_selection_rule_follows_the_hand_or_the_critic(rule, expected):
    def farthest(seen):
        return np.abs(seen["observation"][:, 1] - seen["desired_goal"][:, 1])

    selector, rows = Selector(rule, GRASPS, farthest, np.random.default_rng(0)), GRASPS.xyz_wxyz
    goals = [selector.aimed({"observation": at, "achieved_goal": at}) for at in rows[[0, 2]]]
    assert np.array([seen["desired_goal"] for seen in goals]) == pytest.approx(rows[expected])


def test_the_features_of_a_mirrored_scene_differ_only_in_sign():
    rng, flip = np.random.default_rng(0), np.array([1, -1, 1, 1, -1, 1, -1])
    rows, size = rng.normal(size=(3, 7)), rng.random(3)

    def features(rows):
        hand, solid, grasp = map(asc.Pose.from_xyz_wxyz, rows)
        return pose_features(hand, solid, size, grasp)

    assert features(rows * flip) == pytest.approx(features(rows) * mirror_signs(True)[0], abs=1e-4)
    off_centre = asc.Task(lambda rng: asc.Scene([asc.Box((0.1,) * 3)], asc.Bin((0.5, 0.1, 0.06))))
    assert asc.tasks.load("mixed").symmetric() and not off_centre.symmetric()


def test_any_function_plugs_in_as_a_skill():
    shipped = asc.Policy.load("occluded-grasp")
    assert asc.evaluate(Skill.wrap(shipped.act), "occluded-grasp", 3).success == 1
    with pytest.raises(asc.InputError, match=r"must have shape \(6,\)"):
        asc.evaluate(Skill.wrap(lambda seen: [0, 0]), "occluded-grasp", 1)
    with pytest.raises(asc.InputError, match="no critics"):
        Skill(Skill.wrap(shipped.act).policy, "argmax-q")


def test_a_stable_baselines_model_plugs_in_as_a_skill():
    baselines = pytest.importorskip("stable_baselines3")
    env = gymnasium.make("actionschema/OccludedGrasp-v0")
    model = baselines.SAC(
        "MultiInputPolicy",
        env,
        replay_buffer_class=baselines.HerReplayBuffer,
        replay_buffer_kwargs={"copy_info_dict": True},
        buffer_size=200,
        learning_starts=45,
        batch_size=8,
    ).learn(50)
    skill, seen = Skill.wrap(model, env), env.reset(seed=0)[0]
    assert skill.act(seen) == pytest.approx(model.predict(seen, deterministic=True)[0])
    assert (
        asc.compare("occluded-grasp", {"sb3": skill}, 1).summary()["methods"]["sb3"]["steps"] == 50
    )


def test_open_loop_works_only_in_the_scene_that_it_was_recorded_in():
    still = asc.tasks.load("occluded-grasp", joint_noise=0)
    blind = open_loop(asc.Policy.load("occluded-grasp"), still)
    assert asc.evaluate(blind, still, 1).success == 1
    assert asc.evaluate(blind, still.configured(floor_x=0.56), 1).success == 0


@pytest.mark.parametrize("control", ["stiff", "joint-position", "joint-torque"])
def test_each_control_ablation_trains_and_drives_a_robot(control):
    task = asc.tasks.load("occluded-grasp", control=control)
    policy = asc.train(task, 160, settings=asc.SACSettings(**TINY))
    assert policy.interface != asc.tasks.load("occluded-grasp").skill_interface
    (episode,) = asc.evaluate(policy, task, 1).trials
    assert episode.seconds > 20 and not episode.fault


def test_the_reward_ablations():
    def first_reward(name):
        env = GraspEnv(reward=name)
        env.reset(seed=0)
        return env.step(np.zeros(6))[1]

    assert first_reward("sparse") == -1
    assert first_reward("dense") < first_reward("no-occlusion") - 1


def test_the_papers_settings_train():
    settings = asc.SACSettings.preset("paper").changed({"worlds": 1, "random_episodes": 1})
    policy = asc.train("occluded-grasp", 40, settings=settings)
    assert [weight.shape[1] for weight, _ in policy.layers] == [512, 512, 512, 6]
    assert all(np.isfinite(bias).all() and bias.any() for _, bias in policy.layers)
