"""Conserves the linear momentum of a body in flight.

An engine steps joint speeds in the pose at the start of a step. In the pose at its end the same
speeds carry a slightly different momentum, and so waving arms would row the body along.
"""

from rig_nodes.anatomy.dynamics import Coordinates, Dynamics
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import vec
from rig_nodes.spatial.quat import Quat


class FreeFlight:
    def __init__(self, ragdoll: Ragdoll, dynamics: Dynamics) -> None:
        self._ragdoll, self._dynamics = ragdoll, dynamics
        self._before: tuple[Quat, Floats, Coordinates] | None = None

    def before_step(self, *, is_free: bool) -> None:
        ragdoll = self._ragdoll
        start = ragdoll.pelvis.rotation, ragdoll.angles_rad, ragdoll.velocity
        self._before = start if is_free else None

    def after_step(self) -> None:
        if self._before is None:
            return
        ragdoll, dynamics = self._ragdoll, self._dynamics
        rotation, angles_rad, velocity = self._before
        dynamics.set_pose(rotation, angles_rad)
        _, foreseen_m_s2 = dynamics.centre_of_mass_rates(velocity)
        stepped_m_s, _ = dynamics.centre_of_mass_rates(ragdoll.velocity)
        dynamics.set_pose(ragdoll.pelvis.rotation, ragdoll.angles_rad)
        actual_m_s, _ = dynamics.centre_of_mass_rates(ragdoll.velocity)
        lost_m_s = vec.sub(vec.add_scaled(stepped_m_s, foreseen_m_s2, TICK_S), actual_m_s)
        ragdoll.add_velocity(lost_m_s)
