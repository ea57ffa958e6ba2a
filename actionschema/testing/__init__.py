"""For users' own tests: fakes that need no simulator, and checks that any robot should pass."""

from actionschema.testing.conformance import CHECKS, check_robot
from actionschema.testing.fakes import FakeRobot, dry_run, fake_world

__all__ = ["CHECKS", "FakeRobot", "check_robot", "dry_run", "fake_world"]
