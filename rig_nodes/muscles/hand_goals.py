"""Targets for hands that hold something, in the room frame.

Two hands on one body are a fixed distance apart. With the tracked hands as targets, the arms would
spend their strength working against each other.
"""

import math
from collections.abc import Sequence

from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import APART_M, ONE_SPOT_M, SLIDE_M_S, HandState
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

Pair = tuple[Pose, Pose]

_FASTEST_CHANGE_M_S = 2.5


class HandGoals:
    def __init__(self) -> None:
        self._spread = vec.ZERO
        """Added to the right hand, and taken from the left."""

    def step(self, tracked: Pair, hands: Sequence[HandState], room: Pose, hanging: bool) -> Pair:
        """`room` is that of the hands' own tick. With nothing to change, this returns `tracked`."""
        left, right = hands
        line = tracked_line = _line(tracked)
        if left.holding != NO_BODY and right.holding != NO_BODY:
            holds = _after_sliding(tracked, hands, room)
            immovable = left.held_mass_kg == right.held_mass_kg == 0.0
            if immovable:
                line = _line(holds)
            elif left.holding == right.holding or (hanging and left.tethered and right.tethered):
                line = _steered(tracked, holds, hands)
        wanted = vec.scale(vec.sub(line, tracked_line), 0.5)
        self._spread = vec.toward(self._spread, wanted, _FASTEST_CHANGE_M_S * TICK_S)
        if self._spread == vec.ZERO:
            return tracked
        return tracked[0].moved(vec.scale(self._spread, -1.0)), tracked[1].moved(self._spread)


def _line(hands: Pair) -> Vec3:
    return vec.sub(hands[1].position, hands[0].position)


def _after_sliding(tracked: Pair, hands: Sequence[HandState], room: Pose) -> Pair:
    """The holds as they will be on this tick."""
    holds = [room.relative(hand.hold) for hand in hands]
    offsets = [vec.sub(t.position, hold.position) for t, hold in zip(tracked, holds, strict=True)]
    sliding = [side for side, hand in enumerate(hands) if hand.sliding_along != vec.ZERO]
    for side in sliding:
        axis = quat.unrotate(room.rotation, hands[side].sliding_along)
        by_m = vec.dot(vec.sub(offsets[side], offsets[1 - side]), axis) / len(sliding)
        by_m = clamp(by_m, -SLIDE_M_S * TICK_S, SLIDE_M_S * TICK_S)
        holds[side] = holds[side].moved(vec.scale(axis, by_m))
    return holds[0], holds[1]


def _steered(tracked: Pair, holds: Pair, hands: Sequence[HandState]) -> Vec3:
    """The line between the holds, rotated to follow the tracked hands."""
    line, wanted_line = _line(holds), _line(tracked)
    for wanted, hold, hand in zip(tracked, holds, hands, strict=True):
        if hand.firm:
            line = quat.rotate(wanted.rotation, quat.unrotate(hold.rotation, line))
    spread_m2 = vec.norm(line) * vec.norm(wanted_line)
    steering = quat.shortest_arc(vec.unit(line), vec.unit(wanted_line))
    part = smoothstep(ONE_SPOT_M, APART_M, math.sqrt(spread_m2))
    return quat.rotate(quat.slerp(quat.IDENTITY, steering, part), line)
