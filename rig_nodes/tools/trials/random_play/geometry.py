"""Signed distances to shapes. They use no engine, so that they can check one."""

from collections.abc import Iterable

import numpy as np

from rig_nodes.scene.model import SceneBody
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Capsule, Cylinder, Plane, Shape, Sphere
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.trial_run import Array, length

_GRADIENT_STEPS_M = 1e-4 * np.vstack([np.zeros(3), np.eye(3)])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])


def pose_row(pose: Pose) -> tuple[float, ...]:
    """Arrays of poses end in an axis of seven: the position, and then the quaternion."""
    return (*pose.position, *pose.rotation)


def rotate(rotations: Array, vectors: Array) -> Array:
    twice = 2.0 * np.cross(rotations[..., :3], vectors)
    return np.asarray(vectors + rotations[..., 3:] * twice + np.cross(rotations[..., :3], twice))


def apply(poses: Array, points: Array) -> Array:
    return np.asarray(poses[..., :3] + rotate(poses[..., 3:], points))


def unapply(poses: Array, points: Array) -> Array:
    return rotate(poses[..., 3:] * _CONJUGATE, points - poses[..., :3])


def signed_distance_m(shapes: Iterable[Shape], points: Array) -> Array:
    """From points in a body's frame to the nearest of its shapes. Negative inside."""
    distances_m = [
        _to_shape_m(shape, unapply(np.array(pose_row(shape.pose)), points)) for shape in shapes
    ]
    return np.asarray(np.min(distances_m, axis=0))


def _to_shape_m(shape: Shape, points: Array) -> Array:
    if isinstance(shape, Plane):
        return points[..., 2]
    if isinstance(shape, Sphere):
        return length(points) - shape.radius_m
    if isinstance(shape, Capsule):
        along_m = np.clip(points[..., 2:], -0.5 * shape.shaft_m, 0.5 * shape.shaft_m)
        return length(points - along_m * vec.Z) - shape.radius_m
    if isinstance(shape, Box):
        past_m = np.abs(points) - shape.half_extents_m
    elif isinstance(shape, Cylinder):
        out_m, along_m = length(points[..., :2]), np.abs(points[..., 2])
        past_m = np.stack((out_m - shape.radius_m, along_m - 0.5 * shape.length_m), axis=-1)
    else:
        raise NotImplementedError("no shipped scene has a mesh for a collider")
    return np.asarray(length(np.maximum(past_m, 0.0)) + np.minimum(past_m.max(axis=-1), 0.0))


def nearest_surface(body: SceneBody, pose: Pose, point: Vec3) -> tuple[Vec3, Vec3]:
    """The point of a body's surface that is nearest to a point of the world, and its normal."""
    distance_m, *stepped_m = signed_distance_m(
        body.shapes, _GRADIENT_STEPS_M + pose.unapply(point)
    ).tolist()
    x, y, z = (each - distance_m for each in stepped_m)
    normal = Pose(vec.ZERO, pose.rotation).apply(vec.unit((x, y, z), vec.Z))
    return vec.add_scaled(point, normal, -distance_m), normal


def inscribed_spheres(shape: Shape) -> list[tuple[Vec3, float]]:
    """The centres and radii of spheres inside a shape, along its longest axis."""
    if isinstance(shape, Sphere):
        return [(shape.pose.position, shape.radius_m)]
    if isinstance(shape, Capsule):
        end, radius_m = vec.scale(vec.Z, 0.5 * shape.shaft_m), shape.radius_m
    elif isinstance(shape, Cylinder):
        radius_m = min(shape.radius_m, 0.5 * shape.length_m)
        end = vec.scale(vec.Z, 0.5 * shape.length_m - radius_m)
    elif isinstance(shape, Box):
        radius_m = min(shape.half_extents_m)
        half_m, axis = max(zip(shape.half_extents_m, (vec.X, vec.Y, vec.Z), strict=True))
        end = vec.scale(axis, half_m - radius_m)
    else:
        return []
    return [(shape.pose.apply(vec.scale(end, part)), radius_m) for part in (-1.0, 0.0, 1.0)]
