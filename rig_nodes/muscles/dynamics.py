"""The torques that a motion needs, from the controller's own model of the body."""

from typing import NamedTuple

import numpy as np
import pinocchio

from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.anatomy.urdf import urdf_text, urdf_tree
from rig_nodes.muscles.motion import Motion
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.vec import Vec3


class Effort(NamedTuple):
    joint_torques_nm: Floats
    pelvis_force_n: Vec3
    pelvis_torque_nm: Vec3


class Dynamics:
    def __init__(self, skeleton: Skeleton, gravity_m_s2: Vec3) -> None:
        urdf = urdf_text(urdf_tree(skeleton, colliders=False))
        self._model = pinocchio.buildModelFromXML(urdf, pinocchio.JointModelFreeFlyer())
        self._model.gravity.linear = np.array(gravity_m_s2)
        self._data = self._model.createData()
        joints = [self._model.joints[self._model.getJointId(hinge.name)] for hinge in HINGES]
        self._angle_slots = np.array([joint.idx_q for joint in joints])
        self._rate_slots = np.array([joint.idx_v for joint in joints])
        self._pose = np.zeros(self._model.nq)
        self._velocity = np.zeros(self._model.nv)
        self._acceleration = np.zeros(self._model.nv)

    def effort(self, motion: Motion) -> Effort:
        """Inverse dynamics of the wanted motion alone: measured rates here make a loop unstable."""
        rotation = motion.pelvis.rotation
        # Steady travel needs no force, so the pelvis's position and velocity stay zero.
        self._pose[3:7] = rotation
        self._velocity[3:6] = quat.unrotate(rotation, motion.spin_rad_s)
        self._acceleration[:3] = quat.unrotate(rotation, motion.acceleration_m_s2)
        self._acceleration[3:6] = quat.unrotate(rotation, motion.spin_rate_rad_s2)
        self._pose[self._angle_slots] = motion.angles_rad
        self._velocity[self._rate_slots] = motion.velocities_rad_s
        self._acceleration[self._rate_slots] = motion.accelerations_rad_s2
        efforts = pinocchio.rnea(
            self._model, self._data, self._pose, self._velocity, self._acceleration
        )
        fx, fy, fz, tx, ty, tz = efforts[:6].tolist()
        return Effort(
            efforts[self._rate_slots],
            quat.rotate(rotation, (fx, fy, fz)),
            quat.rotate(rotation, (tx, ty, tz)),
        )


NO_EFFORT = Effort(np.zeros(len(HINGES)), vec.ZERO, vec.ZERO)
