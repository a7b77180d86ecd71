"""Closed-form inverse kinematics of a leg."""

import math

from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import HINGES, LEGS, SIDE_SIGNS, SIDES
from rig_nodes.anatomy.limb import fold_limb
from rig_nodes.anatomy.proportions import Proportions, on_side
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp, soft_positive

_KNEE_SIDE = 1.0

# In a straight leg the knee's angle changes without bound for a change in length.
_LONGEST_REACH, _REACH_KNEE = 0.999, 0.005


class Leg:
    """One leg's geometry, in the pelvis's frame."""

    def __init__(self, body: Proportions, side: int) -> None:
        self._body = body
        self._hip_point = on_side(body.hip_in_pelvis, SIDE_SIGNS[side])
        self._hip = BallJoint(f"{SIDES[side]}_hip_forward")
        self._knee, self._ankle_down, self._ankle_roll = HINGES[LEGS[side]][3:]

    def angles(self, ankle: Pose) -> tuple[float, ...]:
        """All six of the leg's angles, within their ranges. The knee points over the toes."""
        thigh_m, shank_m = self._body.thigh_m, self._body.shank_m
        reach = vec.sub(ankle.position, self._hip_point)
        spare = soft_positive(_LONGEST_REACH - vec.norm(reach) / (thigh_m + shank_m), _REACH_KNEE)
        reach = vec.limit(reach, (_LONGEST_REACH - spare) * (thigh_m + shank_m))
        knee_axis = vec.add(vec.Y, quat.rotate(ankle.rotation, vec.Y))
        limb = fold_limb(reach, vec.cross(reach, knee_axis), thigh_m, shank_m, _KNEE_SIDE)
        hip = self._hip.within_range(self._hip.angles(limb.upper_rotation))
        knee = min(limb.fold_rad, self._knee.upper_rad)
        shank = quat.multiply(self._hip.rotation(hip), quat.about(self._knee.axis, knee))
        sole_up = quat.rotate(quat.relative(shank, ankle.rotation), vec.Z)
        down = math.atan2(sole_up[0], sole_up[2])
        roll = -math.asin(clamp(sole_up[1], -1.0, 1.0)) * self._ankle_roll.axis[0]
        return (
            *list(hip),
            knee,
            clamp(down, self._ankle_down.lower_rad, self._ankle_down.upper_rad),
            clamp(roll, self._ankle_roll.lower_rad, self._ankle_roll.upper_rad),
        )
