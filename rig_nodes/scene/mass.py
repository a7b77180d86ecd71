"""How a body's mass lies, given its shapes and an even density."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.shapes import Box, Capsule, Plane, Shape, Sphere
from rig_nodes.spatial.vec import Vec3

_SHAPELESS_RADIUS_M = 0.1


class MassDistribution(NamedTuple):
    body_from_principal: Pose
    """At the centre of mass, along the principal axes."""

    inertia_kg_m2: Vec3


def mass_distribution(shapes: Sequence[Shape], mass_kg: float) -> MassDistribution:
    solids = [shape for shape in shapes if not isinstance(shape, Plane)]
    solids = solids or [Sphere(_SHAPELESS_RADIUS_M, ORIGIN)]
    if len(solids) == 1:
        moments = _volume_and_moments(solids[0])[1]
        return MassDistribution(solids[0].pose, vec.scale(moments, mass_kg))
    volumes, each_moments = zip(*map(_volume_and_moments, solids), strict=True)
    masses = mass_kg * np.array(volumes) / sum(volumes)
    centre = masses @ np.array([solid.pose.position for solid in solids]) / mass_kg
    tensor = np.zeros((3, 3))
    for solid, own, mass in zip(solids, each_moments, masses, strict=True):
        axes = np.array([quat.rotate(solid.pose.rotation, axis) for axis in (vec.X, vec.Y, vec.Z)])
        arm = np.array(solid.pose.position) - centre
        tensor += mass * (axes.T @ np.diag(own) @ axes + arm @ arm * np.eye(3) - np.outer(arm, arm))
    inertia, principal = np.linalg.eigh(tensor)
    x, y = tuple(principal[:, 0].tolist()), tuple(principal[:, 1].tolist())
    frame = Pose(tuple(centre.tolist()), quat.from_axes(x, y, vec.cross(x, y)))
    return MassDistribution(frame, tuple(inertia.tolist()))


def _volume_and_moments(solid: Box | Sphere | Capsule) -> tuple[float, Vec3]:
    """The moments of inertia are for one kilogram, about the solid's own axes."""
    if isinstance(solid, Box):
        x, y, z = (half * half / 3.0 for half in solid.half_extents_m)
        return 8.0 * math.prod(solid.half_extents_m), (y + z, x + z, x + y)
    radius = solid.radius_m
    shaft = solid.shaft_m if isinstance(solid, Capsule) else 0.0
    tube, caps = math.pi * radius**2 * shaft, 4.0 / 3.0 * math.pi * radius**3
    along = tube * radius**2 / 2 + caps * 0.4 * radius**2
    across = tube * (radius**2 / 4 + shaft**2 / 12) + caps * (
        0.4 * radius**2 + shaft**2 / 4 + 3 * shaft * radius / 8
    )
    return tube + caps, vec.scale((across, across, along), 1.0 / (tube + caps))
