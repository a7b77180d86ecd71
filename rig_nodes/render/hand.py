"""A palm and five jointed fingers, in the frame of the hand segment."""

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

from rig_nodes.anatomy.hand_pose import Curls
from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.render import pieces
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3


class _Finger(NamedTuple):
    knuckle: Vec3
    length_m: float
    radius_m: float
    spread_rad: float


# The left hand of the default body, hanging: the thumb is toward +x and the palm faces -y.
_FINGERS = (
    _Finger((0.029, 0.0, -0.090), 0.086, 0.0095, 0.10),
    _Finger((0.010, 0.0, -0.091), 0.094, 0.0097, 0.02),
    _Finger((-0.009, 0.0, -0.086), 0.088, 0.0092, -0.07),
    _Finger((-0.027, 0.0, -0.078), 0.072, 0.0083, -0.18),
)
_BONE_PARTS = (0.45, 0.30, 0.25)
_CLOSED_RAD = tuple(map(math.radians, (88, 92, 55)))
_AT_EASE_RAD = math.radians(6)
_TIP_TAPER = 0.78

_THUMB_OPEN = ((0.018, -0.006, -0.018), (0.045, -0.016, -0.047), (0.063, -0.022, -0.073))
_THUMB_OPEN_TIP = (0.076, -0.024, -0.096)
_THUMB_CLOSED = ((0.018, -0.006, -0.018), (0.038, -0.032, -0.036), (0.034, -0.056, -0.058))
_THUMB_CLOSED_TIP = (0.018, -0.060, -0.079)
_THUMB_RADII_M = (0.017, 0.012, 0.0105, 0.009)

_PALM_CENTRE, _PALM_CORE_M, _PALM_RADII_M = (
    (0.001, 0.0, -0.053),
    (0.023, 0.0, 0.027),
    (0.0135, 0.0135),
)
_HEEL, _HEEL_RADII_M = (0.0, -0.002, -0.04), (0.025, 0.016)

_CUPPED_RAD = math.radians(24)
"""A closing hand tips back at the wrist, which brings the hollow of the fist onto the grip."""


@lru_cache(maxsize=8)
def hand_pieces(side: int, curls: Curls, size: float, colour: Vec3) -> Floats:
    """`size` is 1 for the default body. The table is shared: do not change it."""
    sign = SIDE_SIGNS[side]
    cup_rad = _CUPPED_RAD * math.sqrt(max(0.0, sum(curls[1:]) / len(_FINGERS)))
    cupped = quat.about(vec.X, sign * cup_rad)

    def placed(point: Vec3) -> Vec3:
        return quat.rotate(cupped, on_side(point, sign))

    thumb = zip((*_THUMB_OPEN, _THUMB_OPEN_TIP), (*_THUMB_CLOSED, _THUMB_CLOSED_TIP), strict=True)
    chains = [list(zip((vec.lerp(*ends, curls[0]) for ends in thumb), _THUMB_RADII_M, strict=True))]
    chains += [_joints(finger, curl) for finger, curl in zip(_FINGERS, curls[1:], strict=True)]
    table = pieces.table_of(
        [
            pieces.rod(vec.ZERO, placed(_HEEL), _HEEL_RADII_M, colour),
            pieces.piece(Pose(placed(_PALM_CENTRE), cupped), _PALM_CORE_M, _PALM_RADII_M, colour),
            *(
                pieces.rod(placed(start), placed(end), (near_m, far_m), colour)
                for chain in chains
                for (start, near_m), (end, far_m) in itertools.pairwise(chain)
            ),
        ]
    )
    for lengths in (pieces.CENTRE, pieces.CORE, pieces.RADII):
        table[:, lengths] *= size
    return table


def _joints(finger: _Finger, curl: float) -> list[tuple[Vec3, float]]:
    """From the knuckle to the tip, each with its radius."""
    joints = [(finger.knuckle, finger.radius_m)]
    bend_rad, along = 0.0, 0.0
    for part, closed_rad in zip(_BONE_PARTS, _CLOSED_RAD, strict=True):
        bend_rad += _AT_EASE_RAD + curl * (closed_rad - _AT_EASE_RAD)
        along += part
        bone = (finger.spread_rad * (1.0 - curl), -math.sin(bend_rad), -math.cos(bend_rad))
        radius_m = finger.radius_m * (1.0 + along * (_TIP_TAPER - 1.0))
        joints.append((vec.add_scaled(joints[-1][0], bone, part * finger.length_m), radius_m))
    return joints
