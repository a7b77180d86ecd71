"""The pelvis's path from wherever a knocked-down body lies to the player's own pose."""

import math

from rig_nodes.anatomy.segments import HEAD, PELVIS
from rig_nodes.signals.body_state import BodyState, ProbeHit
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.spatial.vec import Vec3

_DURATION_S = 1.4
_SIDEWAYS_SLACK_M, _SIDEWAYS_M_S = 0.03, 0.6
"""The path follows hips that slide, but only this fast, or nothing would brake them."""

_LAGGING_M, _LAGGING_RAD = 0.08, math.radians(20)

# Under a low ceiling, a body that is this near upright stands as well as it can.
_STALLED_S, _NEARLY_UPRIGHT_RAD = 0.4, math.radians(40)

_CRAWLING_S, _CRAWLING_M_S = 1.2, 0.5
_DUCKING, _DUCKING_S = 0.25, 0.15
"""While crawling, the hips go down by this fraction of their height."""

_ON_THE_FEET = 0.6
"""Hips at this fraction of their height belong to a body that is only bent under something."""


class GettingUp:
    """The path waits for a body that lags, so one that is pinned goes on once it is free."""

    def __init__(self, state: BodyState, ground: ProbeHit) -> None:
        self._start(state, ground)
        self._crawling_left_s, self._crawling_m_s = 0.0, vec.ZERO

    def _start(self, state: BodyState, ground: ProbeHit) -> None:
        self.pelvis = state.segments[PELVIS]
        """The target for this tick, in the world."""

        self._start_rotation = self.pelvis.rotation
        self._start_height_m = self.pelvis.position[2] - ground.point[2]
        self._elapsed_s = self._stalled_s = 0.0
        self.is_done = False

    def crawl_if_pinned(
        self, state: BodyState, ground: ProbeHit, stick: Vec3, hips_m: float
    ) -> None:
        """Eases off and moves a little, as the stick points. On its feet, it moves head first."""
        if self._stalled_s < _STALLED_S:
            return
        pelvis, head = (state.segments[each].position for each in (PELVIS, HEAD))
        is_on_feet = pelvis[2] - ground.point[2] > _ON_THE_FEET * hips_m
        way = vec.sub(head, pelvis) if is_on_feet and stick == vec.ZERO else stick
        if way != vec.ZERO:
            self._start(state, ground)
            self._crawling_left_s = _CRAWLING_S
            self._crawling_m_s = vec.scale(vec.unit(vec.level(way)), _CRAWLING_M_S)

    def step(self, state: BodyState, ground: ProbeHit, upright: quat.Quat, hips_m: float) -> None:
        """`upright` and `hips_m` are the player's pelvis: its rotation, and height above ground."""
        actual, (position, rotation) = state.segments[PELVIS], self.pelvis
        is_lagging = (
            position[2] - actual.position[2] > _LAGGING_M
            or quat.angle_between(rotation, actual.rotation) > _LAGGING_RAD
        )
        self._stalled_s = self._stalled_s + TICK_S if is_lagging else 0.0
        self._crawling_left_s -= TICK_S
        if self._crawling_left_s > 0.0:
            position = vec.add_scaled(position, self._crawling_m_s, TICK_S)
        elif not is_lagging:
            self._elapsed_s += TICK_S
        part = smoothstep(0.0, _DURATION_S, self._elapsed_s)
        position = vec.add_scaled(position, ground.velocity_m_s, TICK_S)
        aside = vec.shortened(vec.level(vec.sub(actual.position, position)), _SIDEWAYS_SLACK_M)
        x, y, _ = vec.add(position, vec.limit(aside, _SIDEWAYS_M_S * TICK_S))
        z = ground.point[2] + self._start_height_m + part * (hips_m - self._start_height_m)
        ducking = smoothstep(
            0.0, _DUCKING_S, min(self._crawling_left_s, _CRAWLING_S - self._crawling_left_s)
        )
        z -= ducking * _DUCKING * self._start_height_m
        self.pelvis = Pose((x, y, z), quat.slerp(self._start_rotation, upright, part))
        is_nearly_upright = quat.angle_between(actual.rotation, upright) < _NEARLY_UPRIGHT_RAD
        self.is_done = is_nearly_upright and (part == 1.0 or self._stalled_s > _STALLED_S)
