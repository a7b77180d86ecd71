"""Tests whether a pose of the ragdoll, or of what it holds, would overlap a solid."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise, product

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.interface.proximity import Surface
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere, prism_in
from rig_nodes.spatial.vec import Vec3

_TOLERANCE_M, _FLOOR_TOLERANCE_M = 0.004, 0.01
"""The engine resolves an overlap this shallow gently."""

_FLOOR_NORMAL_Z = 0.7
_SWEEP_SPACING_M = 0.015

_LIGHTEST_SOLID_KG = 10.0
"""The ragdoll pushes lighter dynamic bodies out of its way."""

_AXES = tuple(vec.scale(axis, sign) for axis in (vec.X, vec.Y, vec.Z) for sign in (1.0, -1.0))


class Clearance:
    """Uses only ray and closest-point queries, so nothing is moved to test a pose."""

    def __init__(self, physics_scene: PhysicsScene, skeleton: Skeleton) -> None:
        self._physics_scene, self._skeleton = physics_scene, skeleton

    def solids_near(self, centre: Vec3, within_m: float, ignored: Container[int]) -> list[Surface]:
        surfaces = self._physics_scene.proximity.surfaces(centre, within_m)
        return [each for each in surfaces if each.body not in ignored and self._is_solid(each.body)]

    def segments_fit(
        self, poses: Sequence[Pose], segments: Iterable[int], ignored: Container[int]
    ) -> bool:
        return not any(
            surface.gap_m < radius_m - _FLOOR_TOLERANCE_M or surface.normal[2] < _FLOOR_NORMAL_Z
            for segment in segments
            for shape in self._skeleton.segments[segment].colliders
            for centre, radius_m in _spheres_along(shape)
            for surface in self.solids_near(
                poses[segment].apply(centre), radius_m - _TOLERANCE_M, ignored
            )
        )

    def is_line_clear(self, start: Vec3, end: Vec3) -> bool:
        return self._physics_scene.cast([Ray(start, end)])[0].body == NO_BODY

    def sweep_is_clear(
        self, before: Sequence[Vec3], after: Sequence[Vec3], ignored: Container[int]
    ) -> bool:
        """Whether no solid lies between two places of a chain of points, such as an arm."""
        rays = []
        for (old, old_end), (new, new_end) in zip(pairwise(before), pairwise(after), strict=True):
            count = math.ceil(math.dist(old, old_end) / _SWEEP_SPACING_M)
            for part in (at / count for at in range(1, count + 1)):
                rays.append(Ray(vec.lerp(old, old_end, part), vec.lerp(new, new_end, part)))
        hits = self._physics_scene.cast([ray for ray in rays if ray.start != ray.end])
        return not any(
            hit.body != NO_BODY and hit.body not in ignored and self._is_solid(hit.body)
            for hit in hits
        )

    def outline(self, bodies: Sequence[int], fist: Vec3) -> list[Vec3]:
        """The corners of what a fist holds, each drawn in by the tolerance."""
        physics_scene, corners = self._physics_scene, []
        for index in bodies:
            for shape in physics_scene.shaped(index).shapes:
                pose = physics_scene.pose(index).compose(shape.pose)
                corners += [
                    vec.toward(pose.apply(c), fist, _FLOOR_TOLERANCE_M) for c in _corners(shape)
                ]
        return corners

    def held_fits(self, bodies: Sequence[int], motion: Pose, fist: Vec3) -> bool:
        """Whether no solid would lie between a fist and the corners of the moved bodies."""
        corners = self.outline(bodies, motion.unapply(fist))
        rays = [Ray(fist, motion.apply(corner)) for corner in corners]
        return all(hit.body in (NO_BODY, *bodies) for hit in self._physics_scene.cast(rays))

    def _is_solid(self, index: int) -> bool:
        body = self._physics_scene.scene.bodies[index]
        is_light = body.kind == "dynamic" and body.mass_kg < _LIGHTEST_SOLID_KG and not body.member
        return not is_light and bool(body.mask & 1)


def _spheres_along(shape: Shape) -> Iterator[tuple[Vec3, float]]:
    """Spheres that fill a capsule, closely enough that no wall fits between two."""
    assert isinstance(shape, Capsule)
    radius_m = max(shape.radius_m, 1.5 * _FLOOR_TOLERANCE_M)
    gaps = math.ceil(shape.shaft_m / radius_m)
    for at in range(gaps + 1):
        yield shape.pose.apply((0.0, 0.0, shape.shaft_m * (at / max(gaps, 1) - 0.5))), radius_m


def _corners(shape: Shape) -> Sequence[Vec3]:
    """The outermost points of a shape, in its own frame."""
    if isinstance(shape, Box):
        x, y, z = shape.half_extents_m
        return list(product((x, -x), (y, -y), (z, -z)))
    if isinstance(shape, Mesh):
        return [max(shape.vertices, key=lambda vertex: vec.dot(vertex, axis)) for axis in _AXES]
    if isinstance(shape, Cylinder):
        return prism_in(shape, sides=4).vertices
    if isinstance(shape, Sphere):
        return [vec.scale(axis, shape.radius_m) for axis in _AXES]
    if isinstance(shape, Capsule):
        ends = (vec.scale(vec.Z, half * shape.shaft_m) for half in (0.5, -0.5))
        return [vec.add_scaled(end, axis, shape.radius_m) for end in ends for axis in _AXES]
    return []
