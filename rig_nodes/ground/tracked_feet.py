"""Blends the feet's targets from the gait's to those of foot trackers."""

from collections.abc import Sequence

from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import move_toward, smoothstep

_EASE_S = 0.25
_LIFTED_M = 0.03


class TrackedFeet:
    def __init__(self, ankle_height_m: float) -> None:
        self._ankle_height_m = ankle_height_m
        self.fraction = 1.0

    def step(self, *, is_free: bool) -> None:
        """The legs are not free while they walk by the stick, climb, fall or sit on a seat."""
        self.fraction = move_toward(self.fraction, float(is_free), TICK_S / _EASE_S)

    def blended(
        self,
        ankles: Sequence[Pose],
        planted: Sequence[bool],
        target: BodyTarget,
        room: Pose,
        ground_z_m: Sequence[float],
    ) -> tuple[tuple[Pose, Pose], tuple[bool, bool]]:
        """Each ankle, and whether it is planted. A foot stands on the ground that is under it."""
        feet, down = list(ankles), list(planted)
        for side, tracked in enumerate(target.feet):
            weight = target.feet_tracked[side] * smoothstep(0.0, 1.0, self.fraction)
            if not weight:
                continue
            lowest_m = self._ankle_height_m * max(quat.rotate(tracked.rotation, vec.Z)[2], 0.5)
            height_m = max(tracked.position[2] - target.floor_z_m, lowest_m)
            (x, y, _), rotation = room.compose(tracked)
            ankle = Pose((x, y, ground_z_m[side] + height_m), rotation)
            feet[side] = feet[side].blend(ankle, weight)
            if weight > 0.5:
                down[side] = height_m < self._ankle_height_m + _LIFTED_M
        return (feet[0], feet[1]), (down[0], down[1])
