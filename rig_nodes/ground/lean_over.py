"""Keeps the hips behind an obstacle that the player leans over.

The True Body cannot see a table, so it may put the hips inside it. The body is then tilted about
the eyes as far as the legs reach, and the room moves only by what remains.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about
from rig_nodes.spatial.vec import Vec3

_TIPTOE_PER_STOOP = 0.2
_MOST_TIP_RAD = math.radians(30)
_SHIFT_M_S, _RETURN_M_S = 2.0, 0.4

Limit = tuple[Vec3, Vec3]
"""A point and a level normal, in the world: the hips must stay on the normal's side."""

LIMIT_SPARE_M = 0.003
"""A limit lies this far outside the place where the room would be pushed back."""


class LeanOver:
    def __init__(self, skeleton: Skeleton) -> None:
        self._hip_height_m = skeleton.proportions.hip_height_m
        self._eye_height_m = skeleton.eye_height_m
        self._shift_in_room = vec.ZERO

    def applied(self, target: BodyTarget, room: Pose, limits: Iterable[Limit]) -> BodyTarget:
        hips, eyes = target.pelvis.position, target.head.position
        wanted = vec.ZERO
        for point, normal in limits:
            outward = vec.level(quat.unrotate(room.rotation, normal))
            depth_m = vec.dot(vec.sub(room.unapply(point), vec.add(hips, wanted)), outward)
            if depth_m > 0.0 and vec.dot(vec.sub(hips, eyes), outward) > 0.0:
                wanted = vec.add_scaled(wanted, outward, depth_m)
        if wanted == self._shift_in_room == vec.ZERO:
            return target
        speed_m_s = _SHIFT_M_S if wanted != vec.ZERO else _RETURN_M_S
        change = vec.limit(vec.sub(wanted, self._shift_in_room), speed_m_s * TICK_S)
        self._shift_in_room = vec.add(self._shift_in_room, change)

        back = vec.sub(hips, eyes)
        length_m = vec.norm(back)
        stoop_m = max(self._eye_height_m + target.floor_z_m - eyes[2], 0.0)
        highest_z_m = target.floor_z_m + self._hip_height_m + _TIPTOE_PER_STOOP * stoop_m
        least_drop_m = max(eyes[2] - max(highest_z_m, hips[2]), 0.0)
        furthest_m = math.sqrt(max(length_m**2 - least_drop_m**2, 0.0))
        x, y, _ = vec.limit(vec.level(vec.add(back, self._shift_in_room)), furthest_m)
        shifted = (x, y, -math.sqrt(max(length_m**2 - x * x - y * y, 0.0)))
        tip = quat.to_rotation_vector(quat.shortest_arc(vec.unit(back), vec.unit(shifted)))
        motion = turn_about(eyes, quat.from_rotation_vector(vec.limit(tip, _MOST_TIP_RAD)))
        return replace(
            target, pelvis=motion.compose(target.pelvis), chest=motion.compose(target.chest)
        )
