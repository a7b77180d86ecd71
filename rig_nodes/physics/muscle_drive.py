"""The muscles' inner loop, closed on the engine's current state like a motor driver.

Each muscle is a known torque plus a motor that the solver runs. The solver starts from nothing on
every step and stops after a fixed number of passes, so the better the known torque, the stiffer
the joint. A motor's limit is the same both ways, so it is set to the room left under the nearer cap.
"""

import numpy as np

from rig_nodes.physics.bullet import pybullet
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.set_point import LOAD_LEARNING_PER_TICK, SetPoint
from rig_nodes.signals.muscle_command import Floats

# A joint weaker than this is limp and has only this friction, without which it would never rest.
_JOINT_FRICTION_NM = 1.0

# A joint closes an error no faster than it could stop at this rate, so it does not overshoot.
_BRAKING_RAD_S2 = 120.0


class MuscleDrive:
    def __init__(self, ragdoll: Ragdoll) -> None:
        self._ragdoll = ragdoll
        self._known_nm = np.zeros(len(ragdoll.hinges))
        self._load_nm = np.zeros(len(ragdoll.hinges))
        self._awake = np.zeros(len(ragdoll.hinges), dtype=bool)

    def drive(self, aim: SetPoint) -> None:
        """Set the motors for the coming step."""
        ragdoll, command = self._ragdoll, aim.command
        negative, positive = command.negative_caps_nm, command.positive_caps_nm
        self._awake = np.minimum(negative, positive) >= _JOINT_FRICTION_NM

        error = command.angles_rad + command.velocities_rad_s * aim.start_s - ragdoll.angles_rad
        size = np.abs(error)
        closing = np.minimum(size * aim.correction_per_s, np.sqrt(2.0 * _BRAKING_RAD_S2 * size))
        velocities = (
            command.velocities_rad_s * aim.trust + np.copysign(closing, error)
        ) * self._awake

        # Up to half the cap, so that the motor can always cancel it.
        lowest, highest = -0.5 * negative * self._awake, 0.5 * positive * self._awake
        self._load_nm = np.minimum(np.maximum(self._load_nm, lowest), highest)
        expected = command.feed_forward_nm * aim.trust + self._load_nm
        self._known_nm = np.minimum(np.maximum(expected, lowest), highest)
        spare = np.minimum(positive - self._known_nm, negative + self._known_nm)

        pybullet.setJointMotorControlArray(
            ragdoll.handle,
            ragdoll.hinges,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=velocities.tolist(),
            forces=np.where(self._awake, spare, _JOINT_FRICTION_NM).tolist(),
            physicsClientId=ragdoll.client,
        )
        pybullet.setJointMotorControlArray(
            ragdoll.handle,
            ragdoll.hinges,
            pybullet.TORQUE_CONTROL,
            forces=self._known_nm.tolist(),
            physicsClientId=ragdoll.client,
        )

    def applied_nm(self) -> Floats:
        """After the step: all the muscle torque. Learns the part that nothing had predicted."""
        motors = self._ragdoll.motor_torques_nm * self._awake
        self._load_nm = self._load_nm + LOAD_LEARNING_PER_TICK * motors
        applied: Floats = self._known_nm + motors
        return applied
