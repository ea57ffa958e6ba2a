"""SAC against Stable-Baselines3's: updates a second, and the wall time to solve occluded-grasp."""

import numpy as np
import sb3_peer
import torch
from parts import main, median_seconds, timed

import actionschema as asc
from actionschema.learners.sac.trainer import Trainer
from actionschema.studies.sac.task_arena import TaskArena

SEED, UPDATES, REPEATS = 800, 320, 5
TASK = asc.tasks.load("occluded-grasp")


def rate(update):
    return UPDATES / median_seconds(update, REPEATS)


def own_updates(settings):
    trainer, rng = Trainer(TaskArena(TASK, 1), settings, SEED, {}), np.random.default_rng(SEED)
    for _ in range(5):
        trainer.run_round()

    def update():
        for _ in range(UPDATES // 16):
            trainer.agent.learn(trainer.replay.sample(16 * settings.batch, rng), rng, -1.0)

    return rate(update)


def updates(workers):
    """Each includes drawing its batch, with hindsight goals."""
    rows = {}
    for hidden in (128, 256):
        # Stable-Baselines3 updates the actor as often as the critics, and takes their minimum.
        settings = asc.SACSettings(hidden=hidden, actor_every=1, pessimism=1)
        peer, by_threads = sb3_peer.model(settings, SEED).learn(1600), []
        for threads in (2, 1):
            torch.set_num_threads(threads)
            by_threads.append(rate(lambda: peer.train(UPDATES, settings.batch)))
        rows[f"{hidden} units"] = {
            "peer, on two threads and on one": by_threads,
            "bfloat16": own_updates(settings),
            "float32": own_updates(settings.changed({"bfloat16": False})),
            "the default schedule": own_updates(asc.SACSettings(hidden=hidden)),
        }
    return rows


def solve(workers):
    rows = {}
    for name, teacher in {"from scratch": None, "taught": asc.tasks.load_schema("pivot")}.items():
        rows[name] = []
        for seed in range(SEED, SEED + 5):
            policy, seconds = timed(
                lambda: asc.train(TASK, seed=seed, teacher=teacher, workers=workers)
            )
            rows[name].append((round(seconds), policy.training["solved_at"]))
    return rows


def peer_solve(workers):
    return sb3_peer.solve(SEED)


if __name__ == "__main__":
    main(__doc__, [updates, solve, peer_solve])
