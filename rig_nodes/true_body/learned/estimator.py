"""Runs the network on the tracked head and hands, and smooths what it predicts."""

import math
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import Proportions, on_side
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import soft_clamp, unwrapped
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.jump_filter import Hands
from rig_nodes.true_body.learned import outputs as out
from rig_nodes.true_body.learned.features import SIGNAL_COUNT, Array, FeatureHistory
from rig_nodes.true_body.learned.network import Network
from rig_nodes.true_body.smoothing import Smoothed
from rig_nodes.true_body.trunk import Trunk

_DELAY_S, _HIPS_DELAY_S = 0.12, 0.15
_MOST_HEAD_TURN_RAD, _KNEE_RAD = math.radians(80), math.radians(8)

_HANGING_WRIST: Vec3 = (0.02, 0.13, -0.39)
"""From the head's joint, in body heights."""

_FURTHEST_WRIST = 0.6


class Prediction(NamedTuple):
    trunk: Trunk
    clavicles_rad: tuple[tuple[float, float], tuple[float, float]]
    """Forward and up."""

    elbows_toward: tuple[Vec3, Vec3]
    """In the room. A direction that the network is unsure of is shorter than a unit."""


class Signals:
    """Collects the network's signals. A lost hand turns with the head, and an unseen one hangs."""

    def __init__(self, body: Proportions, height_m: float) -> None:
        self._per_m = 1.0 / height_m
        self._wrist_in_grip: Vec3 = body.hand_from_grip.inverse().position
        self._hands_in_heading = [
            Pose(on_side(_HANGING_WRIST, sign), body.hand_from_grip.rotation) for sign in SIDE_SIGNS
        ]

    def of(self, head_joint: Pose, heading_rad: float, hands: Hands, floor_z_m: float) -> Array:
        joint, rotation = head_joint
        values = [
            *list(vec.scale(vec.add_scaled(joint, vec.Z, -floor_z_m), self._per_m)),
            *list(quat.rotate(rotation, vec.X)),
            *list(quat.rotate(rotation, vec.Z)),
        ]
        heading = quat.about(vec.Z, heading_rad)
        for side, hand in enumerate(hands):
            if hand is None:
                place, grip = self._hands_in_heading[side]
                values += _of_hand(quat.rotate(heading, place), quat.multiply(heading, grip), side)
                continue
            wrist = vec.add(hand.position, quat.rotate(hand.rotation, self._wrist_in_grip))
            wrist = vec.limit(vec.scale(vec.sub(wrist, joint), self._per_m), _FURTHEST_WRIST)
            self._hands_in_heading[side] = Pose(
                quat.unrotate(heading, wrist), quat.relative(heading, hand.rotation)
            )
            values += _of_hand(wrist, hand.rotation, side)
        return np.array(values).reshape(SIGNAL_COUNT, 3, 1).transpose(1, 0, 2)


def _of_hand(wrist: Vec3, grip: Quat, side: int) -> list[float]:
    return [
        *list(wrist),
        *list(quat.rotate(grip, vec.X)),
        *list(quat.rotate(grip, (0.0, SIDE_SIGNS[side], 0.0))),
        *list(quat.rotate(grip, vec.Z)),
    ]


class LearnedEstimator:
    def __init__(self, body: Proportions, height_m: float, network: Network) -> None:
        self._network = network
        self._signals = Signals(body, height_m)
        self._arm = np.array([(body.upper_arm_m + body.forearm_m) / height_m])
        self._history: FeatureHistory | None = None
        self._gaze_rad = 0.0
        self._filters = [Smoothed(_DELAY_S) for _ in range(out.ELBOWS[0])]
        self._filters[out.HEADING] = Smoothed(_HIPS_DELAY_S)

    def step(self, head_joint: Pose, hands: Hands, floor_z_m: float, dt_s: float) -> Prediction:
        gaze_rad = quat.heading_rad(head_joint.rotation)
        signals = self._signals.of(head_joint, gaze_rad, hands, floor_z_m)
        if self._history is None:
            self._history, self._gaze_rad = FeatureHistory(signals, self._arm), gaze_rad
        self._gaze_rad = unwrapped(gaze_rad, self._gaze_rad)
        features = self._history.step(signals, math.cos(gaze_rad), math.sin(gaze_rad), dt_s)
        values = self._network.outputs(features)
        values[out.HEADING] += self._gaze_rad
        # The twist is filtered as the chest's heading, so that the hips follow the chest.
        values[out.TWIST] += values[out.HEADING]
        for index, smoothed in enumerate(self._filters):
            values[index] = smoothed.step(values[index], dt_s)
        values[out.TWIST] -= values[out.HEADING]

        # A head that turns faster than the filter follows takes the chest along.
        chest_rad = values[out.HEADING] + values[out.TWIST] - self._gaze_rad
        within_rad = soft_clamp(chest_rad, -_MOST_HEAD_TURN_RAD, _MOST_HEAD_TURN_RAD, _KNEE_RAD)
        values[out.HEADING] += within_rad - chest_rad
        heading = quat.about(vec.Z, gaze_rad)
        left, right = [(values[start], values[start + 1]) for start in out.CLAVICLES]
        elbows = [(values[start], values[start + 1], values[start + 2]) for start in out.ELBOWS]
        return Prediction(
            Trunk(*values[: out.CLAVICLES[0]]),
            (left, right),
            (quat.rotate(heading, elbows[0]), quat.rotate(heading, elbows[1])),
        )
