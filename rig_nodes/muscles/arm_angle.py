"""An arm is weakest when stretched: a straight elbow bends poorly, and a raised arm pulls poorly.

That is why one hand can hold a pull-up half done, and cannot start one.
"""

import math

import numpy as np

from rig_nodes.anatomy.joints import HINGE_INDEX, HINGES, SIDES
from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.scalar import smoothstep

_STRAIGHT_PART, _STRAIGHT_RAD, _BENT_RAD = 0.65, math.radians(40), math.radians(85)
_OVERHEAD_PART = 0.5
_OVERHEAD_COS, _LEVEL_COS = math.cos(math.radians(120)), math.cos(math.radians(85))

_ELBOWS = [HINGE_INDEX[f"{side}_elbow"] for side in SIDES]
_SHOULDERS = [HINGE_INDEX[f"{side}_shoulder_raise"] for side in SIDES]


def parts_of_caps(state: BodyState | None) -> tuple[Floats, Floats]:
    """What is left of each hinge's negative and positive cap in this pose."""
    negative, positive = np.ones(len(HINGES)), np.ones(len(HINGES))
    if state is None:
        return negative, positive
    spine = quat.rotate(state.segments[CHEST].rotation, vec.Z)
    for arm, shoulder, elbow in zip(ARM_SEGMENTS, _SHOULDERS, _ELBOWS, strict=True):
        straight = smoothstep(_BENT_RAD, _STRAIGHT_RAD, float(state.angles_rad[elbow]))
        positive[elbow] = 1.0 - straight * (1.0 - _STRAIGHT_PART)
        hanging = vec.dot(quat.rotate(state.segments[arm[1]].rotation, vec.Z), spine)
        if overhead := smoothstep(_LEVEL_COS, _OVERHEAD_COS, hanging):
            part = 1.0 - overhead * (1.0 - _OVERHEAD_PART)
            negative[shoulder : shoulder + 3] = positive[shoulder + 1 : shoulder + 3] = part
    return negative, positive
