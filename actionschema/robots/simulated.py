"""The simulated Panda as a `Robot`."""

import functools
import math
import zlib

import mujoco
import numpy as np

from actionschema.errors import InputError, OutOfTime, SimulatorFault, require_positive
from actionschema.geometry import Array, Pose, cross, rotation_matrix
from actionschema.robots.camera import Camera, DepthImage
from actionschema.robots.panda_model import ROBOT_GROUP
from actionschema.robots.physics import PRESETS, Physics
from actionschema.robots.protocol import Contact, RobotSpec, holding_still
from actionschema.robots.recording import Recording
from actionschema.robots.scene import Scene
from actionschema.robots.setpoints import LAWS, Setpoint
from actionschema.robots.simulation import Simulation


class SimulatedState:
    """A `RobotState`: a snapshot that later ticks leave alone."""

    def __init__(
        self,
        simulation: Simulation,
        time: float,
        sensors: dict[str, slice],
        rng: np.random.Generator,
    ) -> None:
        self._robot, self._rng = simulation.robot, rng
        positions = simulation.qpos[0].copy()
        self.time = time
        self.joints, self.fingers = (
            positions[: simulation.joints],
            positions[simulation.finger_joints],
        )
        self.joint_velocities = simulation.qvel[0, : simulation.joints].copy()
        self.hand = simulation.hand(0)
        self.jacobian = simulation.jacobians()[0]
        self._readings, self._sensors = simulation.batch.bind("sensordata")[0].copy(), sensors

    def sensor(self, name: str) -> Array:
        return self._readings[self._sensors[name]]

    @functools.cached_property
    def wrench(self) -> Array:
        # MuJoCo reports what the hand exerts, about the contacts' centroid.
        force, moment, centroid = -self.sensor("wrench").reshape(3, 3)
        return np.concatenate([force, moment + cross(-centroid - self.hand.position, force)])

    @functools.cached_property
    def contacts(self) -> tuple[Contact | None, ...]:
        return tuple(self._contact(f"finger{i}") for i in range(self._robot.hand.fingertips))

    def _contact(self, finger: str) -> Contact | None:
        force, position = self.sensor(f"{finger}.force").reshape(2, 3)
        normal = self.sensor(f"{finger}.normal")
        pressure = float(force @ normal)
        if pressure <= 0:
            return None
        if any(self._robot.touch_noise):
            shift, turn = self._rng.normal(0, self._robot.touch_noise, (3, 2)).T
            position, normal = position + shift, rotation_matrix(turn) @ normal
        return Contact(position, normal, pressure)


class SimulatedRobot:
    """One world. `reset` swaps the scene without compiling a model."""

    def __init__(
        self, scene: Scene, physics: Physics = PRESETS["default"], tick: float = 0.05
    ) -> None:
        steps = require_positive("tick", tick) / physics.timestep
        if not math.isclose(steps, round(steps)):
            raise InputError(f"tick must be a multiple of the {physics.timestep} s physics step.")
        self.simulation = Simulation(physics, scene.layout)
        robot = self.simulation.robot
        self.spec = RobotSpec(
            tick=tick,
            laws=frozenset(LAWS),
            sensors=frozenset({"contacts", "wrench"}),
            joint_limits=robot.joint_limits,
            home=robot.home,
            hand=robot.hand,
            arm=robot.name,
        )
        model = self.simulation.models[0]
        self._sensors = {
            model.sensor(index).name: slice(start, start + size)
            for index, (start, size) in enumerate(
                zip(model.sensor_adr.tolist(), model.sensor_dim.tolist(), strict=True)
            )
        }
        self.reset(scene)

    def reset(
        self, scene: Scene, rng: np.random.Generator | None = None, time_limit: float = math.inf
    ) -> None:
        """`rng` draws the sensors' noise. After `time_limit` seconds, an open hand may not move."""
        self._time_limit = time_limit
        self._rng = rng or np.random.default_rng(0)
        self.simulation.reset([scene])
        self.scene = scene
        self.commands_sent: list[Array] = []  # one servo command a tick, as plain numbers
        self.closed_at: Pose | None = None  # E in the first object's frame as closing began
        self._fingers_open = True
        self._state: SimulatedState | None = None

    @property
    def state(self) -> SimulatedState:
        """Read when first asked for, since a skill looks only at every tenth tick."""
        if self._state is None:
            self._state = SimulatedState(self.simulation, self._time, self._sensors, self._rng)
        return self._state

    @property
    def _time(self) -> float:
        return len(self.commands_sent) * self.spec.tick

    def send(self, setpoint: Setpoint) -> None:
        late = self._time > self._time_limit + 2 * self.spec.tick
        if late and self._fingers_open and setpoint.fingers is None:
            raise OutOfTime(f"the task's {self._time_limit:g} s ran out")
        self.simulation.commands.write(setpoint)
        if setpoint.fingers is not None:
            self._note_closing(setpoint.fingers.positions)
        self.wait()

    def wait(self) -> None:
        """Follow the last setpoint for one more tick."""
        self.commands_sent.append(self.simulation.commands.numbers[0].copy())
        self.simulation.advance(self.spec.tick)
        self._state = None
        if np.count_nonzero(self.simulation.warnings):
            raise SimulatorFault(f"The simulation went unstable at {self._time:.2f} s.")

    def hold_still(self) -> None:
        self.simulation.commands.write(holding_still(self.state))

    def depth_image(self, camera: Camera) -> DepthImage:
        def cast(groups: tuple[int, ...]) -> Array:
            shown = np.isin(np.arange(mujoco.mjNGROUP), groups).astype(np.uint8)
            count = len(camera.rays)
            ranges, unused_ids = np.empty(count), np.empty(count, np.int32)
            mujoco.mj_multiRay(
                model,
                data,
                np.array(camera.position, dtype=float),
                camera.rays.ravel(),
                shown,
                True,
                -1,
                unused_ids,
                ranges,
                None,
                count,
                10.0,
            )
            return np.where(ranges < 0, np.inf, ranges)

        model = self.simulation.models[0]
        data = self.simulation.batch.get_data(0, self.simulation.scratch)
        robot, scene = cast((ROBOT_GROUP,)), cast((0,))
        ranges = np.minimum(robot, scene) + self._rng.normal(0, camera.noise, len(scene))
        return DepthImage(camera, ranges, robot)

    def object_pose(self, index: int = 0) -> Pose:
        """Simulator truth: for pose sources and success tests, never for controllers."""
        numbers = self.simulation.object_xyz_wxyz(index)[0].copy()
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, numbers[3:])
        return Pose(numbers[:3], rotation.reshape(3, 3))

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.simulation.qpos.tobytes())

    def recording(self) -> Recording:
        commands = np.array(self.commands_sent)
        return Recording(
            self.scene, self.simulation.physics, self.spec.tick, commands, self.checksum
        )

    def _note_closing(self, positions: tuple[float, ...]) -> None:
        is_open = bool(self.spec.hand.closure(np.array(positions)).max() < 1e-3)
        if self._fingers_open and not is_open:
            self.closed_at = self.object_pose().inverse() @ self.state.hand
        self._fingers_open = is_open
