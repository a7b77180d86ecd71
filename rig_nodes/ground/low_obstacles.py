"""Obstacles below the hips, which no contact reports because supported legs do not collide."""

import math
from collections.abc import Sequence

from rig_nodes.ground.lean_over import LIMIT_SPARE_M, Limit
from rig_nodes.ground.room import Room
from rig_nodes.ground.terrain import Obstacle
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

_LEGS_RADIUS_M = 0.11
_CLAMBER_HEIGHT = 0.35
"""As a fraction of the body's height."""

_BRAKING_M_S2 = 9.0
_FASTEST_PUSH_BACK_M_S, _STEPPING_ASIDE_M_S = 2.8, 1.2
"""The second is for an obstacle that has come to the legs, such as a box that has been dropped."""

_TOUCHING_M = 0.005
_PRESSING_M_S = 0.25
_HEAD_ON_COS = math.cos(math.radians(40))
_PRESS_TO_CLAMBER_S = 0.35
_CLAMBER_S = 0.8
_NEARLY_UP_M = 0.1


class LowObstacles:
    """Stops the walk at obstacles below the hips. Walking on into a low one climbs onto it."""

    def __init__(self, height_m: float) -> None:
        self._clamber_m = _CLAMBER_HEIGHT * height_m
        self._pressed_s = 0.0
        self._clamber_left_s = 0.0
        self._top_z_m = -math.inf
        self._last_base = self._last_m_s = vec.ZERO

    def reset(self) -> None:
        self._pressed_s = self._clamber_left_s = 0.0

    @staticmethod
    def hip_limits(obstacles: Sequence[Obstacle]) -> list[Limit]:
        clear_m = _LEGS_RADIUS_M + LIMIT_SPARE_M
        return [(vec.add_scaled(o.point, o.normal, clear_m), o.normal) for o in obstacles]

    def walls(self, obstacles: Sequence[Obstacle]) -> list[Limit]:
        """Those that the feet stay out of. They go on top of one that is being climbed."""
        above_z_m = self.clambering_to_z_m + _NEARLY_UP_M
        return [(each.point, each.normal) for each in obstacles if each.top_z_m > above_z_m]

    @property
    def clambering_to_z_m(self) -> float:
        return self._top_z_m if self._clamber_left_s > 0.0 else -math.inf

    def push_back(
        self, room: Room, obstacles: Sequence[Obstacle], ground_z_m: float, stick_m_s: Vec3
    ) -> None:
        pressed: Obstacle | None = None
        moved_m = vec.norm(vec.level(vec.sub(room.base, self._last_base)))
        spare_m = min(moved_m + _STEPPING_ASIDE_M_S * TICK_S, _FASTEST_PUSH_BACK_M_S * TICK_S)
        for obstacle in obstacles:
            base = room.base
            depth_m = _LEGS_RADIUS_M - vec.dot(vec.sub(base, obstacle.point), obstacle.normal)
            if obstacle.top_z_m - base[2] < _NEARLY_UP_M:
                continue
            # No contact would stop the hips, so the legs must, and in good time.
            room.brake(obstacle.normal, self._most_m_s(obstacle, max(-depth_m, 0.0)))
            if depth_m < -_TOUCHING_M:
                continue
            depth_m = clamp(depth_m, 0.0, spare_m)
            spare_m -= depth_m
            room.push_out(obstacle.normal, depth_m)
            pressing_m_s = max(-vec.dot(stick_m_s, obstacle.normal), depth_m / TICK_S)
            head_on = pressing_m_s > max(_PRESSING_M_S, _HEAD_ON_COS * vec.norm(stick_m_s))
            if head_on and obstacle.has_top and obstacle.top_z_m - ground_z_m <= self._clamber_m:
                pressed = obstacle
        self._last_base, self._last_m_s = room.base, room.velocity_m_s
        self._pressed_s = (
            self._pressed_s + TICK_S if pressed else max(0.0, self._pressed_s - TICK_S)
        )
        self._clamber_left_s -= TICK_S
        if pressed and self._pressed_s > _PRESS_TO_CLAMBER_S:
            self._top_z_m, self._clamber_left_s = pressed.top_z_m, _CLAMBER_S
        elif ground_z_m > self._top_z_m - _NEARLY_UP_M:
            self._clamber_left_s = 0.0

    def _most_m_s(self, obstacle: Obstacle, gap_m: float) -> float:
        """For one that is found late the braking is harder, but even, so the body keeps up."""
        last_m_s = max(-vec.dot(self._last_m_s, obstacle.normal), 0.0)
        even_m_s2 = last_m_s**2 / (2.0 * (gap_m + last_m_s * TICK_S)) if last_m_s else 0.0
        return math.sqrt(2.0 * max(_BRAKING_M_S2, even_m_s2) * gap_m)
