"""A rigid body in the engine: one scene body, or several welded together."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Literal

from rig_nodes.physics.collision import BASE_LINK, LinkId
from rig_nodes.scene.mass import MassDistribution, combined, distribution_of
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.body_state import BodyPose
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.shapes import Shape
from rig_nodes.spatial.vec import Vec3

Use = Literal["free", "held", "stowed"]

# Bullet's friction ignores a massless body's velocity, so kinematic bodies are very heavy.
KINEMATIC_MASS_KG = 1e9
_LOCKED_INERTIA_M2 = 1e9

_AT_REST_M_S = 0.001
_AT_REST_RAD_S = 0.01


class RigidBody(ABC):
    """Its pose is that of its centre of mass and principal axes.

    Public fields hold the state as of the last `set_state`.
    """

    def __init__(self, bodies: Mapping[int, SceneBody]) -> None:
        """`bodies` are by scene index. The first gives its contact material to the whole."""
        self.bodies = dict(bodies)
        self.index, self.body = next(iter(bodies.items()))
        self.handle, self.link = -1, BASE_LINK
        self.jointed = self.frozen = False
        self.use: Use = "free"
        self.still_ticks = 0
        self.deferred_forces: list[Callable[[], object]] | None = None
        """While this is a list, applied forces are also recorded in it, to be applied again."""

        self.friction = math.sqrt(self.body.friction)
        """Bullet multiplies the two sides' values, so square roots give the geometric mean."""

        first = self.body
        in_first = {index: first.pose.relative(body.pose) for index, body in bodies.items()}
        in_first[self.index] = ORIGIN
        self.dynamic = first.kind == "dynamic"
        self.mass_kg, frame, inertia = KINEMATIC_MASS_KG, ORIGIN, (KINEMATIC_MASS_KG,) * 3
        velocity, spin = first.velocity_m_s, first.angular_velocity_rad_s
        if self.dynamic:
            self.mass_kg = sum(body.mass_kg for body in bodies.values())
            parts = [_posed(body, in_first[index]) for index, body in bodies.items()]
            frame, inertia = combined(parts)
        self.length_m = math.sqrt(12.0 * max(inertia) / self.mass_kg)
        """The length of a thin rod with the same mass and largest moment of inertia."""

        self.width_m = math.sqrt(12.0 * min(inertia) / self.mass_kg)
        """The width of a thin board with the same mass and least moment of inertia."""

        self.inertia_kg_m2: Vec3 = inertia
        self.pose = first.pose.compose(frame)
        self.engine_from = {index: frame.inverse().compose(in_first[index]) for index in bodies}
        self.shapes = [
            _in_frame(shape, frame, in_first[index])
            for index, body in bodies.items()
            for shape in body.shapes
        ]
        if len(bodies) > 1:
            velocity, spin = self._keeping_momentum(bodies.values())
        if self.dynamic and any(body.lock_rotation for body in bodies.values()):
            self.inertia_kg_m2, spin = (self.mass_kg * _LOCKED_INERTIA_M2,) * 3, vec.ZERO
        self.drag, self.angular_drag = (
            sum(getattr(body, name) * body.mass_kg for body in bodies.values())
            / sum(body.mass_kg for body in bodies.values())
            for name in ("drag", "angular_drag")
        )
        self.velocity, self.spin = velocity, spin
        self.course = velocity, spin
        """The velocity and the spin that a kinematic body keeps to."""

        self.set_state(self.pose, velocity, spin)

    @property
    def link_id(self) -> LinkId:
        return self.handle, self.link

    @property
    def moves(self) -> bool:
        return vec.norm(self.velocity) > _AT_REST_M_S

    def set_state(self, pose: Pose, velocity: Vec3, spin: Vec3) -> None:
        self.before = self.pose, self.velocity, self.spin
        self.pose, self.velocity, self.spin = pose, velocity, spin
        still = vec.norm(velocity) <= _AT_REST_M_S and (
            vec.norm(spin) <= _AT_REST_RAD_S or self._spin_speed_m_s() <= 0.5 * _AT_REST_M_S
        )
        self.still_ticks = self.still_ticks + 1 if still else 0
        self.body_poses = [BodyPose(i, pose.compose(each)) for i, each in self.engine_from.items()]
        self._bounds: tuple[float, ...] | None = None

    def _spin_speed_m_s(self) -> float:
        """The RMS speed from its spin, which is tiny for a thin rod that quivers about its axis."""
        momentum = _angular_momentum(self.pose, self.inertia_kg_m2, self.spin)
        return math.sqrt(vec.dot(momentum, self.spin) / self.mass_kg)

    @abstractmethod
    def read(self) -> None:
        """Reads the state from the engine. Only for the base of an engine body."""

    @abstractmethod
    def put(self, pose: Pose, velocity: Vec3, spin: Vec3) -> None:
        """Writes the state to the engine. Only for the base of an engine body."""

    def carry(self, motion: Pose, added_m_s: Vec3 = vec.ZERO) -> None:
        """Applies a rigid transform to the pose and velocities of an engine body's base."""
        velocity, spin = (quat.rotate(motion.rotation, each) for each in (self.velocity, self.spin))
        self.put(motion.compose(self.pose), vec.add(velocity, added_m_s), spin)

    def velocity_at(self, point: Vec3) -> Vec3:
        return vec.add(self.velocity, vec.cross(self.spin, vec.sub(point, self.pose.position)))

    def described(self, index: int, body: SceneBody) -> SceneBody:
        """One of its scene bodies, with the current pose and velocities."""
        pose = self.pose.compose(self.engine_from[index])
        if not (self.dynamic or body.trail):
            velocity, spin = self.course
            return replace(body, pose=pose, velocity_m_s=velocity, angular_velocity_rad_s=spin)
        velocity = self.velocity
        if len(self.bodies) > 1:
            velocity = self.velocity_at(pose.apply(self._own_centres[index]))
        return replace(body, pose=pose, velocity_m_s=velocity, angular_velocity_rad_s=self.spin)

    @cached_property
    def _own_centres(self) -> dict[int, Vec3]:
        """Each scene body's centre of mass in its own frame, which is slow to find for a mesh."""
        return {i: distribution_of(b).body_from_principal.position for i, b in self.bodies.items()}

    def gravity_m_s2(self, ambient: Vec3) -> Vec3:
        if not self.dynamic or self.frozen:
            return vec.ZERO
        total = vec.ZERO
        for body in self.bodies.values():
            own = body.gravity_m_s2 or vec.scale(ambient, body.gravity_scale)
            total = vec.add_scaled(total, own, body.mass_kg / self.mass_kg)
        return total

    @abstractmethod
    def bounds(self) -> tuple[float, ...]:
        """The lower and upper corners of its bounding box, extended by two ticks of travel."""

    def inverse_mass_per_kg(self, point: Vec3, direction: Vec3) -> float:
        """The inverse effective mass at a world point along a direction, ignoring its joints."""
        if not self.dynamic or self.frozen:
            return 0.0
        lever = vec.cross(vec.sub(point, self.pose.position), direction)
        return 1.0 / self.mass_kg + vec.dot(lever, self.spin_from(lever))

    def spin_from(self, angular_momentum: Vec3) -> Vec3:
        x, y, z = quat.unrotate(self.pose.rotation, angular_momentum)
        ix, iy, iz = self.inertia_kg_m2
        return quat.rotate(self.pose.rotation, (x / ix, y / iy, z / iz))

    @abstractmethod
    def push(self, force_n: Vec3, point: Vec3) -> None:
        """Acts during the next step."""

    @abstractmethod
    def apply_torque(self, torque_nm: Vec3) -> None:
        """Acts during the next step."""

    def damp_spin(self, per_s: float) -> None:
        """Acts during the next step."""
        momentum = _angular_momentum(self.pose, self.inertia_kg_m2, self.spin)
        self.apply_torque(vec.scale(momentum, -per_s))

    def _keeping_momentum(self, bodies: Iterable[SceneBody]) -> tuple[Vec3, Vec3]:
        linear = angular = vec.ZERO
        for body in bodies:
            frame, inertia = distribution_of(body)
            frame = body.pose.compose(frame)
            own = vec.scale(body.velocity_m_s, body.mass_kg)
            orbital = vec.cross(vec.sub(frame.position, self.pose.position), own)
            spinning = _angular_momentum(frame, inertia, body.angular_velocity_rad_s)
            linear, angular = vec.add(linear, own), vec.add(angular, vec.add(orbital, spinning))
        return vec.scale(linear, 1.0 / self.mass_kg), self.spin_from(angular)


def _angular_momentum(principal: Pose, inertia: Vec3, spin: Vec3) -> Vec3:
    x, y, z = quat.unrotate(principal.rotation, spin)
    return quat.rotate(principal.rotation, (x * inertia[0], y * inertia[1], z * inertia[2]))


def _posed(body: SceneBody, pose: Pose) -> tuple[float, MassDistribution]:
    frame, inertia = distribution_of(body)
    return body.mass_kg, MassDistribution(pose.compose(frame), inertia)


def _in_frame(shape: Shape, frame: Pose, body_pose: Pose) -> Shape:
    pose = body_pose.compose(shape.pose)
    # Bullet wraps a single shape in a compound unless it is exactly centred.
    return replace(shape, pose=ORIGIN if pose == frame else frame.relative(pose))
