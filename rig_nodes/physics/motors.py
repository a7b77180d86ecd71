"""The engine's motors, and the caps that they share with the known effort.

A motor's limit is the same both ways, so each is given the room left under the nearer cap. The
known effort is kept within half a cap, so that the motor can always cancel it.
"""

import numpy as np

from rig_nodes.anatomy.dynamics import Freedoms
from rig_nodes.anatomy.joints import HINGES, KNUCKLES
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.stance import NO_SUPPORT, Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.scalar import clamp

# A joint weaker than this is limp and has only this friction, without which it would never rest.
_JOINT_FRICTION_NM_PER_KG = 1.5 / 65
_KNUCKLE_FRICTION_PART = 0.05

# Support never pulls, so its motor has only as much room as there is known lift. Keep some.
_LEAST_KNOWN_LIFT = 0.04


class Motors:
    def __init__(self, ragdoll: Ragdoll) -> None:
        self._ragdoll = ragdoll
        self._friction_nm = np.full(len(HINGES), _JOINT_FRICTION_NM_PER_KG * ragdoll.mass_kg)
        self._friction_nm[KNUCKLES] *= _KNUCKLE_FRICTION_PART
        none = np.zeros(len(HINGES))
        self.set_caps(none, none, NO_SUPPORT)

    def set_caps(self, negative_nm: Floats, positive_nm: Floats, support: Support) -> None:
        self.weaker_caps_nm: Floats = np.minimum(negative_nm, positive_nm)
        self._awake = self.weaker_caps_nm >= self._friction_nm
        self._negative_nm, self._positive_nm, self._support = negative_nm, positive_nm, support
        self._lowest_nm = -0.5 * negative_nm * self._awake
        self._highest_nm = 0.5 * positive_nm * self._awake

    def caps_nm(self, torques_nm: Floats) -> Floats:
        return np.where(torques_nm < 0.0, self._negative_nm, self._positive_nm)

    def cancellable(self, effort: Freedoms) -> Freedoms:
        """As much of an effort as the motors could undo."""
        side, lift = 0.5 * self._support.max_side_n, 0.5 * self._support.max_lift_n
        x, y, z = effort.linear
        return Freedoms(
            (clamp(x, -side, side), clamp(y, -side, side), clamp(z, -lift, lift)),
            vec.limit(effort.angular, 0.5 * self._support.max_torque_nm),
            np.minimum(np.maximum(effort.hinges, self._lowest_nm), self._highest_nm),
        )

    def run(self, velocity: Freedoms, expected: Freedoms, fastest_rad_s: float) -> Freedoms:
        """Set up the coming step. Returns the part of the expected effort that is applied."""
        ragdoll, support = self._ragdoll, self._support
        (x, y, z), torque, hinges = self.cancellable(expected)
        z = max(z, _LEAST_KNOWN_LIFT * support.max_lift_n)
        speeds = np.minimum(np.maximum(velocity.hinges, -fastest_rad_s), fastest_rad_s)
        speeds *= self._awake
        spare_nm = np.minimum(self._positive_nm - hinges, self._negative_nm + hinges)
        roll, pitch, yaw = in_pelvis = quat.unrotate(ragdoll.pelvis.rotation, torque)
        side_n, most_nm = support.max_side_n, support.max_torque_nm
        ragdoll.run_motors(
            Freedoms(velocity.linear, velocity.angular, speeds),
            Freedoms((x, y, z), in_pelvis, hinges),
            Freedoms(
                (side_n - abs(x), side_n - abs(y), z),
                (most_nm - abs(roll), most_nm - abs(pitch), most_nm - abs(yaw)),
                np.where(self._awake, spare_nm, self._friction_nm),
            ),
        )
        return Freedoms((x, y, z), torque, hinges)

    def efforts(self) -> Freedoms:
        """What the motors added in the last step. The torque on the pelvis is not known."""
        ragdoll = self._ragdoll
        return Freedoms(ragdoll.slider_forces_n, vec.ZERO, ragdoll.motor_torques_nm * self._awake)
