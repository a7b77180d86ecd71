"""Lets go of a load that the back cannot straighten under.

The view follows a head that is held down, and the hips follow the view. Holding on would walk
the player after the load.
"""

import math

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.stance import Stance
from rig_nodes.signals.tracking import Controls
from rig_nodes.spatial.vec import ZERO

_HEAVY_LOAD = 0.1
"""As a fraction of the body's mass."""

_HELD_DOWN_M, _CARRIED_M = 0.45, 0.15
_OPEN_GRIP = 0.25


class Overload:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._heavy_kg = skeleton, _HEAVY_LOAD * skeleton.measurements.mass_kg
        self._free_room = ZERO
        self._opened = [False, False]

    def controls(
        self, target: BodyTarget, stance: Stance, state: BodyState | None
    ) -> tuple[Controls, Controls]:
        """A hand that has let go stays open until the player opens theirs."""
        lifting = [
            hand.held_mass_kg > self._heavy_kg and not hand.tethered
            for hand in (state.hands if state else ())
        ]
        if not (state and any(lifting) and self._is_held_down(target, stance, state)):
            self._free_room = stance.room.position
        elif math.dist(self._free_room, stance.room.position) > _CARRIED_M:
            self._opened = lifting
        if not any(self._opened):
            return target.controls
        pairs = list(zip(self._opened, target.controls, strict=True))
        self._opened = [opened and each.grip > _OPEN_GRIP for opened, each in pairs]
        left, right = (each._replace(grip=0.0) if opened else each for opened, each in pairs)
        return left, right

    def _is_held_down(self, target: BodyTarget, stance: Stance, state: BodyState) -> bool:
        eyes, view = self._skeleton.eyes(state.segments), stance.room.apply(target.head.position)
        return state.warp == stance.warp and math.dist(eyes.position, view) > _HELD_DOWN_M
