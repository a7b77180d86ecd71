"""Lets the hands' targets yield sideways to a heavy thing that travels over the ground."""

from collections.abc import Sequence

from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import HandState
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

_STIFFNESS_N_M, _DAMPING_N_S_M = 400.0, 1800.0
_MAX_M, _MAX_M_S, _RELEASE_M_S = 0.06, 0.07, 0.2
_SMOOTHING_PER_TICK = 0.1

_TRAVELLING_M_S = 0.2
"""On a slower thing the hands keep their offsets, and so their whole stiffness for lifting."""


class ArmCompliance:
    def __init__(self) -> None:
        self._offsets = [vec.ZERO, vec.ZERO]
        self._holds = [vec.ZERO, vec.ZERO]
        self._forces_n = [vec.ZERO, vec.ZERO]

    def applied(
        self,
        goals: tuple[Pose, Pose],
        hands: Sequence[HandState],
        room: Pose,
        resting: Sequence[float],
    ) -> tuple[Pose, Pose]:
        """The goals are in the room frame. With nothing to change, this returns them."""
        before, self._holds = self._holds, [hand.hold.position for hand in hands]
        for side, hand in enumerate(hands):
            if resting[side]:
                way = vec.level(vec.sub(hand.hold.position, before[side]))
                if vec.norm(way) > _TRAVELLING_M_S * TICK_S:
                    force_n = quat.unrotate(room.rotation, vec.level(hand.grip_force_n))
                    self._yield(side, vec.scale(force_n, resting[side]))
            elif self._offsets[side] != vec.ZERO:
                self._forces_n[side] = vec.ZERO
                self._offsets[side] = vec.shortened(self._offsets[side], _RELEASE_M_S * TICK_S)
        left, right = self._offsets
        if left == right == vec.ZERO:
            return goals
        return goals[0].moved(left), goals[1].moved(right)

    def _yield(self, side: int, force_n: Vec3) -> None:
        """A spring and a damper. It is slow because the arms are stiff, or they would chatter."""
        force_n = self._forces_n[side] = vec.lerp(
            self._forces_n[side], force_n, _SMOOTHING_PER_TICK
        )
        net_n = vec.add_scaled(force_n, self._offsets[side], -_STIFFNESS_N_M)
        velocity_m_s = vec.limit(vec.scale(net_n, 1.0 / _DAMPING_N_S_M), _MAX_M_S)
        self._offsets[side] = vec.limit(
            vec.add_scaled(self._offsets[side], velocity_m_s, TICK_S), _MAX_M
        )
