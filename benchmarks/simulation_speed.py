"""Simulation speed against robosuite, and against bare `mj_step`. It needs robosuite's environment.

Every figure is a median over scenes or repeats, and leaves out the time that a policy takes.
"""

import functools
from collections import defaultdict
from statistics import median

import mujoco
import mujoco.rollout
import numpy as np
from parts import main, median_seconds, timed
from threadpoolctl import threadpool_limits

import actionschema as asc
from actionschema.robots.physics import PRESETS, Physics
from actionschema.studies.methods import as_method
from actionschema.tasks.environment import GraspVectorEnv

SEED, WORLDS, REPEATS = 800, 32, 5
TASK, SKILL = asc.tasks.load("occluded-grasp"), asc.Policy.load("occluded-grasp")
HORIZON = TASK.skill_interface.horizon
PRESETS["robosuite"] = Physics(timestep=0.002, noslip_iterations=0, tolerance=1e-8)
RNG = np.random.default_rng(SEED)
DRIVERS = {
    "random actions": lambda seen: RNG.uniform(-1, 1, (*seen["observation"].shape[:-1], 6)),
    "shipped skill": SKILL.act,
}


def own_episodes(env, act, seed):
    """Seconds in `step`, and the share of worlds that end at the grasp."""
    seen, spent = env.reset(seed=seed)[0], 0.0
    for _ in range(HORIZON):
        (seen, *_, info), seconds = timed(env.step, act(seen))
        spent += seconds
    return spent, info["is_success"].mean()


def own_rate(act, physics="default"):
    env = GraspVectorEnv(WORLDS, TASK, physics=physics)
    runs = [own_episodes(env, act, SEED + WORLDS * repeat) for repeat in range(REPEATS)]
    return WORLDS * HORIZON / median(spent for spent, _ in runs), np.mean([s for _, s in runs])


def peer_rate(act, physics, episodes):
    from robosuite_peer import OccludedGrasp

    env, spent, reached = OccludedGrasp(TASK, PRESETS[physics]), np.zeros(episodes), []
    for index in range(episodes):
        seen = env.begin(np.random.default_rng(SEED + index))
        for _ in range(HORIZON):
            seen, seconds = timed(env.act, act(seen))
            spent[index] += seconds
        reached.append(env._check_success())
    return HORIZON / median(spent), np.mean(reached)


def side_by_side(own, peer):
    return {"steps/s": own[0], "robosuite": peer[0], "ratio": own[0] / peer[0]}


def same_physics(workers):
    return {
        name: side_by_side(own_rate(act, "robosuite"), peer_rate(act, "robosuite", REPEATS))
        for name, act in DRIVERS.items()
    }


def papers_physics(workers):
    rows = {}
    for (name, act), episodes in zip(DRIVERS.items(), (REPEATS, 40), strict=True):
        own, peer = own_rate(act), peer_rate(act, "reference", episodes)
        rows[name] = side_by_side(own, peer) | {"reached": own[1], "reached there": peer[1]}
    return rows


def reset(workers):
    from robosuite_peer import OccludedGrasp

    task = TASK.randomized()
    seconds = {
        f"ms a world, of {worlds}": median_seconds(env.reset, 50) / worlds
        for worlds, env in ((n, GraspVectorEnv(n, task)) for n in (1, WORLDS))
    }
    for name, rebuilds in {"robosuite": True, "robosuite, physics unchanged": False}.items():
        env = OccludedGrasp(task, PRESETS["robosuite"], rebuilds)
        seconds[name] = median_seconds(lambda: env.begin(RNG), 20)
    return {name: 1000 * value for name, value in seconds.items()}


def bare_seconds(simulation, play):
    """What `mj_step` alone takes, in a C loop, over the very states that `play` goes through."""
    groups, torques, starts = simulation.groups, defaultdict(list), {}

    def logging_servo(ids, servo):
        servo()
        for world in range(len(simulation.models)) if ids is None else ids.tolist():
            if world not in starts:
                starts[world] = simulation.batch.get_data(world)
            torques[world].append(simulation.batch.ctrl[world].copy())

    simulation.groups = [(ids, functools.partial(logging_servo, ids, run)) for ids, run in groups]
    play()
    simulation.groups, spent = groups, 0.0
    for world, data in starts.items():
        model, controls = simulation.models[world], np.array(torques[world])
        state = np.concatenate([[data.time], data.qpos, data.qvel])
        (states, _), seconds = timed(mujoco.rollout.rollout, model, data, state, controls)
        assert np.allclose(states[0, -1, 1 : 1 + model.nq], simulation.qpos[world], atol=1e-6)
        spent += seconds
    return spent


def bare(workers):
    env, rows = GraspVectorEnv(WORLDS, TASK), {}
    for name, act in DRIVERS.items():
        ratios = []
        for seed in range(SEED, SEED + REPEATS * WORLDS, WORLDS):
            limit = bare_seconds(env.simulation, lambda: own_episodes(env, act, seed))
            ratios.append(own_episodes(env, act, seed)[0] / limit)
        rows[name] = median(ratios)
    return rows


def schema_episode(workers):
    """Each ratio is over 30 scenes. A fixed schema makes no search, and a learned one does."""
    rows = {}
    for name, task in {"pivot": TASK, "pick": asc.tasks.load("mixed")}.items():
        learner = asc.Learner(asc.tasks.load_schema(name), SEED)
        learner.practice(task, 60)
        fixed = learner.schema.fix(next(t for t in learner.trials[::-1] if t.succeeded).choices)
        fixed = fixed.fix({path: each.value_at(0.5) for path, each in fixed.parameters.items()})
        for label, method in {"fixed": as_method(fixed), "learned": as_method(learner)}.items():
            spent = limit = 0.0
            for index in range(30):
                with task.trial(np.random.default_rng([SEED, index])) as trial:
                    spent += timed(method.play, trial, index)[1]
                with task.trial(np.random.default_rng([SEED, index])) as trial:
                    limit += bare_seconds(trial.robot.simulation, lambda: method.play(trial, index))
            rows[f"{name}, {label}"] = spent / limit
    return rows


def cores(workers):
    """The two take turns, so that a drift in the machine's speed meets both."""
    rows = {}
    for worlds, repeats in {8: 15, WORLDS: 9, 320: 1}.items():
        envs = [GraspVectorEnv(worlds, TASK, threads=threads) for threads in (1, 2)]
        seeds = range(SEED, SEED + repeats * worlds, worlds)
        with threadpool_limits(1):  # else the policy's BLAS threads spin on the second core
            pairs = [[own_episodes(env, SKILL.act, seed)[0] for env in envs] for seed in seeds]
        rows[f"{worlds} worlds"] = median(one / two for one, two in pairs)
    return rows


if __name__ == "__main__":
    main(__doc__, [same_physics, papers_physics, reset, bare, schema_episode, cores])
