"""The inner loop of muscles and support, closed on the engine's own state like a motor driver.

Each is a known effort plus a motor that the solver runs. The solver starts from nothing on every
step and stops after a fixed number of passes, so the body is only as stiff as the known effort is
right. That is the command's feed-forward, plus what it takes to close the error, plus the load
that the motors have lately been carrying.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.dynamics import STILL, Dynamics, Freedoms
from rig_nodes.anatomy.joints import KNUCKLES
from rig_nodes.physics.motors import Motors
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.yielding import Yielding
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S
from rig_nodes.signals.muscle_command import MOST_LATE_TICKS, Floats, MuscleCommand
from rig_nodes.signals.stance import Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.vec import Vec3

_LOAD_LEARNING_PER_TICK = 0.1

# An error is closed no faster than could be stopped with these parts of the caps, so that it is
# not overshot. The rest of a cap is left for gravity and for the plan.
_HINGE_BRAKING_PART = 0.5
_BALANCE_BRAKING_PART = 0.35
_PELVIS_BRAKING_M_S2 = 5.0
_BURDEN_MARGIN = 2.0
"""A burden's weight takes much of the cap, which leaves less to brake with."""

# Commands that come in bursts leave errors that a joint should not snap shut.
_STALLED_TICKS, _WARY_TICKS, _WARY_RAD_S = 2 * MOST_LATE_TICKS, 36, 3.0

_STRAIN_PART_OF_CAP = 0.15
_OFF_COURSE_RAD = math.radians(0.5)


def _closing(error: Vec3, per_s: float, braking: float) -> Vec3:
    return vec.limit(vec.scale(error, per_s), math.sqrt(2.0 * braking * vec.norm(error)))


class Burden(NamedTuple):
    """A mass that an arm has to move besides its own."""

    side: int
    mass_kg: float
    point: Vec3


class Drive:
    def __init__(self, ragdoll: Ragdoll, dynamics: Dynamics) -> None:
        self._ragdoll, self._dynamics = ragdoll, dynamics
        self._motors = Motors(ragdoll)
        self._yielding = Yielding()
        self._wary_until_tick = 0
        self._load = self._known = self._last_planned = STILL
        self._off_course = self.straining = False
        """The last step left the solver much of a muscle's torque to find, or a tipped pelvis."""

    def warp(self, rotation: quat.Quat) -> None:
        self._load = self._load.turned(rotation)
        self._last_planned = self._last_planned.turned(rotation)

    def before_step(
        self,
        tick: int,
        command: MuscleCommand,
        support: Support,
        burdens: Sequence[Burden],
        seated: bool,
    ) -> None:
        ragdoll, motors = self._ragdoll, self._motors
        planned = Freedoms(
            command.pelvis_velocity_m_s, command.pelvis_spin_rad_s, command.velocities_rad_s
        )
        expected = Freedoms(
            command.pelvis_force_n, command.pelvis_torque_nm, command.feed_forward_nm
        )
        self._dynamics.set_pose(ragdoll.pelvis.rotation, ragdoll.angles_rad)
        body_kg_m2, beyond_hinges_kg_m2 = self._dynamics.weigh()
        negative_nm, positive_nm = command.negative_caps_nm, command.positive_caps_nm
        if burdens:
            borne_kg_m2 = sum(
                mass_kg * self._dynamics.levers_m2(side, ragdoll.pelvis.unapply(point))
                for side, mass_kg, point in burdens
            )
            negative, positive = self._yielding.parts_of_caps(
                ragdoll.velocity.hinges,
                borne_kg_m2 / (borne_kg_m2 + beyond_hinges_kg_m2),
                sum(burden.mass_kg for burden in burdens) / ragdoll.mass_kg,
            )
            negative_nm, positive_nm = negative_nm * negative, positive_nm * positive
            beyond_hinges_kg_m2 = beyond_hinges_kg_m2 + _BURDEN_MARGIN * borne_kg_m2
        else:
            self._yielding.rest()
        motors.set_caps(negative_nm, positive_nm, support)
        balance_rad_s2 = _BALANCE_BRAKING_PART * support.max_torque_nm / body_kg_m2
        hinges_rad_s2 = _HINGE_BRAKING_PART * motors.weaker_caps_nm / beyond_hinges_kg_m2

        late_ticks = tick - command.tick
        error = self._error(command).plus(
            planned.times(min(late_ticks - 1, MOST_LATE_TICKS) * TICK_S)
        )
        if late_ticks > _STALLED_TICKS:
            self._wary_until_tick = tick + _WARY_TICKS
        most_rad_s = _WARY_RAD_S if tick < self._wary_until_tick else math.inf
        per_s = -math.expm1(-math.tau * command.correction_hz * TICK_S) / TICK_S
        size = np.abs(error.hinges)
        self._off_course = vec.norm(error.angular) > _OFF_COURSE_RAD
        closing = Freedoms(
            _closing(error.linear, per_s, _PELVIS_BRAKING_M_S2),
            _closing(error.angular, per_s, balance_rad_s2),
            np.copysign(
                np.minimum(size * per_s, np.sqrt(2.0 * hinges_rad_s2 * size)).clip(max=most_rad_s),
                error.hinges,
            ),
        )
        if late_ticks > MOST_LATE_TICKS:
            planned = expected = STILL

        # Feed-forward already pays for the change in the plan; this is for straying from it.
        strayed = ragdoll.velocity.minus(self._last_planned)
        linear, angular, hinges = closing.minus(strayed).times(TICK_RATE_HZ)
        self._last_planned = planned
        nudge = self._dynamics.nudge(
            Freedoms(
                vec.limit(linear, _PELVIS_BRAKING_M_S2),
                vec.limit(angular, balance_rad_s2),
                np.minimum(np.maximum(hinges, -hinges_rad_s2), hinges_rad_s2),
            ),
            held=support.grounded or seated,
        )
        self._load = motors.cancellable(self._load)
        self._known = motors.run(
            planned.plus(closing), expected.plus(nudge).plus(self._load), command.fastest_rad_s
        )

    def after_step(self) -> Freedoms:
        """All the support force and muscle torque that the step applied."""
        unforeseen = self._motors.efforts()
        strain_nm = np.abs(unforeseen.hinges) - _STRAIN_PART_OF_CAP * self._motors.weaker_caps_nm
        strain_nm[KNUCKLES] = 0.0
        self.straining = self._off_course or bool(strain_nm.max() > 0.0)
        self._load = self._load.plus(unforeseen.times(_LOAD_LEARNING_PER_TICK))
        return self._known.plus(unforeseen)

    def caps_nm(self, torques_nm: Floats) -> Floats:
        """Those of the last step, each in the direction of its torque."""
        return self._motors.caps_nm(torques_nm)

    def _error(self, command: MuscleCommand) -> Freedoms:
        ragdoll, pelvis = self._ragdoll, command.stance.pelvis
        return Freedoms(
            vec.sub(pelvis.position, ragdoll.pelvis.position),
            quat.turn_between(ragdoll.pelvis.rotation, pelvis.rotation),
            command.angles_rad - ragdoll.angles_rad,
        )
