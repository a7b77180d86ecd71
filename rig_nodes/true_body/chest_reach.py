"""Turns, rolls and shifts the chest under the head toward wrists that are out of reach."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import Proportions
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import smoothstep, soft_positive
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.smoothing import Smoothed
from rig_nodes.true_body.torso import ChestOffset

_HEAD_START_M = 0.02
"""The offset starts this far before it is needed, because it is smoothed."""

_KNEE_M = 0.03
_MOST_M = 0.15
_DELAY_S = 0.06
_TWIST_SHARE, _ROLL_SHARE, _NECK_SHARE = 0.8, 0.9, 0.6

# An outstretched arm that crosses the chest takes the chest with it, or it would pass through.
_ACROSS_FROM, _ACROSS_BY, _IN_FRONT_FROM, _IN_FRONT_BY = 0.65, 1.0, -0.5, -0.1
_OUTSTRETCHED_FROM_M, _OUTSTRETCHED_BY_M = -0.3, -0.1
_CROSSING_TWIST_RAD = math.radians(30)


class ChestReach:
    def __init__(self, body: Proportions) -> None:
        self._half_width_m = body.clavicle_in_chest[1] + body.clavicle_m
        self._neck_m = body.head_in_neck[2]
        self._pulls = [vec.ZERO, vec.ZERO]
        self._crossings = [0.0, 0.0]
        self._twist = Smoothed(_DELAY_S)
        self._roll = Smoothed(_DELAY_S)
        self._neck_side = Smoothed(_DELAY_S)
        self._neck_bend = Smoothed(_DELAY_S)

    def step(self, shortfalls: Sequence[tuple[float, Vec3] | None], dt_s: float) -> ChestOffset:
        """Takes each wrist's distance past reach and its direction. A lost hand keeps its last."""
        for side, shortfall in enumerate(shortfalls):
            if shortfall is not None:
                past_m, direction = shortfall
                pull_m = _MOST_M * math.tanh(
                    soft_positive(past_m + _HEAD_START_M, _KNEE_M) / _MOST_M
                )
                self._pulls[side] = vec.scale(direction, pull_m)
                inward = -SIDE_SIGNS[side] * direction[1]
                self._crossings[side] = (
                    smoothstep(_ACROSS_FROM, _ACROSS_BY, inward)
                    * smoothstep(_OUTSTRETCHED_FROM_M, _OUTSTRETCHED_BY_M, past_m)
                    * smoothstep(_IN_FRONT_FROM, _IN_FRONT_BY, direction[0])
                )
        left, right = self._pulls
        crossing = self._crossings[1] - self._crossings[0]
        twist_rad = _TWIST_SHARE * (right[0] - left[0]) / self._half_width_m
        return ChestOffset(
            self._twist.step(twist_rad + _CROSSING_TWIST_RAD * crossing, dt_s),
            self._roll.step(_ROLL_SHARE * (left[2] - right[2]) / self._half_width_m, dt_s),
            self._neck_side.step(2.0 * _NECK_SHARE * (left[1] + right[1]) / self._neck_m, dt_s),
            self._neck_bend.step(-_NECK_SHARE * (left[0] + right[0]) / self._neck_m, dt_s),
        )
