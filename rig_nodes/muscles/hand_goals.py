"""Where to aim hands that hold something. Poses are in the room frame.

Two hands on one body cannot be nearer or further apart than their holds. Aimed at the person's
hands as they are, the arms would spend their strength on each other.
"""

from collections.abc import Sequence

from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import SLIDE_M_S, HandState
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp

Pair = tuple[Pose, Pose]

_ONE_SPOT_M = 0.05
"""Hands this close steer the body by their rotation, and hands far apart by their line."""

_FASTEST_CHANGE_M_S, _FASTEST_CHANGE_RAD_S = 2.5, 10.0


class HandGoals:
    def __init__(self) -> None:
        self._offsets = [vec.ZERO, vec.ZERO]
        self._turns = [vec.ZERO, vec.ZERO]

    def step(self, tracked: Pair, hands: Sequence[HandState], room: Pose, hanging: bool) -> Pair:
        """`room` is that of the hands' own tick. With nothing to change, this returns `tracked`."""
        left, right = hands
        wanted = tracked
        if left.holding != NO_BODY and right.holding != NO_BODY:
            holds = _after_sliding(tracked, hands, room)
            immovable = left.held_mass_kg == right.held_mass_kg == 0.0
            if immovable or (hanging and left.tethered and right.tethered):
                wanted = _carried(tracked, holds, quat.IDENTITY, hands)
            elif left.holding == right.holding:
                wanted = _carried(tracked, holds, _best_turn(tracked, holds, hands), hands)
        if wanted is tracked and self._offsets == self._turns == [vec.ZERO, vec.ZERO]:
            return tracked
        first, second = (self._eased(side, tracked[side], wanted[side]) for side in range(2))
        return first, second

    def _eased(self, side: int, tracked: Pose, wanted: Pose) -> Pose:
        offset = vec.sub(wanted.position, tracked.position)
        turn = (
            vec.ZERO if wanted is tracked else quat.turn_between(tracked.rotation, wanted.rotation)
        )
        self._offsets[side] = vec.toward(self._offsets[side], offset, _FASTEST_CHANGE_M_S * TICK_S)
        self._turns[side] = vec.toward(self._turns[side], turn, _FASTEST_CHANGE_RAD_S * TICK_S)
        return Pose(
            vec.add(tracked.position, self._offsets[side]),
            quat.multiply(quat.from_rotation_vector(self._turns[side]), tracked.rotation),
        )


def _after_sliding(tracked: Pair, hands: Sequence[HandState], room: Pose) -> Pair:
    """The holds as they will be on this tick."""
    holds = [room.relative(hand.hold) for hand in hands]
    leads = [vec.sub(t.position, hold.position) for t, hold in zip(tracked, holds, strict=True)]
    sliding = [side for side, hand in enumerate(hands) if hand.sliding_along != vec.ZERO]
    for side in sliding:
        axis = quat.unrotate(room.rotation, hands[side].sliding_along)
        by_m = vec.dot(vec.sub(leads[side], leads[1 - side]), axis) / len(sliding)
        by_m = clamp(by_m, -SLIDE_M_S * TICK_S, SLIDE_M_S * TICK_S)
        holds[side] = holds[side].moved(vec.scale(axis, by_m))
    return holds[0], holds[1]


def _best_turn(tracked: Pair, holds: Pair, hands: Sequence[HandState]) -> quat.Quat:
    """From how the body lies to how the person's hands would have it."""
    turns = [
        quat.multiply(wanted.rotation, quat.inverse(hold.rotation))
        for wanted, hold, hand in zip(tracked, holds, hands, strict=True)
        if hand.firm
    ] or [quat.IDENTITY]
    turn = quat.slerp(turns[0], turns[-1], 0.5)
    line = quat.rotate(turn, vec.sub(holds[1].position, holds[0].position))
    wanted_line = vec.sub(tracked[1].position, tracked[0].position)
    spread_m2 = vec.norm(line) * vec.norm(wanted_line)
    steering = quat.shortest_arc(vec.unit(line), vec.unit(wanted_line))
    part = spread_m2**2 / (spread_m2**2 + _ONE_SPOT_M**4)
    return quat.multiply(quat.slerp(quat.IDENTITY, steering, part), turn)


def _carried(tracked: Pair, holds: Pair, turn: quat.Quat, hands: Sequence[HandState]) -> Pair:
    """The holds, turned as one and centred on the person's hands."""
    middle = vec.lerp(tracked[0].position, tracked[1].position, 0.5)
    half = quat.rotate(turn, vec.scale(vec.sub(holds[1].position, holds[0].position), 0.5))
    left, right = (
        Pose(
            vec.add_scaled(middle, half, sign),
            quat.multiply(turn, hold.rotation) if hand.firm else wanted.rotation,
        )
        for sign, hold, hand, wanted in zip((-1.0, 1.0), holds, hands, tracked, strict=True)
    )
    return left, right
