"""Ground control's inner loop: a capped force and torque at the pelvis that never pulls down."""

import math

from rig_nodes.physics.bullet import pybullet
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.set_point import LOAD_LEARNING_PER_TICK, SetPoint
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

JOINT_ERROR_REDUCTION = 0.2
"""Bullet's `erp`, which the ball joint's motor multiplies its error by."""

_BRAKING_M_S2 = 5.0
_BRAKING_RAD_S2 = 30.0

# The ball joint's motor takes no velocity, so it is given a pose this far ahead instead.
_LEAD_S = 1e-4

# The lift motor has as much room as the known lift, so some is always known.
_LEAST_KNOWN_LIFT = 0.04


def _closing(error: Vec3, per_s: float, braking: float) -> Vec3:
    return vec.limit(vec.scale(error, per_s), math.sqrt(2.0 * braking * vec.norm(error)))


class SupportDrive:
    def __init__(self, ragdoll: Ragdoll) -> None:
        self._ragdoll = ragdoll
        self._known_n = vec.ZERO
        self._load_n = vec.ZERO

    def drive(self, aim: SetPoint, support: Support) -> None:
        """Set the motors for the coming step."""
        self._carry(aim, support)
        self._balance(aim, support.max_torque_nm)

    def applied_n(self) -> Vec3:
        """After the step: all the support force. Learns the part that nothing had predicted."""
        motors = self._ragdoll.slider_forces_n
        self._load_n = vec.add_scaled(self._load_n, motors, LOAD_LEARNING_PER_TICK)
        return vec.add(self._known_n, motors)

    def _carry(self, aim: SetPoint, support: Support) -> None:
        ragdoll, command = self._ragdoll, aim.command
        wanted = vec.add_scaled(
            command.stance.pelvis.position, command.pelvis_velocity_m_s, aim.start_s
        )
        error = vec.sub(wanted, ragdoll.pelvis.position)
        closing = _closing(error, aim.correction_per_s, _BRAKING_M_S2)
        velocity = vec.add_scaled(closing, command.pelvis_velocity_m_s, aim.trust)

        side, lift = 0.5 * support.max_side_n, 0.5 * support.max_lift_n
        x, y, z = self._load_n
        self._load_n = (clamp(x, -side, side), clamp(y, -side, side), clamp(z, -lift, lift))
        x, y, z = vec.add_scaled(self._load_n, command.pelvis_force_n, aim.trust)
        x, y = clamp(x, -side, side), clamp(y, -side, side)
        z = clamp(z, _LEAST_KNOWN_LIFT * support.max_lift_n, lift)
        self._known_n = (x, y, z)

        pybullet.setJointMotorControlArray(
            ragdoll.handle,
            ragdoll.sliders,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=velocity,
            forces=(support.max_side_n - abs(x), support.max_side_n - abs(y), z),
            physicsClientId=ragdoll.client,
        )
        pybullet.setJointMotorControlArray(
            ragdoll.handle,
            ragdoll.sliders,
            pybullet.TORQUE_CONTROL,
            forces=self._known_n,
            physicsClientId=ragdoll.client,
        )

    def _balance(self, aim: SetPoint, max_torque_nm: float) -> None:
        ragdoll, command = self._ragdoll, aim.command
        rotation = ragdoll.pelvis.rotation
        error = vec.add_scaled(
            quat.turn_between(rotation, command.stance.pelvis.rotation),
            command.pelvis_spin_rad_s,
            aim.start_s,
        )
        closing = _closing(error, aim.correction_per_s, _BRAKING_RAD_S2)
        spin = vec.add_scaled(closing, command.pelvis_spin_rad_s, aim.trust)
        ahead = quat.multiply(quat.from_rotation_vector(vec.scale(spin, _LEAD_S)), rotation)
        known = vec.limit(vec.scale(command.pelvis_torque_nm, aim.trust), 0.5 * max_torque_nm)
        known = quat.unrotate(rotation, known)
        pybullet.setJointMotorControlMultiDof(
            ragdoll.handle,
            ragdoll.ball,
            pybullet.POSITION_CONTROL,
            targetPosition=ahead,
            positionGain=TICK_S / (_LEAD_S * JOINT_ERROR_REDUCTION),
            force=[max_torque_nm - abs(torque) for torque in known],
            physicsClientId=ragdoll.client,
        )
        pybullet.setJointMotorControlMultiDof(
            ragdoll.handle,
            ragdoll.ball,
            pybullet.TORQUE_CONTROL,
            force=known,
            physicsClientId=ragdoll.client,
        )
