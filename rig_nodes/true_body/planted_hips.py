"""Tells bending over from squatting: a head that goes out as it goes down leaves the hips."""

import math

from rig_nodes.anatomy.measurements import EYE_HEIGHT_PER_HEIGHT
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.smoothing import soft_positive

# Lengths are in parts of the body's height.
_DROP_TO_BEND = 0.1
"""At this drop, the head may be most of a torso's length, tanh(1), from the hips."""

_BOB = 0.005
_STEP = 0.12
"""Hips that the head has dragged this far are mostly planted anew, at the head's new height."""


class PlantedHips:
    def __init__(self, torso: float) -> None:
        self._torso = torso
        self._last_eyes: Vec3 | None = None
        self._to_eyes = vec.ZERO
        self._drop = 0.0

    def step(self, eyes: Vec3) -> Vec3:
        """How far the eyes have gone out, level, since the hips were planted.

        Their height is above the floor, so that coming down from a jump is no bend.
        """
        moved = vec.sub(eyes, self._last_eyes or eyes)
        self._last_eyes = eyes
        self._drop = max(0.0, min(self._drop - moved[2], EYE_HEIGHT_PER_HEIGHT + _BOB - eyes[2]))
        leash = self._torso * math.tanh(soft_positive(self._drop - _BOB, _BOB) / _DROP_TO_BEND)
        to_eyes = vec.add(self._to_eyes, vec.level(moved))
        self._to_eyes = vec.limit(to_eyes, leash)
        dragged = min(math.dist(to_eyes, self._to_eyes), vec.norm(vec.level(moved)))
        self._drop *= math.exp(-dragged / _STEP)
        return self._to_eyes
