"""Ground probing: which rays to cast, and what their hits mean."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

_STEP_HEIGHT, _STEP_DOWN_REACH, _KNEE_ABOVE_HIPS, _KNEE_REACH = 0.175, 0.33, 0.3, 0.35
_HIPS_FROM_FEET, _SQUATTING_HIPS = 0.25, 0.505
"""As fractions of the body's height."""

_THIGH_HEIGHT, _UNDER_THE_HIPS = 0.36, 0.05
"""Where the probe for posts is, likewise."""

_STAIR_M = 0.25
"""A child or an avatar, however small, takes the steps of a level that was built for adults."""

_PAST_THE_HANDS_M, _UNDER_THE_HANDS_M = 0.14, 0.3
_RING_RADIUS_M = 0.25
_RING = tuple(
    (_RING_RADIUS_M * math.cos(angle), _RING_RADIUS_M * math.sin(angle), 0.0)
    for angle in (math.tau * eighth / 8 for eighth in range(8))
)
_PATH_PARTS = (0.5, 1.0, 1.5)
_BACKLASH_M = 0.04
"""At rest the path's rays trail the hips, so that a sway over a step's edge keeps one height."""

_UNDER_THE_EDGE_M = 0.01
_LEVEL_M = 0.02
_FALLING_M_S, _ROLLING_RAD_S, _ROLLING_STEPS = 1.0, 2.0, 1.5
_SAME_FACE_COS, _LEAST_FACE_M = math.cos(math.radians(5)), 0.005

# The order of the rays. Those that look for the sides of obstacles come last, as needed.
_CENTRE = 0
_AROUND = slice(1, 1 + len(_RING))
_ON_PATH = slice(_AROUND.stop, _AROUND.stop + len(_PATH_PARTS))
_AT_FEET = slice(_ON_PATH.stop, _ON_PATH.stop + 4)
_FOR_KNEE = _AT_FEET.stop
_NEAREST = _FOR_KNEE + 1
_SIDES = slice(_NEAREST + 1, None)


class Obstacle(NamedTuple):
    """Something too high or too steep to step onto, and too low to meet the hips."""

    point: Vec3
    normal: Vec3
    """Level, and toward the body."""

    top_z_m: float
    """Infinite for a slope."""

    has_top: bool = True
    """False where no ray has found a top to stand on."""


class Footing(NamedTuple):
    ground: ProbeHit | None
    """What can be stood on under the body, within the legs' reach."""

    path_z_m: float = 0.0
    """The ground's mean height a little way along the path."""

    obstacles: tuple[Obstacle, ...] = ()
    footholds: tuple[ProbeHit | None, ...] = ()
    """Under the left heel and toes, then the right."""

    ledge: ProbeHit | None = None
    """Just past the hands, where someone who hangs could put a knee."""

    @property
    def lower_foot_z_m(self) -> float:
        """The height of the fixed ground under the lower foot, or else minus infinity."""
        heights_m = [
            hold.point[2] if hold and not hold.mass_kg else -math.inf for hold in self.footholds
        ]
        return min(max(heights_m[:2]), max(heights_m[2:])) if heights_m else -math.inf


class Terrain:
    def __init__(self, body: Measurements, max_slope_rad: float) -> None:
        self._height_m = height_m = body.height_m
        self.step_m = max(_STEP_HEIGHT * height_m, _STAIR_M)
        self._reach_m = _STEP_DOWN_REACH * height_m
        self._least_normal_z = math.cos(max_slope_rad)
        self._steepest = math.tan(max_slope_rad)
        self._side_rays: list[Ray] = []
        self._path_start: Vec3 = vec.ZERO
        self._last_hits: Sequence[ProbeHit] = ()
        self._first_on_face: Sequence[ProbeHit] = ()
        """For each ray, its first hit on the face that it hits now."""

        self._base_z_m = self._hips_z_m = 0.0
        self._stands = self._squats = False

    def rays(
        self, base: Vec3, hips_z_m: float, path: Vec3, landings: Sequence[Vec3], hold: Vec3 | None
    ) -> tuple[Ray, ...]:
        """Down from the hips' height, which is sure to be in the open even under a low roof."""
        x, y, z = base
        self._base_z_m, self._hips_z_m = z, hips_z_m
        path_m = vec.norm(path)
        places = [(x, y, 0.0)] + [(x + dx, y + dy, 0.0) for dx, dy, _ in _RING]
        behind = vec.level(vec.sub(self._path_start, base))
        behind = vec.limit(behind, max(_BACKLASH_M - path_m, 0.0))
        sx, sy, _ = self._path_start = vec.add(base, behind)
        places += [(sx + path[0] * at, sy + path[1] * at, path_m * at) for at in _PATH_PARTS]
        places += [(fx, fy, math.hypot(fx - x, fy - y)) for fx, fy, _ in landings]
        down = [
            Ray((px, py, hips_z_m), (px, py, z - self._reach_m - further_m * self._steepest))
            for px, py, further_m in places
        ]
        height_m = self._height_m
        self._squats = hips_z_m - z < _SQUATTING_HIPS * height_m
        thighs = (x, y, min(z + _THIGH_HEIGHT * height_m, hips_z_m - _UNDER_THE_HIPS * height_m))
        down += [self._for_knee((x, y, hips_z_m), hold), Ray(thighs, thighs)]
        return tuple(down + self._side_rays)

    def _for_knee(self, hips: Vec3, hold: Vec3 | None) -> Ray:
        """The ray that looks for a ledge. Without one it is a stub, to keep the rays' order."""
        way = vec.sub(hold or hips, hips)
        top_m = _KNEE_ABOVE_HIPS * self._height_m
        out_of_reach = vec.norm(vec.level(way)) > _KNEE_REACH * self._height_m
        if hold is None or out_of_reach or way[2] - _UNDER_THE_HANDS_M > top_m:
            return Ray(hips, vec.add(hips, (0.0, 0.0, _LEVEL_M)))
        x, y, _ = vec.add_scaled(hold, vec.unit(vec.level(way)), _PAST_THE_HANDS_M)
        return Ray((x, y, hips[2] + top_m), (x, y, hold[2] - _UNDER_THE_HANDS_M))

    def read(self, hits: Sequence[ProbeHit]) -> Footing:
        if len(hits) <= _FOR_KNEE:  # They answer the rays of another publisher's stance.
            return self.read(self._last_hits) if self._last_hits else Footing(None)
        hits = self._without_unsteady(hits)
        ground = self._ground(hits[_CENTRE], hits[_AROUND]) or self._under_the_feet(hits)
        self._stands = ground is not None
        self._last_hits, self._side_rays = hits, []
        before = self._first_on_face = [
            first if vec.dot(first.normal, hit.normal) > _SAME_FACE_COS else hit
            for first, hit in zip(self._first_on_face or hits, hits[: _ON_PATH.stop], strict=False)
        ]
        ledge = hits[_FOR_KNEE] if self._walkable(hits[_FOR_KNEE]) else None
        if ground is None:
            return Footing(None, ledge=ledge)
        obstacles = [
            Obstacle(hit.point, vec.unit(vec.level(hit.normal)), hit.point[2] + _UNDER_THE_EDGE_M)
            for hit in hits[_SIDES]
            if hit.body != NO_BODY and not self._walkable(hit)
        ]
        for hit, earlier in zip(hits[_AROUND], before[_AROUND], strict=True):
            obstacles += self._in_the_way(ground, hit, earlier, self.step_m)
        path, last = [], ground
        for hit, earlier in zip(hits[_ON_PATH], before[_ON_PATH], strict=True):
            if not self._leads_to(last, hit):
                obstacles += self._in_the_way(last, hit, earlier, self._most_rise_m(last, hit))
                break
            path.append(last := hit)
        obstacles += self._post(ground, hits, path)
        path += [last] * (len(_PATH_PARTS) - len(path))
        path_z_m = sum([hit.point[2] for hit in path]) / len(path)
        footholds = [hit if self._leads_to(ground, hit) else None for hit in hits[_AT_FEET]]
        return Footing(ground, path_z_m, tuple(obstacles), tuple(footholds), ledge)

    def _without_unsteady(self, hits: Sequence[ProbeHit]) -> Sequence[ProbeHit]:
        """A loose thing that falls, or is low and rolls, is replaced by the floor beside it."""
        kept = list(hits)
        for index, hit in enumerate(hits[:_FOR_KNEE]):
            if not hit.mass_kg:
                continue
            falls = hit.velocity_m_s[2] < -_FALLING_M_S
            rolls = vec.norm(vec.level(hit.spin_rad_s)) > _ROLLING_RAD_S
            for floor in hits[_AROUND] if falls or rolls else ():
                rise_m = hit.point[2] - floor.point[2]
                is_below = rise_m > 0.0 and (falls or rise_m < _ROLLING_STEPS * self.step_m)
                if is_below and self._walkable(floor) and not floor.mass_kg:
                    kept[index] = floor._replace(point=(hit.point[0], hit.point[1], floor.point[2]))
        return kept

    def _post(
        self, ground: ProbeHit, hits: Sequence[ProbeHit], path: Sequence[ProbeHit]
    ) -> list[Obstacle]:
        """The nearest surface, if it is more than a step above all the ground round the body."""
        nearest = hits[_NEAREST]
        if nearest.body == NO_BODY or nearest.point[2] > self._hips_z_m + _LEVEL_M:
            return []
        near = [hit for hit in hits[_AROUND] if self._leads_to(ground, hit)]
        highest_z_m = max([hit.point[2] for hit in [ground, *list(near), *list(path)]])
        if nearest.point[2] - highest_z_m <= self.step_m:
            return []
        return [
            Obstacle(nearest.point, vec.unit(vec.level(nearest.normal)), nearest.point[2], False)
        ]

    def _in_the_way(
        self, start: ProbeHit, hit: ProbeHit, earlier: ProbeHit, most_rise_m: float
    ) -> list[Obstacle]:
        """For a high top, a ray is sent to find its side."""
        rise_m = hit.point[2] - start.point[2]
        if rise_m < (self.step_m if hit.mass_kg else _LEVEL_M) or hit.body == NO_BODY:
            return []
        if not self._walkable(hit):
            # A ray that grazes a stair's edge reads as steep too, but only at one height.
            is_slope = abs(hit.point[2] - earlier.point[2]) > _LEAST_FACE_M
            faces_us = vec.dot(vec.level(hit.normal), vec.sub(hit.point, start.point)) < 0.0
            return [self._foot_of_slope(hit, rise_m)] if is_slope and faces_us else []
        if rise_m > most_rise_m:
            edge_z = hit.point[2] - _UNDER_THE_EDGE_M
            (x0, y0, _), (x1, y1, _) = start.point, hit.point
            self._side_rays.append(Ray((x0, y0, edge_z), (x1, y1, edge_z)))
        return []

    def _walkable(self, hit: ProbeHit) -> bool:
        return hit.body != NO_BODY and hit.normal[2] >= self._least_normal_z

    def _most_rise_m(self, start: ProbeHit, end: ProbeHit) -> float:
        run_m = vec.norm(vec.level(vec.sub(end.point, start.point)))
        return max(self.step_m, run_m * self._steepest)

    def _leads_to(self, start: ProbeHit, end: ProbeHit) -> bool:
        rise_m = abs(end.point[2] - start.point[2])
        return self._walkable(end) and rise_m <= self._most_rise_m(start, end)

    def _ground(self, centre: ProbeHit, ring: Sequence[ProbeHit]) -> ProbeHit | None:
        """What is under the hips, unless that is a gap narrow enough to stand across."""
        ground = centre if self._walkable(centre) else None
        half = len(ring) // 2
        for near, far in zip(ring[:half], ring[half:], strict=True):
            lower = near if near.point[2] < far.point[2] else far
            # Two tables are no gap to someone who walks on the floor between them.
            in_a_gap = ground is None or (
                ground.point[2] < lower.point[2] - self.step_m < self._base_z_m
            )
            if in_a_gap and self._walkable(near) and self._leads_to(near, far):
                return lower._replace(point=vec.lerp(near.point, far.point, 0.5))
        return ground

    def _under_the_feet(self, hits: Sequence[ProbeHit]) -> ProbeHit | None:
        """The ground of someone who squats with their back to a drop, and their hips over it."""
        x, y, _ = hits[_CENTRE].point
        for hit in hits[_AT_FEET] if self._squats and self._stands else ():
            apart_m = math.hypot(hit.point[0] - x, hit.point[1] - y)
            # The reaction acts under the hips, and from there would fling a loose body.
            if (
                self._walkable(hit)
                and not hit.mass_kg
                and apart_m < _HIPS_FROM_FEET * self._height_m
            ):
                return hit._replace(point=(x, y, hit.point[2]))
        return None

    @staticmethod
    def _foot_of_slope(hit: ProbeHit, rise_m: float) -> Obstacle:
        outward = vec.level(hit.normal)
        run_m = rise_m * hit.normal[2] / vec.norm(outward)
        outward = vec.unit(outward)
        return Obstacle(vec.add_scaled(hit.point, outward, run_m), outward, math.inf)
