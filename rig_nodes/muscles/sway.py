"""The chest that an arm on something fixed is aimed from.

Such an arm moves the body and not the hand. It is aimed from where the chest ought to be, tipped
about the eyes as the real one is: the trunk then swings under the hands, and the head stays put.
"""

from collections.abc import Sequence

from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.hand_state import HandState
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about

_FOLLOW_PER_TICK = 0.07

# Between two hands that are this far apart, the arms themselves bring the trunk back to level.
_WIDE_M, _LEVELLING_PART = 0.3, 0.25


class Sway:
    def __init__(self) -> None:
        self._tip_in_room = vec.ZERO

    def chest(self, target: BodyTarget, chest_error: Pose, hands: Sequence[HandState]) -> Pose:
        """`chest_error` is the real chest in the frame of the one that was aimed for."""
        error = quat.to_rotation_vector(chest_error.rotation)
        tip = vec.level(quat.rotate(target.chest.rotation, error))
        if all(hand.tethered for hand in hands):
            across = vec.level(vec.sub(target.hands[0].position, target.hands[1].position))
            sideways = vec.reject(tip, vec.unit(across))
            part = _LEVELLING_PART * min(vec.norm(across) / _WIDE_M, 1.0)
            tip = vec.add_scaled(tip, sideways, -part)
        self._tip_in_room = vec.lerp(self._tip_in_room, tip, _FOLLOW_PER_TICK)
        rotation = quat.from_rotation_vector(self._tip_in_room)
        return turn_about(target.head.position, rotation).compose(target.chest)

    def rest(self) -> None:
        self._tip_in_room = vec.ZERO
