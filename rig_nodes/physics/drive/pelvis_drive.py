"""Support and balance: a feed-forward effort and a velocity motor for each axis of the pelvis."""

import math
from collections.abc import Sequence

from rig_nodes.physics.drive.hinge_drive import LOAD_LEARNING_PER_TICK
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.stance import Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

BRAKING_M_S2 = 5.0
BALANCE_BRAKING_FRACTION = 0.35

# Support never pulls down, so the motor's limit equals the feed-forward lift. Keep some.
_MIN_FEED_FORWARD_LIFT = 0.04
_AHEAD_FROM_M, _AHEAD_BY_M = 0.02, 0.05


class AxisServo:
    """Turns the pelvis's position or rotation error into a target velocity."""

    def __init__(self) -> None:
        self._planned = self.velocity = vec.ZERO

    def turn(self, rotation: Quat) -> None:
        self._planned = quat.rotate(rotation, self._planned)

    def impose(self, velocity: Vec3) -> None:
        self._planned = self.velocity = velocity

    def steer(self, error: Vec3, planned: Vec3, actual: Vec3, per_s: float, braking: float) -> Vec3:
        """Sets the target velocity. Returns the acceleration to add to the feed-forward's."""
        closing = vec.limit(vec.scale(error, per_s), math.sqrt(2.0 * braking * vec.norm(error)))
        strayed = vec.sub(actual, self._planned)
        self._planned, self.velocity = planned, vec.add(planned, closing)
        return vec.limit(vec.scale(vec.sub(closing, strayed), TICK_RATE_HZ), braking)

    def hold_back(self, error_m: Vec3, actual_m_s: Vec3) -> None:
        """A body that is ahead of its target is not sped up, in height or along the level.

        Such a target is following the body. Matching its velocity would be positive feedback.
        """
        for ahead in (vec.scale(vec.level(error_m), -1.0), (0.0, 0.0, -error_m[2])):
            if share := smoothstep(_AHEAD_FROM_M, _AHEAD_BY_M, vec.norm(ahead)):
                way = vec.unit(ahead)
                excess_m_s = vec.dot(self.velocity, way) - max(vec.dot(actual_m_s, way), 0.0)
                self.velocity = vec.add_scaled(self.velocity, way, -share * max(excess_m_s, 0.0))


class PelvisDrive:
    def __init__(self) -> None:
        self._load_n = self.feed_forward_n = self.feed_forward_nm = self.headroom_n = vec.ZERO
        self.feed_forward_in_pelvis_nm = self.headroom_in_pelvis_nm = vec.ZERO

    def turn(self, rotation: Quat) -> None:
        self._load_n = quat.rotate(rotation, self._load_n)

    def exert(self, expected_n: Vec3, expected_nm: Vec3, support: Support, pelvis: Quat) -> None:
        side_n, lift_n, max_nm = support.max_side_n, support.max_lift_n, support.max_torque_nm
        least_n = _MIN_FEED_FORWARD_LIFT * lift_n
        # While something else bears the body, the estimate would wind up below the least lift,
        # and then leave the legs without strength for a second.
        x, y, z = _within_half(self._load_n, side_n, lift_n)
        self._load_n = (x, y, max(z, min(least_n - expected_n[2], 0.0)))
        x, y, z = _within_half(vec.add(expected_n, self._load_n), side_n, lift_n)
        z = max(z, least_n)
        self.feed_forward_n, self.headroom_n = (x, y, z), (side_n - abs(x), side_n - abs(y), z)
        self.feed_forward_nm = vec.limit(expected_nm, 0.5 * max_nm)
        self.feed_forward_in_pelvis_nm = quat.unrotate(pelvis, self.feed_forward_nm)
        roll, pitch, yaw = self.feed_forward_in_pelvis_nm
        self.headroom_in_pelvis_nm = (max_nm - abs(roll), max_nm - abs(pitch), max_nm - abs(yaw))

    def impose(self, efforts: Sequence[float], headroom: Sequence[float], pelvis: Quat) -> None:
        """In place of `exert`. Each has three forces, then three torques in the pelvis's axes."""
        x, y, z, roll, pitch, yaw = efforts
        self._load_n, self.feed_forward_n = vec.ZERO, (x, y, z)
        self.feed_forward_in_pelvis_nm = (roll, pitch, yaw)
        self.feed_forward_nm = quat.rotate(pelvis, (roll, pitch, yaw))
        x, y, z, roll, pitch, yaw = headroom
        self.headroom_n, self.headroom_in_pelvis_nm = (x, y, z), (roll, pitch, yaw)

    def learn(self, motor_n: Vec3) -> Vec3:
        """Updates the load estimate. Returns the total support force of the last step."""
        self._load_n = vec.add_scaled(self._load_n, motor_n, LOAD_LEARNING_PER_TICK)
        return vec.add(self.feed_forward_n, motor_n)


def _within_half(force_n: Vec3, side_n: float, lift_n: float) -> Vec3:
    return (
        clamp(force_n[0], -0.5 * side_n, 0.5 * side_n),
        clamp(force_n[1], -0.5 * side_n, 0.5 * side_n),
        clamp(force_n[2], -0.5 * lift_n, 0.5 * lift_n),
    )
