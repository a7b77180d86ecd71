"""From a document's axes (+Y up, -Z forward) to the world's (z up, x forward)."""

from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.vec import Vec3


def vector_to_world(vector: Vec3, factor: float = 1.0) -> Vec3:
    x, y, z = vector
    # Subtracting from zero keeps -0.0 out of traces.
    return (0.0 - z * factor, 0.0 - x * factor, y * factor)


def sizes_to_world(sizes: Vec3) -> Vec3:
    """For one number along each axis that has no direction: an extent or a scale."""
    x, y, z = sizes
    return (z, x, y)


def rotation_to_world(rotation: Quat) -> Quat:
    return (*vector_to_world(rotation[:3]), rotation[3])
