"""Opens a hand whose hold would otherwise keep the body from the player."""

import math

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.anatomy.self_pairs import THIGHS_AND_SHANKS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import lifts_heavy_load
from rig_nodes.signals.stance import Stance
from rig_nodes.signals.tracking import GRIP_OPENS, Controls
from rig_nodes.spatial.vec import ZERO

_HELD_DOWN_M, _CARRIED_M, _BENT_M = 0.45, 0.15, 0.12
_PARTED, _PARTED_S = 0.3, 0.5
"""The distance is a fraction of the body's height."""

_PUSHED_STICK, _SUNK_M = 0.2, 0.4


class LettingGo:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._mass_kg = skeleton, skeleton.measurements.mass_kg
        self._parted_m, self._free_room = _PARTED * skeleton.measurements.height_m, ZERO
        self._parted_s, self._opened = [0.0, 0.0], [False, False]

    def controls(
        self, target: BodyTarget, stance: Stance, state: BodyState | None
    ) -> tuple[Controls, Controls]:
        """A hand that has let go stays open until the player opens theirs."""
        if state is not None and state.warp == stance.warp:
            self._drop_heavy_load(target, stance, state)
            self._leave_distant_holds(target, stance, state)
            self._release_own_leg(target, stance, state)
        if not any(self._opened):
            return target.controls
        pairs = list(zip(self._opened, target.controls, strict=True))
        self._opened = [opened and each.grip > GRIP_OPENS for opened, each in pairs]
        left, right = (each._replace(grip=0.0) if opened else each for opened, each in pairs)
        return left, right

    def _drop_heavy_load(self, target: BodyTarget, stance: Stance, state: BodyState) -> None:
        """The view follows a head that is held down, and so the hips would walk after the load."""
        lifting = [lifts_heavy_load(hand, self._mass_kg) for hand in state.hands]
        if not any(lifting) or self._head_error_m(target, stance, state) < _HELD_DOWN_M:
            self._free_room = stance.room.position
        elif math.dist(self._free_room, stance.room.position) > _CARRIED_M:
            self._opened = lifting

    def _leave_distant_holds(self, target: BodyTarget, stance: Stance, state: BodyState) -> None:
        """A standing body that cannot bring the real hand back to a fixed hold is tangled."""
        for side, hand in enumerate(state.hands):
            is_parted = False
            if hand.tethered and state.grounded:
                fist = self._skeleton.grip(state.segments, side).position
                real = stance.room.apply(target.hands[side].position)
                is_parted = math.dist(fist, real) > self._parted_m
                is_parted = is_parted or _walks_onto_hold(target, stance, state)
            self._parted_s[side] = self._parted_s[side] + TICK_S if is_parted else 0.0
            self._opened[side] |= self._parted_s[side] > _PARTED_S

    def _release_own_leg(self, target: BodyTarget, stance: Stance, state: BodyState) -> None:
        """It keeps the back bent, and the hips would run after a head that they cannot reach."""
        for side, hand in enumerate(state.hands):
            if hand.own_segment in THIGHS_AND_SHANKS:
                self._opened[side] |= self._head_error_m(target, stance, state) > _BENT_M

    def _head_error_m(self, target: BodyTarget, stance: Stance, state: BodyState) -> float:
        eyes = self._skeleton.eyes(state.segments).position
        return math.dist(eyes, stance.room.apply(target.head.position))


def _walks_onto_hold(target: BodyTarget, stance: Stance, state: BodyState) -> bool:
    """Whether the hips are over a ledge that the hand keeps the legs from rising onto."""
    floor_z_m = stance.room.apply((0.0, 0.0, target.floor_z_m))[2]
    hips_z_m, left = state.segments[PELVIS].position[2], target.controls[0]
    is_sunk = floor_z_m + _SUNK_M < stance.support.ground_point[2] < hips_z_m
    return is_sunk and math.hypot(left.stick_x, left.stick_y) > _PUSHED_STICK
