"""When a moving convex shape first hits another, by conservative advancement."""

import math
from collections.abc import Callable, Sequence

from rig_nodes.physics.bodies.bounds import inner_radius_m
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Capsule, Cylinder, Mesh, Shape, Sphere, outer_radius_m
from rig_nodes.spatial.vec import Vec3

ClosestPoints = Callable[[Pose, float], Sequence[tuple[Vec3, float]]]
"""Given the shape's pose and a range: the normal toward it and the distance of what is in range."""

_MIN_RADIUS_M = 0.004
"""Thinner shapes count as this thick, since an engine's margins are not much less."""

# These are fractions of the shape's inner radius.
_SAFE_TRAVEL = 0.7
_TOUCHING, _TOLERANCE = 0.1, 0.02
_IMPACT_DEPTH, _SINKING_DEPTH = 0.04, 0.3

_MAX_ADVANCES = 64


def _ends(shape: Shape) -> Sequence[Vec3]:
    """Points that hold the shape between them, less any rounding. Mirror images are left out."""
    if isinstance(shape, Box):
        x, y, z = shape.half_extents_m
        return (x, y, z), (-x, y, z), (x, -y, z), (x, y, -z)
    if isinstance(shape, Cylinder):
        return _ends(Box((shape.radius_m, shape.radius_m, 0.5 * shape.length_m)))
    if isinstance(shape, Capsule):
        return ((0.0, 0.0, 0.5 * shape.shaft_m),)
    return shape.vertices if isinstance(shape, Mesh) else ()


class SweptShape:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._inner_m = max(inner_radius_m(shape), _MIN_RADIUS_M)
        rounding_m = shape.radius_m if isinstance(shape, Sphere | Capsule) else 0.0
        self._arm_m = outer_radius_m(shape) - rounding_m
        self._ends = _ends(shape)
        self.lever_m = self._arm_m + vec.norm(shape.pose.position)
        """How far its surface can move for each radian that its body turns."""

        self.safe_travel_m = _SAFE_TRAVEL * self._inner_m
        """With no more travel in a step, it cannot get through anything."""

    def _arm_about_m(self, axis: Vec3) -> float:
        """Its reach from an axis of its own. A rod that spins about its length sweeps nothing."""
        return max([vec.norm(vec.cross(axis, end)) for end in self._ends], default=self._arm_m)

    def time_of_impact(self, start: Pose, end: Pose, closest: ClosestPoints) -> float | None:
        """The fraction of the way between two of its poses at which it hits, or None.

        It then overlaps a little, so that the engine is sure to find the contact. If it touches
        at the start it may slide and roll, and hits only when it sinks further in.
        """
        way = vec.sub(end.position, start.position)
        turn = quat.turn_between(start.rotation, end.rotation)
        swing = vec.scale(turn, self._arm_about_m(quat.unrotate(start.rotation, vec.unit(turn))))
        travel_m, fraction, limit_m = vec.norm(way) + vec.norm(swing), 0.0, None
        for _ in range(_MAX_ADVANCES):
            points = closest(start.blend(end, fraction), travel_m * (1.0 - fraction))
            if not points:
                return None
            gap_m = min(gap_m for _, gap_m in points)
            if limit_m is None:
                limit_m = -_IMPACT_DEPTH * self._inner_m
                if gap_m < _TOUCHING * self._inner_m:
                    limit_m = min(gap_m, 0.0) - _SINKING_DEPTH * self._inner_m
            if gap_m < limit_m + _TOLERANCE * self._inner_m:
                break
            advance = math.inf
            for normal, each_m in points:
                closing_m = vec.norm(vec.cross(swing, normal)) - vec.dot(way, normal)
                if closing_m > 0.0:
                    advance = min(advance, (each_m - limit_m) / closing_m)
            fraction += advance
            if fraction >= 1.0:
                return None
        return fraction
