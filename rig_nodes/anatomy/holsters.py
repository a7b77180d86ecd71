"""Where things can be stowed on the body."""

from typing import NamedTuple

from rig_nodes.anatomy.segments import SEGMENT_INDEX
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

# The segment, and the place on it in parts of the body's height.
_PLACES = {
    "left_back": ("chest", (-0.075, 0.06, 0.15)),
    "right_back": ("chest", (-0.075, -0.06, 0.15)),
    "left_hip": ("pelvis", (0.0, 0.12, 0.03)),
    "right_hip": ("pelvis", (0.0, -0.12, 0.03)),
    "left_thigh": ("left_thigh", (0.0, 0.06, -0.135)),
    "right_thigh": ("right_thigh", (0.0, -0.06, -0.135)),
}
HOLSTER_NAMES = tuple(_PLACES)


class Holster(NamedTuple):
    name: str
    segment: int
    in_segment: Vec3


def holsters_of(height_m: float) -> tuple[Holster, ...]:
    return tuple(
        Holster(name, SEGMENT_INDEX[segment], vec.scale(place, height_m))
        for name, (segment, place) in _PLACES.items()
    )
