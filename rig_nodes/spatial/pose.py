"""Rigid transforms. Name one for both frames: `world_from_room.compose(room_from_head)`."""

from typing import NamedTuple

from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.quat import Quat, multiply, rotate
from rig_nodes.spatial.vec import Vec3

_new = tuple.__new__


class Pose(NamedTuple):
    position: Vec3 = vec.ZERO
    rotation: Quat = quat.IDENTITY

    # These four are most of a tick's arithmetic, so they make as few calls as they can.

    def apply(self, point: Vec3) -> Vec3:
        """A point of the inner frame, in the outer one."""
        (x, y, z), rotation = self
        dx, dy, dz = rotate(rotation, point)
        return (x + dx, y + dy, z + dz)

    def unapply(self, point: Vec3) -> Vec3:
        """A point of the outer frame, in the inner one."""
        (x, y, z), (qx, qy, qz, qw) = self
        return rotate((qx, qy, qz, -qw), (point[0] - x, point[1] - y, point[2] - z))

    def compose(self, inner: "Pose") -> "Pose":
        (x, y, z), rotation = self
        dx, dy, dz = rotate(rotation, inner[0])
        return _new(Pose, ((x + dx, y + dy, z + dz), multiply(rotation, inner[1])))

    def relative(self, other: "Pose") -> "Pose":
        """`other`, as seen from this frame."""
        (x, y, z), (qx, qy, qz, qw) = self
        (ox, oy, oz), rotation = other
        back = (-qx, -qy, -qz, qw)
        return _new(Pose, (rotate(back, (ox - x, oy - y, oz - z)), multiply(back, rotation)))

    def inverse(self) -> "Pose":
        return Pose(self.unapply(vec.ZERO), quat.inverse(self.rotation))

    def moved(self, offset: Vec3) -> "Pose":
        """Shifted in the outer frame."""
        return Pose(vec.add(self.position, offset), self.rotation)

    def blend(self, other: "Pose", part: float) -> "Pose":
        return Pose(
            vec.lerp(self.position, other.position, part),
            quat.slerp(self.rotation, other.rotation, part),
        )


ORIGIN = Pose()


def turn_about(pivot: Vec3, rotation: Quat) -> Pose:
    """The motion that turns everything round a fixed point."""
    return Pose(vec.sub(pivot, quat.rotate(rotation, pivot)), rotation)
