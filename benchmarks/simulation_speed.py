"""Steps a second of the vector environment on one core, against bare `mj_step`."""

import copy
import statistics
import time

import gymnasium
import mujoco
import numpy as np

import actionschema as asc

WORLDS, REPEATS = 32, 5


def time_episodes(env, act, seed):
    observation, _ = env.reset(seed=seed)
    spent, snapshots = 0.0, []
    for _ in range(env.interface.horizon):
        action = act(observation)
        began = time.perf_counter()
        observation, *_ = env.step(action)
        spent += time.perf_counter() - began
        snapshots += [env.simulation.batch.get_data(world) for world in range(0, WORLDS, 8)]
    return WORLDS * env.interface.horizon / spent, snapshots


def bare_rate(model, snapshots, substeps):
    """Ten physics steps from each visited state, with the torques held."""
    spent = 0.0
    for data in map(copy.copy, snapshots):
        began = time.perf_counter()
        mujoco.mj_step(model, data, 10)
        spent += time.perf_counter() - began
    return 10 * len(snapshots) / spent / substeps


def main():
    env = gymnasium.make_vec("actionschema/OccludedGrasp-v0", WORLDS).unwrapped
    rng = np.random.default_rng(0)
    drivers = {"random actions": lambda _: rng.uniform(-1, 1, (WORLDS, 6))}
    drivers["shipped skill"] = lambda o: asc.Policy.load("occluded-grasp").act(o)
    substeps = round(env.interface.period / env.simulation.physics.timestep)
    for name, act in drivers.items():
        runs = [time_episodes(env, act, seed) for seed in range(REPEATS)]
        rate = statistics.median(rate for rate, _ in runs)
        bare = statistics.median(bare_rate(env.simulation.models[0], s, substeps) for _, s in runs)
        print(f"{name}: {rate:.0f} steps/s; bare mj_step allows {bare:.0f}")


if __name__ == "__main__":
    main()
