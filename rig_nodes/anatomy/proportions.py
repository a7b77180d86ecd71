"""Where the joints are, for a person of given measurements.

Lengths are from Winter, Biomechanics and Motor Control of Human Movement, figure 4.1. Widths
between joint centres, and the joints of the spine and neck, are set to suit motion capture.
"""

import math
from dataclasses import dataclass

from rig_nodes.anatomy.measurements import ARM_LENGTH_PER_HEIGHT, Measurements
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

GRIP_PAST_WRIST_M = 0.06
HANDLE_SLANT_RAD = math.radians(25)

# Heights of the standing body, as parts of its height.
ANKLE, KNEE, HIP, WAIST, SPINE = 0.039, 0.285, 0.530, 0.590, 0.700
SHOULDER, NECK, HEAD = 0.818, 0.835, 0.896

SHOULDER_RISE = 0.62
"""How much of an arm's extra length is at its top end. Fitted with the True Body's habits."""

_SHOULDER_SHIFT_RANGE = (-0.045, 0.017)
_EYES_AHEAD_OF_HEAD_JOINT = 0.051
_CLAVICLE_ROOT_FROM_MIDLINE = 0.012
_SHOULDER_FROM_MIDLINE = 0.1075
_HIP_FROM_MIDLINE = 0.055
_UPPER_ARM_PART_OF_ARM = 0.51
"""Between joint centres. Winter's 0.56 starts higher, at the acromion."""


@dataclass(frozen=True)
class Proportions:
    """Each offset is a joint's place in its parent segment. Sided ones are the left's."""

    waist_in_pelvis: Vec3
    spine_in_abdomen: Vec3
    neck_in_chest: Vec3
    head_in_neck: Vec3
    eyes_in_head: Vec3
    clavicle_in_chest: Vec3
    hip_in_pelvis: Vec3
    clavicle_m: float
    upper_arm_m: float
    forearm_m: float
    thigh_m: float
    shank_m: float
    ankle_height_m: float
    hand_from_grip: Pose

    @property
    def hip_height_m(self) -> float:
        return self.thigh_m + self.shank_m + self.ankle_height_m


def proportions_of(person: Measurements, shoulder_rise: float = SHOULDER_RISE) -> Proportions:
    height, arm_m = person.height_m, person.shoulder_to_wrist_m
    longer = arm_m / height - ARM_LENGTH_PER_HEIGHT
    shoulder = SHOULDER + clamp(shoulder_rise * longer, *_SHOULDER_SHIFT_RANGE)
    return Proportions(
        waist_in_pelvis=(0.0, 0.0, (WAIST - HIP) * height),
        spine_in_abdomen=(0.0, 0.0, (SPINE - WAIST) * height),
        neck_in_chest=(0.0, 0.0, (NECK - SPINE) * height),
        head_in_neck=(0.0, 0.0, (HEAD - NECK) * height),
        eyes_in_head=(_EYES_AHEAD_OF_HEAD_JOINT * height, 0.0, person.eye_height_m - HEAD * height),
        clavicle_in_chest=(0.0, _CLAVICLE_ROOT_FROM_MIDLINE * height, (shoulder - SPINE) * height),
        hip_in_pelvis=(0.0, _HIP_FROM_MIDLINE * height, 0.0),
        clavicle_m=(_SHOULDER_FROM_MIDLINE - _CLAVICLE_ROOT_FROM_MIDLINE) * height,
        upper_arm_m=_UPPER_ARM_PART_OF_ARM * arm_m,
        forearm_m=(1.0 - _UPPER_ARM_PART_OF_ARM) * arm_m,
        thigh_m=(HIP - KNEE) * height,
        shank_m=(KNEE - ANKLE) * height,
        ankle_height_m=ANKLE * height,
        hand_from_grip=Pose((0.0, 0.0, -GRIP_PAST_WRIST_M), quat.about(vec.Y, HANDLE_SLANT_RAD)),
    )


def on_side(left: Vec3, side_sign: float) -> Vec3:
    """A point of the left side, mirrored where the sign is the right's."""
    return (left[0], side_sign * left[1], left[2])
