"""Matches the room's velocity to that of ground which the body's own push can move."""

from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.spatial.vec import Vec3

_DYNAMIC_COUPLING, _HELD_COUPLING = 0.25, 0.08
_STILL_M_S, _SLIPPING_M_S = 0.02, 0.1
_INTEGRAL_PER_S, _MOST_INTEGRAL_M_S = 3.0, 0.03


class Rider:
    def __init__(self, mass_kg: float) -> None:
        self._mass_kg = mass_kg
        self._integral_m_s = vec.ZERO

    def coupling(self, ground: ProbeHit) -> float:
        """The share of the ground's motion to match per tick. More would kick a light body away."""
        if ground.mass_kg == 0.0:
            return 1.0
        # A board that lies still is held by its friction, however light it is.
        held = smoothstep(_SLIPPING_M_S, _STILL_M_S, vec.norm(ground.velocity_m_s))
        by_mass = _DYNAMIC_COUPLING * ground.mass_kg / (ground.mass_kg + self._mass_kg)
        return max(by_mass, held * _HELD_COUPLING)

    def next_m_s(self, ground: ProbeHit, now_m_s: Vec3, wanted_m_s: Vec3) -> Vec3:
        """A PI controller, so that the rider of a cart that is slowing down does not creep."""
        if ground.mass_kg == 0.0:
            self._integral_m_s = vec.ZERO
            return wanted_m_s
        error_m_s = vec.level(vec.sub(wanted_m_s, now_m_s))
        integral_m_s = vec.add_scaled(self._integral_m_s, error_m_s, _INTEGRAL_PER_S * TICK_S)
        self._integral_m_s = vec.limit(integral_m_s, _MOST_INTEGRAL_M_S)
        return vec.lerp(now_m_s, vec.add(wanted_m_s, self._integral_m_s), self.coupling(ground))
