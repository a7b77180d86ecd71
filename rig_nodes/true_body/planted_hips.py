"""Distinguishes bending from squatting: the hips stay put if the head moves out as it drops."""

import math

from rig_nodes.anatomy.measurements import EYE_HEIGHT_PER_HEIGHT
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import soft_positive
from rig_nodes.spatial.vec import Vec3

# Lengths are in fractions of the body's height.
_DROP_TO_BEND = 0.1
"""At this drop, the head may be most of a torso's length, tanh(1), from the hips."""

_BOB = 0.005
_STEP = 0.12
"""Once the head has dragged the hips this far, the earlier drop is mostly forgotten."""


class PlantedHips:
    def __init__(self, torso: float) -> None:
        self._torso = torso
        self._last_eyes: Vec3 | None = None
        self._to_eyes = vec.ZERO
        self._drop = 0.0

    def step(self, eyes: Vec3) -> Vec3:
        """The eyes' horizontal travel since the hips were planted.

        `eyes` is measured from the floor, so landing from a jump does not count as bending.
        """
        moved = vec.sub(eyes, self._last_eyes or eyes)
        self._last_eyes = eyes
        self._drop = max(0.0, min(self._drop - moved[2], EYE_HEIGHT_PER_HEIGHT + _BOB - eyes[2]))
        most_offset = self._torso * math.tanh(
            soft_positive(self._drop - _BOB, _BOB) / _DROP_TO_BEND
        )
        to_eyes = vec.add(self._to_eyes, vec.level(moved))
        self._to_eyes = vec.limit(to_eyes, most_offset)
        dragged = min(math.dist(to_eyes, self._to_eyes), vec.norm(vec.level(moved)))
        self._drop *= math.exp(-dragged / _STEP)
        return self._to_eyes
