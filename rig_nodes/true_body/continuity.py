"""Tracking with its jumps taken out: a recentre, a glitch or a return is not a movement."""

import math
from typing import NamedTuple

from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.true_body.cues import Hands


class _Limits(NamedTuple):
    """The most that a person can move between two samples. The slack is for uneven timestamps."""

    slack_m: float
    speed_m_s: float
    slack_rad: float
    turn_rad_s: float

    def passed(self, start: Pose, end: Pose, dt_s: float) -> bool:
        return (
            math.dist(start.position, end.position) > self.slack_m + self.speed_m_s * dt_s
            or quat.angle_between(start.rotation, end.rotation)
            > self.slack_rad + self.turn_rad_s * dt_s
        )


_HEAD = _Limits(0.05, 5.0, math.radians(10), math.radians(720))
_HAND = _Limits(0.15, 15.0, math.radians(60), math.radians(3600))
_HEAD_RETURN = _Limits(0.25, 0.0, math.radians(45), 0.0)
"""A head that was lost and comes back further off than this is taken for a recentre."""

_HEAD_EASE_M_S2, _HAND_EASE_M_S2 = 5.0, 40.0
_EASE_RAD_S2 = 120.0
_SHORTEST_EASE_S, _LONGEST_EASE_S = 0.15, 1.5
_SMOOTHSTEP_PEAK_ACCELERATION = 6.0
_HEAD_BEHIND_HANDS_M = 0.2


class _Device:
    """One tracked pose in the steady frame, less an offset that fades after each jump."""

    def __init__(self, limits: _Limits, ease_m_s2: float) -> None:
        self._limits = limits
        self._ease_m_s2 = ease_m_s2
        self.tracked: Pose | None = None
        self._velocity = vec.ZERO
        self._shift = self._turn = vec.ZERO
        self._ease_s = self._left_s = 0.0

    def jumps_to(self, pose: Pose, dt_s: float) -> bool:
        return self.tracked is None or self._limits.passed(self.tracked, pose, dt_s)

    def coasted(self, shown: Pose, dt_s: float) -> Pose:
        """Where a pose would be by now, had nothing jumped."""
        return shown.moved(vec.scale(self._velocity, dt_s))

    def lose(self) -> None:
        self.tracked, self._velocity = None, vec.ZERO

    def follow(self, pose: Pose, dt_s: float) -> Pose:
        if self.tracked is not None and dt_s > 0.0:
            velocity = vec.scale(vec.sub(pose.position, self.tracked.position), 1.0 / dt_s)
            self._velocity = vec.limit(velocity, self._limits.speed_m_s)
        self.tracked = pose
        self._left_s -= dt_s
        if self._left_s <= 0.0:
            return pose
        part = smoothstep(0.0, self._ease_s, self._left_s)
        turn = quat.from_rotation_vector(vec.scale(self._turn, part))
        return Pose(
            vec.add_scaled(pose.position, self._shift, part), quat.multiply(turn, pose.rotation)
        )

    def ease(self, start: Pose, pose: Pose) -> Pose:
        self.tracked, self._velocity = pose, vec.ZERO
        self._shift = vec.sub(start.position, pose.position)
        self._turn = quat.turn_between(pose.rotation, start.rotation)
        slowest = max(vec.norm(self._shift) / self._ease_m_s2, vec.norm(self._turn) / _EASE_RAD_S2)
        ease_s = math.sqrt(_SMOOTHSTEP_PEAK_ACCELERATION * slowest)
        self._ease_s = self._left_s = clamp(ease_s, _SHORTEST_EASE_S, _LONGEST_EASE_S)
        return start


class Continuity:
    """Gives poses in the steady frame: the room as it was before any recentre."""

    def __init__(self, standing_eyes_z_m: float) -> None:
        self.room_from_steady = ORIGIN
        self._standing_eyes_z_m = standing_eyes_z_m
        self._head = _Device(_HEAD, _HEAD_EASE_M_S2)
        self._hands = (_Device(_HAND, _HAND_EASE_M_S2), _Device(_HAND, _HAND_EASE_M_S2))
        self._shown_head: Pose | None = None

    def step(self, tracking: Tracking, shown_hands: Hands, dt_s: float) -> tuple[Pose, Hands]:
        """`shown_hands` are where the body last had them. A lost head stays where it was."""
        head, recentred = self._step_head(tracking, dt_s)
        self._shown_head = head
        hands: list[Pose | None] = []
        for device, tracked, shown in zip(self._hands, tracking.hands, shown_hands, strict=True):
            if tracked is None:
                device.lose()
                hands.append(None)
                continue
            pose = self.room_from_steady.relative(tracked)
            if shown is not None and (recentred or device.jumps_to(pose, dt_s)):
                hands.append(device.ease(device.coasted(shown, dt_s), pose))
            else:
                hands.append(device.follow(pose, dt_s))
        return head, (hands[0], hands[1])

    def _step_head(self, tracking: Tracking, dt_s: float) -> tuple[Pose, bool]:
        """The head, and whether it has just been recentred."""
        device, shown = self._head, self._shown_head
        if tracking.head is None:
            device.lose()
            return shown or self._standing_behind(tracking.hands), False
        pose = self.room_from_steady.relative(tracking.head)
        if shown is None or not device.jumps_to(pose, dt_s):
            return device.follow(pose, dt_s), False
        recentred = device.tracked is not None or _HEAD_RETURN.passed(shown, pose, dt_s)
        start = device.coasted(shown, dt_s)
        if recentred:
            self.room_from_steady = _level_motion(start, tracking.head)
            pose = self.room_from_steady.relative(tracking.head)
        return device.ease(start, pose), recentred

    def _standing_behind(self, hands: Hands) -> Pose:
        """For a head that has not been seen yet."""
        seen = [hand.position for hand in hands if hand is not None]
        if not seen:
            return Pose((0.0, 0.0, self._standing_eyes_z_m))
        x, y, _ = vec.lerp(seen[0], seen[-1], 0.5)
        return Pose((x - _HEAD_BEHIND_HANDS_M, y, self._standing_eyes_z_m))


def _level_motion(start: Pose, end: Pose) -> Pose:
    """The yaw and the level shift that take one pose nearest to another."""
    yaw_rad = quat.heading_rad(quat.multiply(end.rotation, quat.inverse(start.rotation)))
    turn = quat.about(vec.Z, yaw_rad)
    return Pose(vec.level(vec.sub(end.position, quat.rotate(turn, start.position))), turn)
