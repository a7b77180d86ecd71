"""The legs' poses when they have nothing to stand on."""

import math
from typing import Literal

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import Proportions, on_side
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

Relaxed = Literal["hanging", "climbing", "mantling", "lying", "on_side", "sitting"]

_POSES: dict[Relaxed, tuple[Vec3, float]] = {
    "hanging": ((0.08, 0.0, -0.93), math.radians(25)),
    # Knees wide, so that a wall keeps the body from turning about one hand.
    "climbing": ((0.06, 0.2, -0.955), math.radians(25)),
    # Feet back, so that the knees stay out of the ledge.
    "mantling": ((-0.3, 0.0, -0.9), math.radians(25)),
    "lying": ((0.0, 0.0, -0.995), math.radians(45)),
    # Knees drawn up, so that the body does not roll.
    "on_side": ((0.15, 0.0, -0.75), math.radians(45)),
    "sitting": ((0.62, 0.0, -0.45), 0.1),
}
"""From the left hip to its ankle in leg lengths, and how far the toes point down."""


def relaxed_ankles(body: Proportions, pelvis: Pose, how: Relaxed) -> list[Pose]:
    """In the pelvis's frame. Legs that lie are in line with the body, and the others hang level."""
    offset, toes_down_rad = _POSES[how]
    level = quat.about(vec.Z, quat.heading_rad(pelvis.rotation))
    frame = quat.IDENTITY if how in ("lying", "on_side") else quat.relative(pelvis.rotation, level)
    if how == "lying" and quat.rotate(pelvis.rotation, vec.X)[2] > 0.0:
        # On the back, the legs stay on the floor as the body sits up.
        up = quat.rotate(pelvis.rotation, vec.Z)
        along = quat.unrotate(pelvis.rotation, vec.unit(vec.level(up), up))
        frame = quat.shortest_arc(vec.Z, along)
    rotation = quat.multiply(frame, quat.about(vec.Y, toes_down_rad))
    leg_m = body.thigh_m + body.shank_m
    ankles = []
    for sign in SIDE_SIGNS:
        hip, way = on_side(body.hip_in_pelvis, sign), quat.rotate(frame, on_side(offset, sign))
        ankles.append(Pose(vec.add_scaled(hip, way, leg_m), rotation))
    return ankles
