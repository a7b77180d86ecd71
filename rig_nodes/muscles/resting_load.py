"""Finds whether the ground, and not the hands, bears a heavy thing that is held.

A cart or a sledge goes its own way. Arms that held their targets to the millimetre would fight it
with their whole strength, shake, and tip it over.
"""

from collections.abc import Sequence

from rig_nodes.signals.hand_state import HandState
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.spatial.vec import Vec3

_LIGHT_KG, _HEAVY_KG = 12.0, 20.0
_RESTING, _CARRIED = 0.2, 0.5
"""Shares of its weight in the hands."""

_SMOOTHING_PER_TICK = 0.04


class RestingLoad:
    def __init__(self, gravity_m_s2: Vec3) -> None:
        self._gravity_m_s2 = gravity_m_s2
        self._shares = [1.0, 1.0]
        self.resting = [0.0, 0.0]
        """For each hand, from 0 for a thing that is carried, to 1."""

    def step(self, hands: Sequence[HandState]) -> None:
        self.resting = [self._resting(side, hands) for side in range(2)]

    def _resting(self, side: int, hands: Sequence[HandState]) -> float:
        hand, gravity = hands[side], self._gravity_m_s2
        if hand.held_mass_kg <= _LIGHT_KG or hand.tethered or gravity == vec.ZERO:
            self._shares[side] = 1.0
            return 0.0
        forces_n = [each.grip_force_n for each in hands if each.holding == hand.holding]
        borne_n = sum(vec.dot(force_n, vec.unit(gravity)) for force_n in forces_n)
        share = borne_n / (hand.held_mass_kg * vec.norm(gravity))
        self._shares[side] += _SMOOTHING_PER_TICK * (share - self._shares[side])
        heavy = smoothstep(_LIGHT_KG, _HEAVY_KG, hand.held_mass_kg)
        return heavy * smoothstep(_CARRIED, _RESTING, self._shares[side])
