"""A flinch: the joints between a blow and the pelvis give way to it, and come back.

It changes the pose that the muscles aim for, so the body still moves by their torques alone.
"""

import math
from dataclasses import replace

import numpy as np

from rig_nodes.anatomy.hinge_axes import hinge_axes
from rig_nodes.anatomy.joints import HINGES, UPPER_BODY
from rig_nodes.anatomy.segments import (
    ABDOMEN,
    ARM_SEGMENTS,
    CHEST,
    HANDS,
    HEAD,
    NECK,
    PELVIS,
    SEGMENT_INDEX,
)
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.npc.blow import Blow
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import Floats, MuscleCommand
from rig_nodes.spatial import quat, vec

_GIVE_RAD_S = 24.0
"""A joint's peak angle is this times the blow's angular impulse about it, over its torque cap."""

_FADE_PER_SEGMENT, _MAX_RAD, _PEAK_AFTER_S = 0.6, math.radians(30), 0.13
_OVER_RAD = 1e-4
_SLUMP_DEG = {"waist_bend": 8.0, "spine_bend": 14.0, "neck_bend": 12.0, "head_nod": 10.0}
"""The posture of a rig that has no stamina left."""

_UPPER_HINGES = HINGES[UPPER_BODY]
_LOWER_RAD = np.array([hinge.lower_rad for hinge in _UPPER_HINGES])
_UPPER_RAD = np.array([hinge.upper_rad for hinge in _UPPER_HINGES])
_SLUMP_RAD = np.radians([_SLUMP_DEG.get(hinge.name, 0.0) for hinge in _UPPER_HINGES])


class Flinch:
    """Each hinge's offset is a critically damped spring, to which a blow gives a velocity."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._offsets_rad = np.zeros(len(_UPPER_HINGES))
        self._rates_rad_s = np.zeros(len(_UPPER_HINGES))
        self.is_moving = False

    def take(self, blow: Blow, state: BodyState) -> None:
        segment, point, impulse_n_s, _ = blow
        if segment in (PELVIS, ABDOMEN):
            # The body folds round a blow to its middle.
            segment, point = CHEST, state.segments[NECK].position
            impulse_n_s = vec.scale(impulse_n_s, -1.0)
        share = 1.0
        while parent := self._skeleton.segments[segment].parent:
            moment = vec.cross(vec.sub(point, state.segments[segment].position), impulse_n_s)
            above = state.segments[SEGMENT_INDEX[parent]].rotation
            for index, axis in hinge_axes(segment, above, state.angles_rad):
                if index >= UPPER_BODY.stop:
                    continue
                cap_nm = self._skeleton.cap_scale * HINGES[index].positive_cap_nm
                peak_rad = share * _GIVE_RAD_S * vec.dot(axis, moment) / cap_nm
                self._rates_rad_s[index] += peak_rad * math.e / _PEAK_AFTER_S
            segment, share = SEGMENT_INDEX[parent], share * _FADE_PER_SEGMENT
        fastest_rad_s = _MAX_RAD * math.e / _PEAK_AFTER_S
        self._rates_rad_s *= fastest_rad_s / max(np.abs(self._rates_rad_s).max(), fastest_rad_s)
        self.is_moving = True

    def step(self, slump: float) -> None:
        """`slump`, from 0 to 1, is how far the posture sags."""
        if not (self.is_moving or slump):
            return
        error_rad = self._offsets_rad - slump * _SLUMP_RAD
        self._rates_rad_s -= (
            (error_rad / _PEAK_AFTER_S + 2.0 * self._rates_rad_s) * TICK_S / _PEAK_AFTER_S
        )
        self._offsets_rad += self._rates_rad_s * TICK_S
        self.is_moving = bool(np.abs([self._offsets_rad, self._rates_rad_s]).max() > _OVER_RAD)

    def on_target(self, target: BodyTarget) -> BodyTarget:
        """The head and the hands go along with the joints that carry them."""
        if not self.is_moving:
            return target
        angles_rad = tuple(self._offset(np.array(target.angles_rad)).tolist())
        before = self._skeleton.segment_poses(target.pelvis, target.angles_rad)
        after = self._skeleton.segment_poses(target.pelvis, angles_rad)
        motions = [new.compose(old.inverse()) for old, new in zip(before, after, strict=True)]
        left, right = (motions[each].compose(target.hands[i]) for i, each in enumerate(HANDS))
        left_elbow, right_elbow = (
            quat.rotate(motions[upper_arm].rotation, toward)
            for (_, upper_arm, _, _), toward in zip(ARM_SEGMENTS, target.elbows_toward, strict=True)
        )
        return replace(
            target,
            angles_rad=angles_rad,
            chest=motions[CHEST].compose(target.chest),
            head=motions[HEAD].compose(target.head),
            hands=(left, right),
            elbows_toward=(left_elbow, right_elbow),
        )

    def on_command(self, command: MuscleCommand) -> MuscleCommand:
        """For a rig that follows joint angles, and no target."""
        if not self.is_moving:
            return command
        angles_rad = command.angles_rad.copy()
        angles_rad[UPPER_BODY] = self._offset(angles_rad[UPPER_BODY])
        return replace(command, angles_rad=angles_rad)

    def _offset(self, angles_rad: Floats) -> Floats:
        return np.clip(angles_rad + self._offsets_rad, _LOWER_RAD, _UPPER_RAD)
