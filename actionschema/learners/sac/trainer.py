"""Alternates collecting episodes in an arena with updating the agent."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from actionschema.geometry import Array
from actionschema.learners.sac.agent import Agent
from actionschema.learners.sac.arena import Actor, Arena, Collected, Rollout
from actionschema.learners.sac.randomization import Randomization
from actionschema.learners.sac.replay import Replay, Transitions
from actionschema.learners.sac.settings import SACSettings
from actionschema.schemas import Widening
from actionschema.schemas.trials import Stream

_UPDATES_A_DRAW = 16  # relabelling many batches at once spreads NumPy's overhead
_MASTERY_RATE = 0.1
_FOUND = 0.2  # mastery at which the search ends, and the tests of ranges begin


def _interleaved(first: Array, second: Array, batches: int) -> Array:
    """Batches that each begin with their share of `first`."""
    parts = [array.reshape(batches, -1, *array.shape[1:]) for array in (first, second)]
    return np.concatenate(parts, axis=1).reshape(-1, *first.shape[1:])


class Trainer:
    """Each round draws its own random numbers, so a resumed run equals an unbroken one."""

    def __init__(
        self,
        arena: Arena,
        settings: SACSettings,
        seed: int,
        widening: Mapping[str, Widening],
        device: str = "cpu",
    ) -> None:
        self.arena, self.settings, self.seed = arena, settings, seed
        as_shown = dataclasses.replace(settings, relabel_share=0, novelty=0)
        self.examples = Replay(arena, as_shown, arena.horizon)
        self.randomization = Randomization(widening)
        self.rounds = self.steps = 0
        self.mastery = 0.0  # the recent share of episodes that were at the goal at some step
        self.starts: list[int] = []  # the step at which each attempt began
        self._device = device
        self.start_afresh()

    def start_afresh(self) -> None:
        """With new networks and an empty replay, which would otherwise lead them the same way."""
        arena, seed = self.arena, self.seed + 1_000_003 * len(self.starts)
        self.replay = Replay(arena, self.settings, arena.horizon)
        self.agent = Agent(arena.feature_size, arena.action_size, self.settings, seed, self._device)
        self.starts.append(self.steps)

    def run_round(self) -> Collected:
        rng, worlds = Stream.TRAINING.generator(self.seed, self.rounds), self.settings.worlds
        testing = self.mastery > _FOUND
        draws = [
            self.randomization.draw(rng, testing and (self.rounds + world) % 2 == 0)
            for world in range(worlds)
        ]
        values, ends = zip(*draws, strict=True)
        explorer = self._explorer(rng, np.array([end is None for end in ends]))
        collected = self.arena.play(rng.spawn(worlds), explorer, values)
        for end, reached in zip(ends, collected.reached, strict=True):
            if end is not None:
                self.randomization.report(end, reached)
        for rollout in collected.rollouts:
            self.replay.add(rollout)
        self.rounds += 1
        self.steps += collected.steps
        self.mastery += _MASTERY_RATE * (collected.ever_reached.mean() - self.mastery)
        self._update(rng)
        return collected

    def take_lessons(self, lessons: Sequence[tuple[Rollout, bool]]) -> None:
        """A teacher's trials, and whether each reached its goal. Their steps count too."""
        for rollout, reached in lessons:
            self.steps += len(rollout.actions)
            for piece in rollout.pieces(self.replay.horizon):
                self.replay.add(piece)
                if reached:
                    self.examples.add(piece)
        if self.examples:
            self._update(Stream.TRAINING.generator(self.seed))

    @property
    def _warming_up(self) -> bool:
        return self.replay.added < max(self.settings.random_episodes, 1) and not self.examples

    def _update(self, rng: np.random.Generator) -> None:
        settings = self.settings
        if self._warming_up:
            return
        cooled = (
            min(self.steps / settings.cooling_steps, 1) if settings.cooling_steps else self.mastery
        )
        due, taught, imitation = (self.steps - self.starts[-1]) * settings.updates_per_step, 0, 0.0
        # Once the goal is within reach, novelty would only lure the policy away from it.
        curiosity = 0.0 if self.examples else max(1 - self.mastery / _FOUND, 0)
        if self.examples:
            # A taught policy has been shown the way, and need not search for it.
            cooled, left = 1, max(1 - self.steps / settings.taught_steps, 0)
            haste = max(settings.taught_updates_per_step - settings.updates_per_step, 0)
            due += haste * min(self.steps, settings.taught_steps)
            taught = min(int(left * settings.taught_share * settings.batch), settings.batch - 1)
            imitation = left * settings.imitation
        entropy = settings.first_entropy + cooled * (settings.last_entropy - settings.first_entropy)
        while (batches := min(_UPDATES_A_DRAW, int(due) - self.agent.updates)) > 0:
            drawn = self.replay.sample(batches * (settings.batch - taught), rng, curiosity)
            if taught:
                pairs = zip(self.examples.sample(batches * taught, rng), drawn, strict=True)
                drawn = Transitions(*(_interleaved(*pair, batches) for pair in pairs))
            self.agent.learn(drawn, rng, entropy, taught, imitation)

    def _explorer(self, rng: np.random.Generator, noisy: Array) -> Actor:
        shape = (len(noisy), self.agent.action_size)
        kept, noise = self.settings.noise_correlation, rng.standard_normal(shape, np.float32)

        def act(observation: Mapping[str, Array]) -> Array:
            nonlocal noise
            noise = kept * noise + math.sqrt(1 - kept**2) * rng.standard_normal(shape, np.float32)
            if self._warming_up:
                return np.tanh(noise)
            return self.agent.explore(self.arena.features(observation), noise * noisy[:, None])

        return act

    def _parts(self) -> dict[str, Any]:
        names = ("agent", "replay", "examples", "randomization")
        return {f"{name}/": getattr(self, name) for name in names}

    def state(self) -> dict[str, Array]:
        arrays = {
            name: np.array(getattr(self, name)) for name in ("rounds", "steps", "mastery", "starts")
        }
        for prefix, part in self._parts().items():
            arrays |= {prefix + key: value for key, value in part.state().items()}
        return arrays

    def restore(self, state: Mapping[str, Array]) -> None:
        self.rounds, self.steps = int(state["rounds"]), int(state["steps"])
        self.mastery, self.starts = float(state["mastery"]), state["starts"].tolist()
        for prefix, part in self._parts().items():
            part.restore({k.removeprefix(prefix): state[k] for k in state if k.startswith(prefix)})
