"""Tells bending over from squatting: a head that goes out as it goes down leaves the hips."""

import math

from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.spatial.vec import Vec3

# Lengths are in parts of the body's height.
_DROP_TO_BEND = 0.08
"""At this drop, the head may be most of a torso's length, tanh(1), from the hips."""

_SHUFFLE, _WALK = 0.1, 0.3
"""Hips that the head has dragged this far are still planted, and not at all."""

_STANDING_BEND, _STOOPED_BEND = 0.3, 0.8
_REPLANT_S = 0.3


class PlantedHips:
    def __init__(self, torso: float) -> None:
        self._torso = torso
        self._last_head: Vec3 | None = None
        self._to_head = vec.ZERO
        self._dragged = 0.0

    def step(self, head: Vec3, drop: float, dt_s: float) -> Vec3:
        """The level step from the hips to the head. It fades when the person walks on, stooped."""
        bent = math.tanh(drop / _DROP_TO_BEND)
        to_head = vec.add(self._to_head, vec.sub(head, self._last_head or head))
        self._last_head = head
        self._to_head = vec.limit(to_head, bent * self._torso)
        dragged = min(_WALK, self._dragged + bent * math.dist(to_head, self._to_head))
        upright = smoothstep(_STANDING_BEND, 0.0, bent)
        self._dragged = dragged * math.exp(-dt_s * upright / _REPLANT_S)
        return vec.scale(
            self._to_head,
            smoothstep(_WALK, _SHUFFLE, self._dragged)
            * smoothstep(_STANDING_BEND, _STOOPED_BEND, bent),
        )
