"""The desired pose, with the velocities and accelerations that lead to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.dynamics import STILL, Coordinates
from rig_nodes.anatomy.urdf import MAX_JOINT_SPEED_RAD_S
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose


class DesiredMotion(NamedTuple):
    """Rates are backward differences, as the engine integrates them, so nothing leads or lags."""

    pelvis: Pose
    angles_rad: Floats
    velocity: Coordinates = STILL
    acceleration: Coordinates = STILL

    def then(
        self, pelvis: Pose, angles_rad: Floats, after_s: float, stepped: Sequence[slice] = ()
    ) -> "DesiredMotion":
        """`stepped` are the hinges whose targets are known to have jumped."""
        per_s = 1.0 / after_s
        velocity = Coordinates(
            vec.scale(vec.sub(pelvis.position, self.pelvis.position), per_s),
            vec.scale(quat.turn_between(self.pelvis.rotation, pelvis.rotation), per_s),
            (angles_rad - self.angles_rad) * per_s,
        )
        # A step in the target is an error to be closed, not a speed to be matched.
        velocity.hinges[np.abs(velocity.hinges) > MAX_JOINT_SPEED_RAD_S] = 0.0
        for hinges in stepped:
            velocity.hinges[hinges] = 0.0
        return DesiredMotion(
            pelvis, angles_rad, velocity, velocity.minus(self.velocity).times(per_s)
        )

    def warped(self, warp: Pose) -> "DesiredMotion":
        return DesiredMotion(
            warp.compose(self.pelvis), self.angles_rad, self.velocity.turned(warp.rotation)
        )
