"""Keeps the arms' targets out of the rest of the body, so that the muscles never fight it.

An elbow swivels out of the way first, which leaves its hand where it is tracked. What is left moves
the hand, so that it rests on the surface. A pair that is aimed too deep for that stops being solid.
"""

from collections.abc import Sequence

import numpy as np

from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.segments import ARM_SEGMENTS, HANDS
from rig_nodes.anatomy.self_pairs import ALL_SELF_PAIRS, SELF_PAIRS
from rig_nodes.anatomy.self_proximity import Approach, SelfProximity
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

_NEAR_M, _CLEAR_M = 0.025, 0.003
_GRAZING_M = 0.004
"""An arm that cannot move aside passes through anything that it overlaps by more."""

_SWIVEL_M_PER_RAD = 0.01
"""A radian of swivel counts for as little as this much of the hand's error."""

_USELESS_M, _USEFUL_M = 0.015, 0.05
"""What a radian of swivel gains. For less, the elbow would only swing to its limit."""

_MOST_SWIVEL_RAD, _SWIVEL_RAD_S, _SWIVEL_BACK_RAD_S = 0.9, 5.0, 1.5
_RETURN_PER_TICK = 0.25
_NO_OFFSET_M, _NO_SWIVEL_RAD = 1e-4, 1e-3

_MOST_M_PER_RAD = 0.8
"""In body heights: about the most that a gap closes if no hinge turns by more than a radian."""

_FISTS = 1 << [(pair.segment, pair.other) for pair in SELF_PAIRS].index((HANDS[0], HANDS[1]))
_BELOW_ELBOWS = {segment: side for side, arm in enumerate(ARM_SEGMENTS) for segment in arm[2:]}
_LOWER_ARM_PAIRS = sum(1 << i for i, pair in enumerate(SELF_PAIRS) if pair.other in _BELOW_ELBOWS)


class ArmClearance:
    """One arm's departure from its goal. Vectors are in the room frame."""

    def __init__(self, side: int) -> None:
        self._side = side
        self.offset = self._offset_change = vec.ZERO
        """Of the hand."""

        self.swivel_rad = self._swivel_change_rad = 0.0
        """Of the elbow, about the line from the shoulder to the wrist."""

        self._along = self._elbow = self._forearm = self._elbow_m_per_rad = vec.ZERO
        self._is_movable = 0.0

    def begin(self, poses: Sequence[Pose], is_movable: bool) -> None:
        """Plans a step back toward the goal, which `push` then corrects."""
        shoulder, elbow, wrist = [poses[each].position for each in ARM_SEGMENTS[self._side][1:]]
        self._elbow, self._forearm = elbow, vec.sub(wrist, elbow)
        self._along = vec.unit(vec.sub(wrist, shoulder))
        self._elbow_m_per_rad = vec.cross(self._along, vec.sub(elbow, shoulder))
        self._is_movable = 1.0 if is_movable else 0.0
        back_rad = _SWIVEL_BACK_RAD_S * TICK_S
        self._swivel_change_rad = clamp(-_RETURN_PER_TICK * self.swivel_rad, -back_rad, back_rad)
        self._offset_change = vec.scale(self.offset, -_RETURN_PER_TICK)

    def given_m(self, point: Vec3, normal: Vec3) -> float:
        """How far the hand's offset has moved a point along a normal."""
        return self._handward(point) * vec.dot(self.offset, normal)

    def planned_m(self, point: Vec3, normal: Vec3) -> float:
        """How far the planned step would move it."""
        by_hand_m = self._handward(point) * vec.dot(self._offset_change, normal)
        return by_hand_m + self._lever_m(point, normal) * self._swivel_change_rad

    def push(self, point: Vec3, normal: Vec3, distance_m: float, moves_hand: bool) -> None:
        """Plans the least change that moves a point that much further."""
        handward, lever_m = self._handward(point), self._lever_m(point, normal)
        ease = lever_m * smoothstep(_USELESS_M, _USEFUL_M, abs(lever_m)) / _SWIVEL_M_PER_RAD**2
        part = self._is_movable * distance_m / (ease * lever_m + 1.0)
        most_rad = _SWIVEL_RAD_S * TICK_S
        self._swivel_change_rad = clamp(self._swivel_change_rad + part * ease, -most_rad, most_rad)
        if moves_hand:
            self._offset_change = vec.add_scaled(self._offset_change, normal, part * handward)

    def finish(self) -> None:
        swivel_rad = self.swivel_rad + self._swivel_change_rad
        self.swivel_rad = clamp(swivel_rad, -_MOST_SWIVEL_RAD, _MOST_SWIVEL_RAD)
        self.offset = vec.add(self.offset, self._offset_change)
        if vec.norm(self.offset) < _NO_OFFSET_M:
            self.offset = vec.ZERO
        if abs(self.swivel_rad) < _NO_SWIVEL_RAD:
            self.swivel_rad = 0.0

    def swivelled(self, elbow_toward: Vec3) -> Vec3:
        return quat.rotate(quat.about(self._along, self.swivel_rad), elbow_toward)

    def is_at_rest(self) -> bool:
        return self.swivel_rad == 0.0 and vec.norm(self.offset) == 0.0

    def _handward(self, point: Vec3) -> float:
        """0 at the elbow, and 1 from the wrist on."""
        along_m2 = vec.dot(vec.sub(point, self._elbow), self._forearm)
        return clamp(along_m2 / vec.dot(self._forearm, self._forearm), 0.0, 1.0)

    def _lever_m(self, point: Vec3, normal: Vec3) -> float:
        return (1.0 - self._handward(point)) * vec.dot(self._elbow_m_per_rad, normal)


class SelfClearance:
    """It looks at each tick's joint targets, and corrects the next tick's."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._height_m = skeleton, skeleton.measurements.height_m
        self._proximity = SelfProximity(skeleton.segments)
        self.arms = (ArmClearance(0), ArmClearance(1))
        self.solid_pairs = ALL_SELF_PAIRS
        self._checked_rad, self._slack_rad = np.zeros(len(HINGES)), 0.0

    def step(self, pelvis: Pose, angles_rad: Floats, movable: Sequence[bool]) -> None:
        """`pelvis` is in the room frame. An arm that is not `movable` keeps to its goal."""
        if self._slack_rad > 0.0 and np.abs(angles_rad - self._checked_rad).max() < self._slack_rad:
            return
        poses = self._skeleton.segment_poses(pelvis, angles_rad.tolist())
        near = self._proximity.near_pairs(poses, _NEAR_M)
        left, right = self.arms
        was_solid, self.solid_pairs = self.solid_pairs, ALL_SELF_PAIRS
        if not near and left.is_at_rest() and right.is_at_rest():
            slack_m = self._proximity.least_gap_m - _CLEAR_M
            self._checked_rad, self._slack_rad = (
                angles_rad,
                slack_m / _MOST_M_PER_RAD / self._height_m,
            )
            return
        self._slack_rad = 0.0
        left.begin(poses, movable[0])
        right.begin(poses, movable[1])
        for index, approach in near.items():
            self._keep_apart(index, approach, was_solid, movable)
        if not self.solid_pairs & _FISTS:  # Fists that are in each other would snag on the wrists.
            self.solid_pairs &= ~_LOWER_ARM_PAIRS
        left.finish()
        right.finish()

    def _keep_apart(
        self, index: int, approach: Approach, was_solid: int, movable: Sequence[bool]
    ) -> None:
        side, _, other, deepest = SELF_PAIRS[index]
        gap_m, point, normal = approach
        arms = [(self.arms[side], normal)]
        if other in _BELOW_ELBOWS:
            arms.append((self.arms[1 - side], vec.scale(normal, -1.0)))
        is_solid = movable[side] and (len(arms) == 1 or (movable[1 - side] and was_solid & _FISTS))
        depth_m, short_m = -gap_m, _CLEAR_M - gap_m
        for arm, away in arms:
            depth_m += arm.given_m(point, away)
            short_m -= arm.planned_m(point, away)
        if was_solid >> index & 1:
            is_solid = depth_m < (deepest * self._height_m if is_solid else _GRAZING_M)
        else:
            is_solid = gap_m > 0.0 and depth_m < 0.0
        if not is_solid:
            self.solid_pairs &= ~(1 << index)
        for arm, away in arms if short_m > 0.0 else ():
            arm.push(point, away, short_m / len(arms), is_solid)
