"""The wanted pose, with the velocities and accelerations that lead to it."""

from dataclasses import dataclass, replace

import numpy as np

from rig_nodes.anatomy.urdf import MAX_JOINT_SPEED_RAD_S
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3


@dataclass(frozen=True, slots=True)
class Motion:
    """Rates are backward differences, as the engine integrates them, so nothing leads or lags."""

    pelvis: Pose
    angles_rad: Floats
    velocities_rad_s: Floats
    accelerations_rad_s2: Floats
    velocity_m_s: Vec3 = vec.ZERO
    acceleration_m_s2: Vec3 = vec.ZERO
    spin_rad_s: Vec3 = vec.ZERO
    spin_rate_rad_s2: Vec3 = vec.ZERO

    @classmethod
    def at_rest(cls, pelvis: Pose, angles_rad: Floats) -> "Motion":
        return cls(pelvis, angles_rad, np.zeros_like(angles_rad), np.zeros_like(angles_rad))

    def then(self, pelvis: Pose, angles_rad: Floats, after_s: float) -> "Motion":
        per_s = 1.0 / after_s
        velocities = (angles_rad - self.angles_rad) * per_s
        # A step in the target is an error to be closed, not a speed to be matched.
        velocities[np.abs(velocities) > MAX_JOINT_SPEED_RAD_S] = 0.0
        velocity = vec.scale(vec.sub(pelvis.position, self.pelvis.position), per_s)
        spin = vec.scale(quat.turn_between(self.pelvis.rotation, pelvis.rotation), per_s)
        return Motion(
            pelvis,
            angles_rad,
            velocities,
            (velocities - self.velocities_rad_s) * per_s,
            velocity,
            vec.scale(vec.sub(velocity, self.velocity_m_s), per_s),
            spin,
            vec.scale(vec.sub(spin, self.spin_rad_s), per_s),
        )

    def warped(self, warp: Pose) -> "Motion":
        return replace(
            self,
            pelvis=warp.compose(self.pelvis),
            velocity_m_s=quat.rotate(warp.rotation, self.velocity_m_s),
            spin_rad_s=quat.rotate(warp.rotation, self.spin_rad_s),
        )
