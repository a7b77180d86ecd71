"""Where a hand grasps a body: at a grab point, round a handle, or on a bare surface.

Everything here is in the body's frame, and a hand's pose is its grip frame.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rig_nodes.scene.model import Handle, SceneBody
from rig_nodes.spatial import quat, rays, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere, outer_radius_m
from rig_nodes.spatial.vec import Vec3

REACH_M = 0.06
"""The grab radius, from the centre of the fist."""

_THICKEST_HANDLE_M = 0.055
"""A shape of up to this radius is a handle, whether or not the scene says so."""

_FIST_RADIUS_M = 0.02
"""A handle of this radius runs through the centre of the fist. A thicker one lies further out."""

_PALM_M = 0.025
_FLAT_RADIUS_M = 0.2
_NEAR_M = 0.005


class GraspPoint(NamedTuple):
    point: Vec3
    """The fist's centre on a surface, or a point on a handle's axis."""

    radius_m: float
    rotation: Quat | None = None
    """The hand's rotation, if the body prescribes one."""

    handle: Handle | None = None

    @property
    def is_broad(self) -> bool:
        """Whether it is on a bare surface."""
        return self.handle is None and self.rotation is None

    @property
    def axis(self) -> Vec3:
        """The handle's direction, or zero if there is nothing to slide along."""
        if self.handle is None:
            return vec.ZERO
        return vec.unit(vec.sub(self.handle.end, self.handle.start), vec.ZERO)

    def slid(self, by_m: float) -> "GraspPoint":
        if self.handle is None:
            return self
        return _on_handle(self.handle, vec.add_scaled(self.point, self.axis, by_m))

    def aligned(self, rotation: Quat) -> Quat:
        """The hand rotation nearest to the given one that fits this grasp."""
        if self.rotation is not None or self.axis == vec.ZERO:
            return self.rotation or rotation
        thumb = quat.rotate(rotation, vec.X)
        along = vec.scale(self.axis, math.copysign(1.0, vec.dot(thumb, self.axis)))
        return quat.multiply(quat.shortest_arc(thumb, along), rotation)

    def hand(self, rotation: Quat, palm_sign: float) -> Pose:
        """The hand's pose. `palm_sign` is the sign of y on the palm's side of the grip frame."""
        if self.handle is None:
            return Pose(self.point, rotation)
        out_m = palm_sign * max(self.radius_m - _FIST_RADIUS_M, 0.0)
        outward = vec.reject(quat.rotate(rotation, (0.0, out_m, 0.0)), self.axis)
        return Pose(vec.sub(self.point, outward), rotation)


def choose_grasp(body: SceneBody, fist: Vec3, surface: Vec3, normal: Vec3) -> GraspPoint:
    """Chooses a grasp, given the nearest surface. Marked ones in reach come first."""
    if grasp := marked_grasp(body, fist) or thin_grasp(body, fist, surface):
        return grasp
    size_m = min([_FLAT_RADIUS_M, *map(_half_thickness_m, _primitives_at(body, surface, normal))])
    inside = vec.dot(vec.sub(fist, surface), normal) < 0.0
    return GraspPoint(fist if inside else vec.add_scaled(surface, normal, _PALM_M), size_m)


def marked_grasp(body: SceneBody, fist: Vec3) -> GraspPoint | None:
    """The nearest of the scene's grab points and handles that is within reach."""
    marked = [GraspPoint(g.pose.position, g.radius_m, g.pose.rotation) for g in body.grab_points]
    marked += [_on_handle(handle, fist) for handle in body.handles]
    choices = [each for each in marked if _gap_m(each, fist) <= REACH_M]
    return min(choices, key=lambda each: _gap_m(each, fist), default=None)


def thin_grasp(body: SceneBody, fist: Vec3, surface: Vec3) -> GraspPoint | None:
    """A grasp round the shape at a surface point, if the fingers can close round that."""
    thin = [_on_handle(handle, fist) for shape in body.shapes for handle in _as_handle(shape)]
    choices = [each for each in thin if _gap_m(each, surface) <= each.radius_m]
    return min(choices, key=lambda each: _gap_m(each, fist), default=None)


def extent_m(body: SceneBody, point: Vec3) -> float:
    """The radius about a point that contains the whole of a movable body."""
    return max(
        (math.dist(shape.pose.position, point) + outer_radius_m(shape) for shape in body.shapes),
        default=0.0,
    )


def _primitives_at(body: SceneBody, surface: Vec3, normal: Vec3) -> Iterator[Shape]:
    """The shapes that have a point of the body's surface. Meshes count as flat."""
    outside, inward = vec.add_scaled(surface, normal, _NEAR_M), vec.scale(normal, -1.0)
    for shape in body.shapes:
        hit = None if isinstance(shape, Mesh) else rays.entry(shape, ORIGIN, outside, inward)
        if hit and hit[0] < 2.0 * _NEAR_M:
            yield shape


def _gap_m(grasp: GraspPoint, point: Vec3) -> float:
    return math.dist(grasp.point, point) - grasp.radius_m


def _on_handle(handle: Handle, near: Vec3) -> GraspPoint:
    line = vec.sub(handle.end, handle.start)
    part = clamp(vec.dot(vec.sub(near, handle.start), line) / (vec.dot(line, line) or 1.0), 0, 1)
    radii_m = handle.radii_m
    index, rest = divmod(part * (len(radii_m) - 1), 1.0)
    here_m, next_m = radii_m[int(index)], radii_m[min(int(index) + 1, len(radii_m) - 1)]
    point = vec.add_scaled(handle.start, line, part)
    return GraspPoint(point, here_m + (next_m - here_m) * rest, None, handle)


def _as_handle(shape: Shape) -> Iterator[Handle]:
    """A ball or a small block is a handle of no length."""
    if isinstance(shape, Box):
        sizes = sorted(zip(shape.half_extents_m, (vec.X, vec.Y, vec.Z), strict=True))
        radius_m, (half_m, axis) = sizes[1][0], sizes[2]
        half = vec.scale(axis, half_m - radius_m)
    elif isinstance(shape, Capsule):
        radius_m, half = shape.radius_m, (0.0, 0.0, 0.5 * shape.shaft_m)
    elif isinstance(shape, Cylinder):
        radius_m = shape.radius_m
        half = (0.0, 0.0, max(0.5 * shape.length_m - radius_m, 0.0))
    elif isinstance(shape, Sphere):
        radius_m, half = shape.radius_m, vec.ZERO
    else:
        return
    if radius_m <= _THICKEST_HANDLE_M:
        yield Handle(shape.pose.apply(vec.scale(half, -1.0)), shape.pose.apply(half), (radius_m,))


def _half_thickness_m(shape: Shape) -> float:
    if isinstance(shape, Box):
        return min(shape.half_extents_m)
    if isinstance(shape, Cylinder):
        return min(shape.radius_m, 0.5 * shape.length_m)
    return shape.radius_m if isinstance(shape, Sphere | Capsule) else _FLAT_RADIUS_M
