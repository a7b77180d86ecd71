"""Our shapes as boxes, spheres and cylinders, which are all that URDF and markers share."""

from typing import Literal, NamedTuple

from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Capsule, Plane, Shape, Sphere
from rig_nodes.spatial.vec import Vec3

_PLANE_SLAB_M = (100.0, 100.0, 0.02)


class Solid(NamedTuple):
    kind: Literal["box", "sphere", "cylinder"]
    pose: Pose
    size_m: Vec3
    """Of the box round it. A cylinder lies along z."""


def solids_of(shape: Shape) -> list[Solid]:
    """A mesh has none."""

    def along_z(z_m: float) -> Pose:
        return shape.pose.compose(Pose((0.0, 0.0, z_m)))

    match shape:
        case Box():
            return [Solid("box", shape.pose, vec.scale(shape.half_extents_m, 2.0))]
        case Plane():
            return [Solid("box", along_z(-_PLANE_SLAB_M[2] / 2), _PLANE_SLAB_M)]
        case Sphere():
            return [Solid("sphere", shape.pose, (2.0 * shape.radius_m,) * 3)]
        case Capsule():
            width_m, shaft_m = 2.0 * shape.radius_m, shape.shaft_m
            ends = [Solid("sphere", along_z(z * shaft_m), (width_m,) * 3) for z in (-0.5, 0.5)]
            shaft = Solid("cylinder", shape.pose, (width_m, width_m, shaft_m))
            return [*ends, shaft] if shaft_m > 0.0 else ends[:1]
    return []
