"""Clavicle angles: as predicted, and swung further when the wrist is out of reach."""

import math
from typing import NamedTuple

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.joints import ARMS, HINGES, SIDE_SIGNS
from rig_nodes.anatomy.proportions import Proportions, on_side
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp, soft_clamp, soft_positive
from rig_nodes.spatial.vec import Vec3

_SPARE_REACH_M = 0.004
"""Reach kept in reserve, because the simulated chest is never exactly on its target."""

_SPARE_FOLD_M = 0.01
_REACH_KNEE_M = 0.03
_KNEE_RAD = math.radians(4)
_LEAST_LEVERAGE = 0.25
"""Damps the swing of a clavicle that points at the wrist, where swinging gains nothing."""

_OVERHEAD_LIFT_RAD = math.radians(25)
_ACROSS_FORWARD_RAD = math.radians(45)
_REACHING_FORWARD_RAD, _REACHING = math.radians(45), 0.6
_DRAWN_BACK_RAD = math.radians(5)
"""Shoulders that err forward put the elbows into a wall or a ladder, and shorten a load's lever."""

_ONSET = 0.4
_SWING_PASSES = 2
_STRAINING = 0.8
"""A shoulder-to-wrist distance, in arm lengths, that drives the clavicle to its limit."""


class Clavicle(NamedTuple):
    forward_rad: float
    up_rad: float
    shoulder: Vec3


class Shoulder:
    """Points are in the chest's frame."""

    def __init__(self, body: Proportions, side: int) -> None:
        self._sign = SIDE_SIGNS[side]
        self._forward, self._up = HINGES[ARMS[side]][:2]
        self._root = on_side(body.clavicle_in_chest, self._sign)
        self._length_m = body.clavicle_m
        arm = Arm(body, side)
        self._arm_m = arm.straight_m
        self._nearest_m = arm.folded_m + _SPARE_FOLD_M
        self._furthest_m = self._arm_m - _SPARE_REACH_M
        self._rest = self._at(0.0, 0.0).shoulder
        self.predicted_rad = (0.0, 0.0)
        """Forward and up."""

        self.both_ahead = 0.0
        """How far both wrists are ahead of the chest, in arm lengths. It cannot turn to both."""

    def place(self, wrist: Vec3) -> Clavicle:
        clavicle = self._preferred(wrist)
        distance_m = math.dist(wrist, clavicle.shoulder)
        wanted_m = soft_clamp(distance_m, self._nearest_m, self._furthest_m, _REACH_KNEE_M)
        if wanted_m != distance_m:
            for _ in range(_SWING_PASSES):
                clavicle = self._swung(clavicle, wrist, wanted_m)
        return clavicle

    def shortfall(self, wrist: Vec3) -> tuple[float, Vec3]:
        """The wrist's distance past reach with the clavicle at its limit, and its direction."""
        utmost = self._swung(self._preferred(wrist), wrist, _STRAINING * self._arm_m)
        to_wrist = vec.sub(wrist, utmost.shoulder)
        return vec.norm(to_wrist) - self._furthest_m, vec.unit(to_wrist)

    def _preferred(self, wrist: Vec3) -> Clavicle:
        """Motion capture shows too little of the swing for a long reach, in any direction."""
        _, left, up = vec.limit(vec.scale(vec.sub(wrist, self._rest), 1.0 / self._arm_m), 1.0)
        forward_rad, up_rad = self.predicted_rad
        forward_rad -= _DRAWN_BACK_RAD
        forward_rad += _ACROSS_FORWARD_RAD * soft_positive(-self._sign * left - _ONSET, _ONSET)
        forward_rad += _REACHING_FORWARD_RAD * soft_positive(self.both_ahead - _REACHING, _ONSET)
        up_rad += _OVERHEAD_LIFT_RAD * soft_positive(up, _ONSET)
        return self._at(
            soft_clamp(forward_rad, self._forward.lower_rad, self._forward.upper_rad, _KNEE_RAD),
            soft_clamp(up_rad, self._up.lower_rad, self._up.upper_rad, _KNEE_RAD),
        )

    def _swung(self, clavicle: Clavicle, wrist: Vec3, wanted_m: float) -> Clavicle:
        """One gradient step of the clavicle toward the wanted distance from the wrist."""
        forward, up, shoulder = clavicle
        to_wrist = vec.sub(wrist, shoulder)
        ahead, left, above = vec.unit(to_wrist)
        out = self._sign * left
        sin_forward, cos_forward = math.sin(forward), math.cos(forward)
        by_forward = math.cos(up) * (ahead * cos_forward - out * sin_forward)
        by_up = above * math.cos(up) - math.sin(up) * (ahead * sin_forward + out * cos_forward)
        leverage = by_forward**2 + by_up**2
        swing = (
            (vec.norm(to_wrist) - wanted_m) / self._length_m / math.hypot(leverage, _LEAST_LEVERAGE)
        )
        swing = math.tanh(swing)
        return self._at(
            clamp(forward + swing * by_forward, self._forward.lower_rad, self._forward.upper_rad),
            clamp(up + swing * by_up, self._up.lower_rad, self._up.upper_rad),
        )

    def _at(self, forward_rad: float, up_rad: float) -> Clavicle:
        level_m = self._length_m * math.cos(up_rad)
        reach = (
            level_m * math.sin(forward_rad),
            level_m * math.cos(forward_rad) * self._sign,
            self._length_m * math.sin(up_rad),
        )
        return Clavicle(forward_rad, up_rad, vec.add(self._root, reach))
