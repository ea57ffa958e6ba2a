"""Stable-Baselines3's SAC with hindsight replay, on this package's vector environment.

It is given what a careful user could give it: the batched worlds, the same input features, layer
norm in the critics, a scaled reward, and rewards that are relabelled without copying any info.
"""

import time
from types import SimpleNamespace

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import SAC, HerReplayBuffer
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.sac.policies import MultiInputPolicy

import actionschema as asc
from actionschema.policies.features import grasp_features
from actionschema.studies.sac.task_arena import TaskArena
from actionschema.studies.sac.validation import validate
from actionschema.tasks.environment import REWARD_KEY, GraspVectorEnv

POSE = 7  # a goal is a pose, and then the floor's plane, which the reward needs


class Worlds(VecEnv):
    def __init__(self, settings, seed):
        self.env = GraspVectorEnv(settings.worlds)
        self.env.reset(seed=1000 * seed)
        self.scale = settings.reward_scale
        sizes = {"observation": 21, "achieved_goal": POSE + 4, "desired_goal": POSE + 4}
        seen = spaces.Dict({key: spaces.Box(-10, 10, (size,)) for key, size in sizes.items()})
        super().__init__(settings.worlds, seen, self.env.single_action_space)

    def _seen(self, observation, info):
        goals = ("achieved_goal", "desired_goal")
        return observation | {key: np.hstack([observation[key], info[REWARD_KEY]]) for key in goals}

    def reset(self):
        return self._seen(*self.env.reset())

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observation, rewards, _, truncated, info = self.env.step(self.actions)
        seen, infos = self._seen(observation, info), [{} for _ in rewards]
        if truncated.any():
            for world, own in enumerate(infos):
                own["terminal_observation"] = {key: rows[world] for key, rows in seen.items()}
                own["TimeLimit.truncated"] = True
            seen = self.reset()
        return seen, self.scale * rewards, np.full(self.num_envs, truncated.any()), infos

    def env_method(self, name, achieved, desired, infos, indices=None):
        floor = {REWARD_KEY: achieved[:, POSE:]}
        return [self.scale * self.env.compute_reward(achieved[:, :POSE], desired[:, :POSE], floor)]

    def get_attr(self, name, indices=None):
        return [getattr(self.env, name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def set_attr(self, name, value, indices=None):
        setattr(self.env, name, value)

    def close(self):
        self.env.close()


class Features(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, grasp_features(np.ones(21), np.ones(POSE)).size)

    def forward(self, seen):
        if "features" not in seen:  # one update passes the same batch through here several times
            goal = seen["desired_goal"][:, :POSE].numpy()
            seen["features"] = torch.from_numpy(grasp_features(seen["observation"].numpy(), goal))
        return seen["features"]


class NormalizedCritics(MultiInputPolicy):
    def extract(self, seen, extractor):
        return extractor(seen)

    def make_critic(self, features_extractor=None):
        critic = super().make_critic(features_extractor)
        for network in critic.q_networks:
            for index in reversed(range(1, len(network), 2)):
                width = network[index - 1].out_features
                network.insert(index, torch.nn.LayerNorm(width, elementwise_affine=False))
        critic.extract_features = self.extract
        return critic

    def make_actor(self, features_extractor=None):
        actor = super().make_actor(features_extractor)
        actor.extract_features = self.extract
        return actor


def model(settings, seed):
    return SAC(
        NormalizedCritics,
        Worlds(settings, seed),
        learning_rate=settings.critic_rate,
        learning_starts=settings.random_episodes * 40,
        batch_size=settings.batch,
        tau=settings.target_rate,
        gamma=settings.discount,
        gradient_steps=round(settings.updates_per_step * settings.worlds),
        ent_coef=f"auto_{settings.initial_temperature}",
        replay_buffer_class=HerReplayBuffer,
        replay_buffer_kwargs={"n_sampled_goal": 2},
        policy_kwargs={
            "net_arch": [settings.hidden] * settings.layers,
            "features_extractor_class": Features,
            "optimizer_kwargs": {"fused": True},
        },
        seed=seed,
        device="cpu",
    )


def solve(seed, cut_off=1800):
    """Seconds until it passes the validation that `asc.train` stops at, or None."""
    torch.set_num_threads(1)
    began, settings = time.perf_counter(), asc.SACSettings(hidden=256, updates_per_step=0.5)
    peer, arena = (
        model(settings, seed),
        TaskArena(asc.tasks.load("occluded-grasp"), 1),
    )

    def act(seen):
        tensors = {key: torch.tensor(rows, dtype=torch.float32) for key, rows in seen.items()}
        with torch.no_grad():
            return peer.actor(tensors, deterministic=True).numpy()

    while time.perf_counter() - began < cut_off:
        peer.learn(settings.validate_every, reset_num_timesteps=False)
        score = validate(arena, SimpleNamespace(unit_action=act), seed, 0)
        seconds = time.perf_counter() - began
        print(f"  {peer.num_timesteps} steps, {seconds:.0f} s: {score}", flush=True)
        if score.solved:
            return seconds
    return None
