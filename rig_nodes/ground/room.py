"""Where the room sits in the world, and the few ways in which it moves."""

import math

from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose, turn_about
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

SETTLE_S = 1 / 6
"""The room's height trails a slope by this long, so the ground is probed this far ahead."""

_MAX_CLIMB_M_S = 2.4
_MAX_LANDING_M_S2 = 55.0
_MAX_LIFT_M_S2 = 12.0
_MAX_DROP_G = 0.85
_ARRIVAL_G = 0.6
_TILT_PER_S = 5.0
_MAX_CORRECTION_M_S = 5.1
"""Faster than a walk plus a lunge, and slow enough that the view slides and does not jump."""


class Room:
    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        self.velocity_m_s = vec.ZERO
        self.body_m_s = vec.ZERO
        """Of the centre of mass. The room may be corrected faster after a body that is thrown."""

        self._floor_z_m = 0.0
        self._room_from_steady = ORIGIN
        self._base_in_room = self._correction = vec.ZERO

    @property
    def base(self) -> Vec3:
        """The point of the room's floor under the hips, in the world."""
        return self.pose.apply(self._base_in_room)

    @property
    def up(self) -> Vec3:
        return quat.rotate(self.pose.rotation, vec.Z)

    def keep_floor(self, target: BodyTarget) -> None:
        """Undo any recentring, and keep the target's floor at the height it had."""
        if target.room_from_steady != self._room_from_steady:
            world_from_steady = self.pose.compose(self._room_from_steady)
            self.pose = world_from_steady.compose(target.room_from_steady.inverse())
        floor_z_m = target.room_from_steady.unapply((0.0, 0.0, target.floor_z_m))[2]
        self.shift(vec.scale(self.up, self._floor_z_m - floor_z_m))
        self._floor_z_m, self._room_from_steady = floor_z_m, target.room_from_steady

    def take_over(self, pose: Pose, target: BodyTarget) -> None:
        """Starts from a pose that already includes the target's floor height and recentring."""
        self.keep_floor(target)
        self.pose = pose

    def stand_under(self, target: BodyTarget) -> None:
        """Starts a tick."""
        x, y, _ = target.pelvis.position
        self._base_in_room, self._correction = (x, y, target.floor_z_m), vec.ZERO
        self.body_m_s = vec.ZERO

    def shift(self, offset: Vec3) -> None:
        self.pose = self.pose.moved(offset)

    def correct(self, offset: Vec3) -> None:
        """Shifts by as much of the offset as this tick's other corrections leave room for."""
        total = vec.add(self._correction, offset)
        way = vec.unit(total)
        onward_m_s = max(vec.dot(self.velocity_m_s, way), 0.0)
        onward_m_s -= max(vec.dot(self.body_m_s, way), 0.0)
        # A landing has to undo as much as a tick of the fall.
        most_m_s = max(_MAX_CORRECTION_M_S - onward_m_s, vec.norm(self.velocity_m_s))
        total = vec.limit(total, most_m_s * TICK_S)
        self.shift(vec.sub(total, self._correction))
        self._correction = total

    def move(self, motion: Pose) -> None:
        position, rotation = motion.compose(self.pose)
        self.pose = Pose(position, quat.normalised(rotation))

    def warp(self, motion: Pose) -> None:
        self.move(motion)
        self.velocity_m_s = quat.rotate(motion.rotation, self.velocity_m_s)

    def push_out(self, normal: Vec3, depth_m: float) -> None:
        """Moves out along a normal, and removes the velocity that led in."""
        self.correct(vec.scale(normal, depth_m))
        lost_m_s = clamp(-vec.dot(self.velocity_m_s, normal), 0.0, depth_m / TICK_S)
        self.velocity_m_s = vec.add_scaled(self.velocity_m_s, normal, lost_m_s)

    def brake(self, normal: Vec3, most_m_s: float) -> None:
        """Limits the speed against a normal."""
        excess_m_s = max(-vec.dot(self.velocity_m_s, normal) - most_m_s, 0.0)
        self.velocity_m_s = vec.add_scaled(self.velocity_m_s, normal, excess_m_s)

    def travel(self, wanted_m_s: Vec3, max_acceleration_m_s2: float) -> None:
        """Moves horizontally for one tick."""
        change = vec.level(vec.sub(wanted_m_s, self.velocity_m_s))
        change = vec.limit(change, max_acceleration_m_s2 * TICK_S)
        self.velocity_m_s = vec.add(self.velocity_m_s, change)
        self.shift(vec.scale(vec.level(self.velocity_m_s), TICK_S))

    def settle(self, ground_z_m: float, ground_m_s: float, gravity_m_s2: float) -> None:
        """One tick toward the ground's height: critically damped, and never faster than a fall."""
        error_m = ground_z_m - self.base[2]
        arriving_m_s = math.sqrt(2.0 * _ARRIVAL_G * gravity_m_s2 * abs(error_m))
        closing_m_s = min(abs(error_m) / SETTLE_S, arriving_m_s, _MAX_CLIMB_M_S)
        wanted_m_s = ground_m_s + math.copysign(closing_m_s, error_m)
        x, y, climb_m_s = self.velocity_m_s
        acceleration = 4.0 / SETTLE_S * (wanted_m_s - climb_m_s)
        most = _MAX_LANDING_M_S2 if climb_m_s < ground_m_s else _MAX_LIFT_M_S2
        climb_m_s += clamp(acceleration, -_MAX_DROP_G * gravity_m_s2, most) * TICK_S
        self.velocity_m_s = (x, y, climb_m_s)
        self.shift((0.0, 0.0, climb_m_s * TICK_S))

    def tilt_toward(self, up: Vec3, pivot: Vec3) -> None:
        rest = quat.shortest_arc(self.up, up)
        self.move(turn_about(pivot, quat.slerp(quat.IDENTITY, rest, _TILT_PER_S * TICK_S)))


def velocity_under(ground: ProbeHit, point: Vec3) -> Vec3:
    """The ground's mean velocity over the coming tick at a point that it carries."""
    spin = (0.0, 0.0, ground.spin_rad_s[2])
    now = vec.add(ground.velocity_m_s, vec.cross(spin, vec.sub(point, ground.point)))
    return vec.add_scaled(now, vec.cross(spin, now), 0.5 * TICK_S)
