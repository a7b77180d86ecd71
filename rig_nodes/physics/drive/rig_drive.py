"""The inner control loop of muscles and support, closed on the engine's state like a motor driver.

Each axis has a feed-forward effort plus a motor that the solver runs. The solver has no warm start
and a fixed number of iterations, so the body is only as stiff as the feed-forward is accurate. That
is the sum of the command's, the effort to close the error, and an estimate of the load from the
motors' recent efforts. In fast motion, whole-body control chooses all the efforts together.
"""

import math
from collections.abc import Sequence

import numpy as np

from rig_nodes.anatomy.dynamics import STILL, Coordinates, Dynamics
from rig_nodes.anatomy.joints import HINGES, KNUCKLES, LEGS
from rig_nodes.anatomy.measurements import DEFAULT_HEIGHT_M
from rig_nodes.anatomy.segments import HANDS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.anatomy.task_dynamics import JOINTS, CarriedLoad
from rig_nodes.physics.drive.fast_motion import FastMotion
from rig_nodes.physics.drive.force_velocity import ForceVelocity, braking_caps_nm
from rig_nodes.physics.drive.hinge_drive import HingeDrive
from rig_nodes.physics.drive.pelvis_drive import (
    BALANCE_BRAKING_FRACTION,
    BRAKING_M_S2,
    AxisServo,
    PelvisDrive,
)
from rig_nodes.physics.drive.whole_body import Efforts, WholeBodyControl, planned_velocity
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MOST_LATE_TICKS, Floats, MuscleCommand
from rig_nodes.signals.stance import Support
from rig_nodes.spatial import quat, vec

# Without friction, a limp joint would never rest.
_JOINT_FRICTION_NM_PER_KG = 1.5 / 65
_KNUCKLE_FRICTION_FRACTION = 0.05
_STIFFER_LEG_FACTOR = 2.0
"""A symmetric body would sink onto its heels, balance there, and topple seconds later."""

_LOAD_MARGIN = 2.0
"""A load's weight takes much of the cap, which leaves less to brake with."""

# After a gap in the commands, errors are closed slowly for a while.
_STALLED_TICKS, _RECOVERY_TICKS, _RECOVERY_RAD_S = 2 * MOST_LATE_TICKS, 36, 2.5

_TILTED_RAD = math.radians(0.5)
_OFF_BALANCE_M = 0.15
"""With the pelvis this far off its target, the hands no longer come first."""


class RigDrive:
    def __init__(self, ragdoll: Ragdoll, dynamics: Dynamics, skeleton: Skeleton) -> None:
        height_m = skeleton.measurements.height_m
        self._lever_scale = min(height_m / DEFAULT_HEIGHT_M, 1.0) ** 3
        """On shorter arms, the same fraction of the body's mass needs less damping."""

        self._ragdoll, self._dynamics = ragdoll, dynamics
        friction_nm = np.full(len(HINGES), _JOINT_FRICTION_NM_PER_KG * ragdoll.mass_kg)
        friction_nm[KNUCKLES] *= _KNUCKLE_FRICTION_FRACTION
        friction_nm[LEGS[0]] *= _STIFFER_LEG_FACTOR
        self._hinges = [HingeDrive(each) for each in friction_nm.tolist()]
        self._but_knuckles = [self._hinges[i] for i in np.delete(range(len(HINGES)), KNUCKLES)]
        self._pelvis = PelvisDrive()
        self._travel = AxisServo()
        self._balance = AxisServo()
        self._force_velocity = ForceVelocity()
        self._fast_motion = FastMotion()
        self._whole_body = WholeBodyControl(ragdoll, dynamics, skeleton)
        self._fist = skeleton.proportions.hand_from_grip.position
        self._gentle_ticks, self._pace = 0, 1.0
        self.is_fast = False
        """Whether the last step was under whole-body control."""

        self._is_tilted = self.straining = False
        """Whether the last step needed a large motor torque, or left the pelvis tilted."""

    def warp(self, rotation: quat.Quat) -> None:
        for part in (self._pelvis, self._travel, self._balance):
            part.turn(rotation)
        self._fast_motion.warp()

    def move_gently(self) -> None:
        """Limits for a while how fast joints close their errors, when those are large."""
        self._gentle_ticks = 3 * _RECOVERY_TICKS

    def start_slowly(self) -> None:
        """For an arm that has been drawn in, and so may be right beside a wall."""
        self.move_gently()
        self._pace = 0.0

    def before_step(
        self,
        tick: int,
        command: MuscleCommand,
        support: Support,
        loads: Sequence[CarriedLoad],
        seated: bool,
        arms_are_free: bool,
    ) -> None:
        """Free arms touch nothing, and hold nothing but a light thing each."""
        ragdoll, late_ticks = self._ragdoll, tick - command.tick
        self._gentle_ticks -= 1
        if late_ticks > _STALLED_TICKS or not command.strength:
            self.move_gently()
        self._dynamics.set_pose(ragdoll.pelvis.rotation, ragdoll.angles_rad)
        body_kg_m2, beyond_hinges_kg_m2 = self._dynamics.weigh()
        negative_nm, positive_nm, beyond_hinges_kg_m2 = self._caps(
            command, loads, beyond_hinges_kg_m2
        )
        error = self._error(late_ticks, command)
        per_s = -math.expm1(-math.tau * command.correction_hz * TICK_S) / TICK_S
        left, right = [ragdoll.segments[hand].apply(self._fist) for hand in HANDS]
        is_fast = self._fast_motion.step(tick, command, (left, right))
        self.is_fast = False
        is_steady = support.grounded and vec.norm(error.linear) < _OFF_BALANCE_M
        if not (arms_are_free and is_steady) or self._gentle_ticks > 0:
            self._fast_motion.stop()
        elif is_fast:
            speeds_rad_s = ragdoll.velocity.hinges
            caps_nm = (
                braking_caps_nm(negative_nm, command.negative_caps_nm, speeds_rad_s),
                braking_caps_nm(positive_nm, command.positive_caps_nm, -speeds_rad_s),
            )
            hands, settled = self._fast_motion.hands(tick), self._fast_motion.settled()
            efforts = self._whole_body.solve(
                command, error, hands, caps_nm, support, loads, per_s, settled
            )
            if efforts is not None:
                self._set_caps(caps_nm[0], caps_nm[1])
                self._impose(efforts)
                self.is_fast = True
                return
        self._set_caps(negative_nm, positive_nm)
        balance_rad_s2 = BALANCE_BRAKING_FRACTION * support.max_torque_nm / body_kg_m2
        acceleration = self._steer(
            late_ticks, command, error, per_s, balance_rad_s2, beyond_hinges_kg_m2
        )
        expected = self._dynamics.nudge(acceleration, support.grounded or seated)
        if late_ticks <= MOST_LATE_TICKS:
            expected = expected.plus(
                Coordinates(
                    command.pelvis_force_n, command.pelvis_torque_nm, command.feed_forward_nm
                )
            )
        self._exert(expected, support, command.fastest_rad_s)

    def after_step(self) -> Coordinates:
        """The total support wrench and muscle torques of the last step."""
        hinge: HingeDrive
        rows = zip(self._hinges, self._ragdoll.motor_torques_nm.tolist(), strict=True)
        torques_nm, strain_nm = [], 0.0
        for hinge, motor_nm in rows:
            torques_nm.append(hinge.learn(motor_nm))
        for hinge in self._but_knuckles:
            strain_nm = max(strain_nm, hinge.strain_nm)
        self.straining = self._is_tilted or strain_nm > 0.0
        force_n = self._pelvis.learn(self._ragdoll.slider_forces_n)
        ball_nm = quat.rotate(self._ragdoll.pelvis.rotation, self._ragdoll.ball_torque_nm)
        torque_nm = vec.add(self._pelvis.feed_forward_nm, ball_nm)
        return Coordinates(force_n, torque_nm, np.fromiter(torques_nm, float))

    def caps_nm(self) -> Floats:
        """The last step's torque caps, each in the direction of its torque."""
        return np.array([hinge.cap_nm for hinge in self._hinges])

    def _caps(
        self, command: MuscleCommand, loads: Sequence[CarriedLoad], beyond_hinges_kg_m2: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The negative and positive caps under the loads, and the inertia that they must brake."""
        ragdoll = self._ragdoll
        negative_nm, positive_nm = command.negative_caps_nm, command.positive_caps_nm
        if loads:
            borne_kg_m2, borne_kg = np.zeros(len(HINGES)), 0.0
            for side, mass_kg, point in loads:
                borne_kg += mass_kg
                borne_kg_m2 += mass_kg * self._dynamics.levers_m2(
                    side, ragdoll.pelvis.unapply(point)
                )
            negative, positive = self._force_velocity.cap_factors(
                ragdoll.velocity.hinges,
                borne_kg_m2 / (borne_kg_m2 + beyond_hinges_kg_m2),
                1.0
                if borne_kg >= ragdoll.mass_kg
                else self._lever_scale * borne_kg / ragdoll.mass_kg,
            )
            negative_nm, positive_nm = negative_nm * negative, positive_nm * positive
            beyond_hinges_kg_m2 = beyond_hinges_kg_m2 + _LOAD_MARGIN * borne_kg_m2
        else:
            self._force_velocity.rest()
        return negative_nm, positive_nm, beyond_hinges_kg_m2

    def _set_caps(self, negative_nm: Floats, positive_nm: Floats) -> None:
        hinge: HingeDrive
        rows = zip(self._hinges, negative_nm.tolist(), positive_nm.tolist(), strict=True)
        for hinge, one_way_nm, other_way_nm in rows:
            hinge.set_caps(one_way_nm, other_way_nm)

    def _error(self, late_ticks: int, command: MuscleCommand) -> Coordinates:
        """From the body to where the command would have it at the start of this step."""
        ragdoll, pelvis = self._ragdoll, command.stance.pelvis
        error = Coordinates(
            vec.sub(pelvis.position, ragdoll.pelvis.position),
            quat.turn_between(ragdoll.pelvis.rotation, pelvis.rotation),
            command.angles_rad - ragdoll.angles_rad,
        ).plus(planned_velocity(command).times(min(late_ticks - 1, MOST_LATE_TICKS) * TICK_S))
        self._is_tilted = vec.norm(error.angular) > _TILTED_RAD
        return error

    def _steer(
        self,
        late_ticks: int,
        command: MuscleCommand,
        error: Coordinates,
        per_s: float,
        balance_rad_s2: float,
        beyond_hinges_kg_m2: Floats,
    ) -> Coordinates:
        """Returns the acceleration to add to the command's own."""
        planned = STILL if late_ticks > MOST_LATE_TICKS else planned_velocity(command)
        max_rad_s = math.inf
        if self._gentle_ticks > 0:
            max_rad_s = _RECOVERY_RAD_S * max(2 * _RECOVERY_TICKS / self._gentle_ticks, 1.0)
            max_rad_s *= self._pace
            self._pace = min(self._pace + 1.0 / _RECOVERY_TICKS, 1.0)
        actual = self._ragdoll.velocity
        columns = [error.hinges, planned.hinges, actual.hinges, beyond_hinges_kg_m2]
        hinge: HingeDrive
        rows = zip(self._hinges, *[column.tolist() for column in columns], strict=True)
        hinges = []
        for hinge, error_rad, planned_rad_s, actual_rad_s, beyond_kg_m2 in rows:
            hinges.append(
                hinge.steer(error_rad, planned_rad_s, actual_rad_s, beyond_kg_m2, per_s, max_rad_s)
            )
        travel = self._travel.steer(
            error.linear, planned.linear, actual.linear, per_s, BRAKING_M_S2
        )
        self._travel.hold_back(error.linear, actual.linear)
        return Coordinates(
            travel,
            self._balance.steer(
                error.angular, planned.angular, actual.angular, per_s, balance_rad_s2
            ),
            np.fromiter(hinges, float),
        )

    def _exert(self, expected: Coordinates, support: Support, fastest_rad_s: float) -> None:
        self._pelvis.exert(
            expected.linear, expected.angular, support, self._ragdoll.pelvis.rotation
        )
        hinge: HingeDrive
        for hinge, expected_nm in zip(self._hinges, expected.hinges.tolist(), strict=True):
            hinge.exert(expected_nm, fastest_rad_s)
        self._run_motors()

    def _impose(self, solution: Efforts) -> None:
        velocities, efforts, headroom = [each.tolist() for each in solution]
        rows = zip(self._hinges, velocities[JOINTS], efforts[JOINTS], headroom[JOINTS], strict=True)
        for hinge, speed_rad_s, torque_nm, headroom_nm in rows:
            hinge.impose(speed_rad_s, torque_nm, headroom_nm)
        rotation, pelvis = self._ragdoll.pelvis.rotation, slice(JOINTS.start)
        x, y, z, roll, pitch, yaw = velocities[pelvis]
        self._travel.impose((x, y, z))
        self._balance.impose(quat.rotate(rotation, (roll, pitch, yaw)))
        self._pelvis.impose(efforts[pelvis], headroom[pelvis], rotation)
        self._run_motors()

    def _run_motors(self) -> None:
        pelvis = self._pelvis
        hinge: HingeDrive
        motors: list[float] = []
        for hinge in self._hinges:
            motors += (hinge.speed_rad_s, hinge.feed_forward_nm, hinge.headroom_nm)
        columns = np.fromiter(motors, float)
        speeds_rad_s, feed_forward_nm, headroom_nm = columns[::3], columns[1::3], columns[2::3]
        self._ragdoll.run_motors(
            Coordinates(self._travel.velocity, self._balance.velocity, speeds_rad_s),
            Coordinates(pelvis.feed_forward_n, pelvis.feed_forward_in_pelvis_nm, feed_forward_nm),
            Coordinates(pelvis.headroom_n, pelvis.headroom_in_pelvis_nm, headroom_nm),
        )
