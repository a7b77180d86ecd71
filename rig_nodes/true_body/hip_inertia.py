"""Keeps the hips from following the head where a person's stay behind."""

import math

from rig_nodes.anatomy.proportions import HEAD, HIP
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp, smoothstep, soft_positive
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.jump_filter import Hands
from rig_nodes.true_body.planted_hips import PlantedHips
from rig_nodes.true_body.smoothing import Smoothed
from rig_nodes.true_body.trunk import Trunk

_TORSO = HEAD - HIP
_LEAST_LEAN_RAD, _KNEE_RAD = math.radians(-5), math.radians(8)
_STEEPEST_PLANTED_SINE = 0.95
_PLANTED_DELAY_S, _SWAY_DELAY_S = 0.05, 0.14
_SLACK_RAD, _HAND_TRAVEL_M = math.radians(4), 0.03
"""The hips ignore a turn this small, until the hands have moved about this far."""

_TRAVEL_DELAY_S, _LOST_HAND_M_S = 0.5, 0.3
_ONSET_RAD = math.radians(10)
_LEANING_PER_S, _WALKING_PER_S, _PACE_DELAY_S = 0.25, 0.4, 0.8


class HipInertia:
    def __init__(self, height_m: float) -> None:
        self._per_m = 1.0 / height_m
        self._planted = PlantedHips(_TORSO)
        self._extra_lean = Smoothed(_PLANTED_DELAY_S)
        self._last_hands: Hands = (None, None)
        self._travel = Smoothed(_TRAVEL_DELAY_S)
        self._travel_m = self._counted_m = 0.0
        self._heading_rad: float | None = None
        self._trail = (Smoothed(_PACE_DELAY_S), Smoothed(_PACE_DELAY_S))
        self._along_x = Smoothed(_SWAY_DELAY_S)
        self._along_y = Smoothed(_SWAY_DELAY_S)

    def step(
        self, trunk: Trunk, eyes_m: Vec3, joint_m: Vec3, hands: Hands, floor_z_m: float, dt_s: float
    ) -> Trunk:
        ahead = (math.cos(trunk.heading_rad), math.sin(trunk.heading_rad), 0.0)
        eyes = vec.scale(vec.add_scaled(eyes_m, vec.Z, -floor_z_m), self._per_m)
        past_hips = max(0.0, vec.dot(self._planted.step(eyes), ahead))
        planted_rad = math.asin(_STEEPEST_PLANTED_SINE * past_hips / _TORSO)
        extra_rad = soft_positive(_LEAST_LEAN_RAD + planted_rad - trunk.lean_rad, _KNEE_RAD)
        # A head that drops as a walk begins is not bending over.
        walking = smoothstep(_LEANING_PER_S, _WALKING_PER_S, self._pace_per_s(eyes, dt_s))
        extra_rad *= (1.0 - walking) * min(planted_rad / _ONSET_RAD, 1.0)
        extra_rad = self._extra_lean.step(extra_rad, dt_s)
        self._along_x.step(joint_m[0] * self._per_m, dt_s)
        self._along_y.step(joint_m[1] * self._per_m, dt_s)
        sway = (self._along_x.acceleration_lag, self._along_y.acceleration_lag, 0.0)
        slack_rad = self._slack_rad(trunk.heading_rad, hands, dt_s)
        return trunk._replace(
            heading_rad=trunk.heading_rad + slack_rad,
            twist_rad=trunk.twist_rad - slack_rad,
            lean_rad=trunk.lean_rad + extra_rad + vec.dot(sway, ahead) / _TORSO,
            side_lean_rad=trunk.side_lean_rad + vec.cross(sway, ahead)[2] / _TORSO,
        )

    def _slack_rad(self, heading_rad: float, hands: Hands, dt_s: float) -> float:
        """How far the hips stay from their predicted heading. Looking round leaves them alone."""
        for last, hand in zip(self._last_hands, hands, strict=True):
            lost_m = _LOST_HAND_M_S * dt_s
            self._travel_m += math.dist(last.position, hand.position) if last and hand else lost_m
        # The travel is filtered, so that it goes on while the prediction settles after a turn.
        before_m, self._counted_m = self._counted_m, self._travel.step(self._travel_m, dt_s)
        held_rad = heading_rad if self._heading_rad is None else self._heading_rad
        slack_rad = clamp(held_rad - heading_rad, -_SLACK_RAD, _SLACK_RAD)
        slack_rad *= math.exp((before_m - self._counted_m) / _HAND_TRAVEL_M)
        self._last_hands, self._heading_rad = hands, heading_rad + slack_rad
        return slack_rad

    def _pace_per_s(self, eyes: Vec3, dt_s: float) -> float:
        along_x, along_y = self._trail
        x, y, _ = eyes
        return math.hypot(x - along_x.step(x, dt_s), y - along_y.step(y, dt_s)) / _PACE_DELAY_S
