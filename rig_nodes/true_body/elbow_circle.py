"""The circle that an elbow can swivel on, and the swivel that keeps it out of the floor."""

import math
from typing import NamedTuple

from rig_nodes.anatomy.proportions import Proportions
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp, smoothstep, soft_positive
from rig_nodes.spatial.vec import Vec3

ELBOW_RADIUS = 0.03
"""As a fraction of the player's height."""

_ONSET_RAD, _LEVEL_RAD = math.radians(30), math.radians(90)
_SINKING_KNEE, _LEAST_M = 0.05, 0.01


class ElbowCircle(NamedTuple):
    """Round the line from the shoulder to the wrist, in the room."""

    along: Vec3
    centre_z_m: float
    radius_m: float


def elbow_circle(body: Proportions, shoulder: Vec3, wrist: Vec3) -> ElbowCircle:
    reach = vec.sub(wrist, shoulder)
    upper_m, lower_m = body.upper_arm_m, body.forearm_m
    along, reach_m = vec.unit(reach), max(vec.norm(reach), _LEAST_M)
    out_m = clamp((reach_m**2 + upper_m**2 - lower_m**2) / (2.0 * reach_m), -upper_m, upper_m)
    return ElbowCircle(along, shoulder[2] + out_m * along[2], math.sqrt(upper_m**2 - out_m**2))


def swung_above(toward: Vec3, circle: ElbowCircle, lowest_z_m: float, side_sign: float) -> Vec3:
    """The elbow's direction, swung out as far as it takes to stay above a height, up to level."""
    along, centre_z_m, radius_m = circle
    room_m = max(centre_z_m - lowest_z_m, 0.0)
    down = vec.unit(vec.reject((0.0, 0.0, -1.0), along))
    sunk = soft_positive(1.0 - room_m / max(-down[2] * radius_m, _LEAST_M), _SINKING_KNEE)
    if sunk == 0.0:
        return toward
    out = vec.scale(vec.cross(along, down), side_sign)
    out_rad = math.atan2(vec.dot(toward, out), vec.dot(toward, down))
    least_rad = math.acos(1.0 - sunk)
    # One that is level on the inner side is clear of the floor already.
    part = smoothstep(0.0, _ONSET_RAD, least_rad) * smoothstep(-_LEVEL_RAD, -_ONSET_RAD, out_rad)
    out_rad += part * max(least_rad - out_rad, 0.0)
    return vec.add_scaled(vec.scale(down, math.cos(out_rad)), out, math.sin(out_rad))
