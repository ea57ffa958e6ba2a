"""Zhou and Held's open-loop baseline: a policy's actions from one episode, played blind."""

from actionschema.controllers import Skill, World
from actionschema.controllers.base import RobotAction
from actionschema.controllers.skill import take_start_posture
from actionschema.errors import InputError
from actionschema.policies import Policy
from actionschema.policies.adapter import ActionDriver
from actionschema.schemas import Outcome, Schema
from actionschema.studies.methods import then_lift
from actionschema.tasks import Task, load
from actionschema.tasks.environment import GraspEnv


class _Playback(RobotAction):
    skill: Skill
    actions: tuple[tuple[float, ...], ...]

    def execute(self, world: World) -> Outcome:
        if failure := take_start_posture(world, self.skill.policy.start):
            return failure
        driver = ActionDriver(world.robot, self.skill.interface, world.action_gains)
        for action in self.actions:
            driver.apply(action)
        return Outcome(True)

    def __repr__(self) -> str:
        return f"Playback({self.skill.policy.fingerprint})"


def open_loop(policy: Policy, task: Task | str) -> Schema:
    """A method that repeats what the policy does in one scene of `task`, then closes and lifts."""
    if not isinstance(policy, Policy):
        raise InputError("Only a trained policy can be played open loop.")
    skill, env = Skill(policy), GraspEnv(load(task))
    observation, actions = env.reset(seed=0)[0], []
    for _ in range(skill.interface.horizon):
        actions.append(tuple(skill.act(observation).tolist()))
        observation = env.step(actions[-1])[0]
    return then_lift(_Playback(skill, tuple(actions)))
