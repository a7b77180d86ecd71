"""The skeleton's rigid-body dynamics, from the same URDF as the engine's."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig_nodes.anatomy.joints import ARMS, HINGES
from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.pinocchio_import import pinocchio
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.anatomy.urdf import urdf_text, urdf_tree
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.vec import Vec3

_PELVIS = slice(0, 6)


class Coordinates(NamedTuple):
    """Generalised velocities, accelerations or forces. The pelvis's are in world axes."""

    linear: Vec3
    angular: Vec3
    hinges: NDArray[np.float64]

    def plus(self, other: "Coordinates") -> "Coordinates":
        linear, angular = vec.add(self.linear, other.linear), vec.add(self.angular, other.angular)
        return Coordinates(linear, angular, self.hinges + other.hinges)

    def minus(self, other: "Coordinates") -> "Coordinates":
        linear, angular = vec.sub(self.linear, other.linear), vec.sub(self.angular, other.angular)
        return Coordinates(linear, angular, self.hinges - other.hinges)

    def times(self, factor: float) -> "Coordinates":
        linear, angular = vec.scale(self.linear, factor), vec.scale(self.angular, factor)
        return Coordinates(linear, angular, self.hinges * factor)

    def turned(self, rotation: Quat) -> "Coordinates":
        linear, angular = quat.rotate(rotation, self.linear), quat.rotate(rotation, self.angular)
        return Coordinates(linear, angular, self.hinges)


STILL = Coordinates(vec.ZERO, vec.ZERO, np.zeros(len(HINGES)))


def _model_of(person: Measurements) -> Any:
    urdf = urdf_text(urdf_tree(Skeleton(person), colliders=False))
    return pinocchio.buildModelFromXML(urdf, pinocchio.JointModelFreeFlyer())


_cached_model = lru_cache(16)(_model_of)
"""A reset, and a player who joins, would otherwise wait for it."""


class Dynamics:
    def __init__(self, skeleton: Skeleton, gravity_m_s2: Vec3) -> None:
        self.model = _cached_model(skeleton.player).copy()
        self.model.gravity.linear = np.array(gravity_m_s2)
        self._data = self.model.createData()
        joints = [self.model.joints[self.model.getJointId(hinge.name)] for hinge in HINGES]
        self._angle_slots = np.array([joint.idx_q for joint in joints])
        self._rate_slots = np.array([joint.idx_v for joint in joints])
        self._wrists = [joints[arm.stop - 1].id for arm in ARMS]
        self._pose = np.zeros(self.model.nq)
        self._rotation = quat.IDENTITY
        self._inertia = np.eye(self.model.nv)

    def set_pose(self, pelvis_rotation: Quat, angles_rad: NDArray[np.float64]) -> None:
        self._pose[3:7] = self._rotation = pelvis_rotation
        self._pose[self._angle_slots] = angles_rad

    def effort(self, velocity: Coordinates, acceleration: Coordinates) -> Coordinates:
        """Inverse dynamics, with gravity, for a body held at the pelvis."""
        # Constant velocity needs no force. Without it, spatial and classical acceleration agree.
        rates = self._packed(velocity._replace(linear=vec.ZERO))
        return self._unpacked(
            pinocchio.rnea(self.model, self._data, self._pose, rates, self._packed(acceleration))
        )

    def centre_of_mass_rates(self, velocity: Coordinates) -> tuple[Vec3, Vec3]:
        """Its velocity, and its acceleration at constant joint speeds, relative to the pelvis."""
        rates = self._packed(velocity._replace(linear=vec.ZERO))
        pinocchio.centerOfMass(self.model, self._data, self._pose, rates, 0.0 * rates, False)
        return tuple(self._data.vcom[0].tolist()), tuple(self._data.acom[0].tolist())

    def weigh(self) -> tuple[float, NDArray[np.float64]]:
        """Updates the mass matrix. Returns the pelvis's largest inertia, and each hinge's."""
        self._inertia = pinocchio.crba(self.model, self._data, self._pose)
        own = self._inertia.diagonal()
        return max(own[3:6].tolist()), own[self._rate_slots]

    def levers_m2(self, side: int, point_in_pelvis: Vec3) -> NDArray[np.float64]:
        """For each hinge that moves a hand, the square of its distance from a point."""
        joint = self._wrists[side]
        jacobian = pinocchio.computeJointJacobian(self.model, self._data, self._pose, joint)
        hand = self._data.oMi[joint]
        point = hand.actInv(np.array(quat.rotate(self._rotation, point_in_pelvis)))
        speeds = jacobian[:3] - pinocchio.skew(point) @ jacobian[3:]
        return np.asarray((speeds * speeds).sum(axis=0)[self._rate_slots])

    def nudge(self, acceleration: Coordinates, held: bool) -> Coordinates:
        """The extra effort for an extra acceleration, by the last computed mass matrix.

        If the pelvis is not `held`, it recoils freely and its effort is zero.
        """
        inertia, rates = self._inertia, self._packed(acceleration)
        if not held:
            rates[_PELVIS] -= np.linalg.solve(inertia[_PELVIS, _PELVIS], inertia[_PELVIS] @ rates)
        return self._unpacked(inertia @ rates)

    def _packed(self, values: Coordinates) -> NDArray[np.float64]:
        packed = np.empty(self.model.nv)
        rotation = self._rotation
        packed[_PELVIS] = (
            *list(quat.unrotate(rotation, values.linear)),
            *list(quat.unrotate(rotation, values.angular)),
        )
        packed[self._rate_slots] = values.hinges
        return packed

    def _unpacked(self, packed: NDArray[np.float64]) -> Coordinates:
        x, y, z, about_x, about_y, about_z = packed[_PELVIS].tolist()
        return Coordinates(
            quat.rotate(self._rotation, (x, y, z)),
            quat.rotate(self._rotation, (about_x, about_y, about_z)),
            packed[self._rate_slots],
        )
