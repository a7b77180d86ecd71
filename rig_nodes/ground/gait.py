"""Procedural foot targets. A foot steps when the body leaves it behind, not on a timer."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.anatomy.segments import ANKLE_TO_TOE, FOOT_LENGTH
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.ankle import Ankle
from rig_nodes.ground.foot import Foot, on_slope
from rig_nodes.ground.lean_over import Limit
from rig_nodes.ground.relaxed_legs import Relaxed, relaxed_ankles
from rig_nodes.ground.rest_poses import SLIDING_PER_S, UNDER_THE_HEAD, RestPoses
from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.body_target import Posture
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp, move_toward, smoothstep, wrap_angle
from rig_nodes.spatial.vec import Vec3

# Lengths are fractions of the leg's length; times are for a 1 m leg and scale as its root.
_SWING_S = 0.47
_SHORTEST_SWING, _LONGEST_SWING = 0.65, 1.25
_BOTH_DOWN_S = 0.05
_LAND_AHEAD, _LEAVE_BEHIND = 0.22, 0.36
_LEAD_S = 0.2
_OUT_OF_PLACE = 0.15
_OUT_OF_LINE_RAD = math.radians(35)
_TWISTED_RAD = math.radians(70)
_CLEARANCE, _CLEARANCE_PER_M_S = 0.07, 0.035
_HIGHEST_HEEL = 0.12
_SQUAT_WALK_M_S = 1.0
_CRAMPED = 0.6
"""From hip to sole. Any nearer, the knee soon cannot fold over a foot that is out of place."""

_SQUAT_TOLERANCE, _TRACKED_TOLERANCE = 0.5, 0.2
_MOST_OFF_WALL_M, _OFF_WALL_M = 0.25, 0.02
_TOUCHDOWN_S, _BELOW_LEDGE_M = 0.2, 0.25
_COMMITTED_S, _UNDECIDED_S, _RETARGET_PER_TICK = 0.03, 0.3, 0.25
_VELOCITY_SMOOTHING_PER_TICK = 0.12
_FOOTHOLD_M_S, _LEAST_TRAVELLED = 1.0, 0.05
"""A change of foothold moves the foot this fast at most. Any faster, the hip would overshoot."""

_TREAD_CHOSEN_AT = 0.1
"""Past this share of its way, a foot no longer changes to a lower tread."""

_STEP_CLEARANCE = 0.12
"""As a fraction of the body's height, since the toes of a longer foot reach over higher steps."""

_STILL_M_S, _IN_A_STEP_M = 0.2, 0.08
_RISER_MARGIN_M = 0.04
"""A heel lands at least this far from a riser, because it swings back as it lifts."""

_TOE_MARGIN_S = 0.02
"""The toes land this much travel short of a riser, because a fast foot overshoots."""

_CRAWLING_HIPS = 0.42
"""Under lower hips, a knee has no room to step, and slides."""

_RELAX_PER_TICK = 0.06

_TIED_URGENCY = 1e-9
"""After a turn both feet are equally twisted, and rounding must not choose between them."""


class Gait:
    def __init__(self, skeleton: Skeleton) -> None:
        self._body = body = skeleton.proportions
        self._leg_m = body.thigh_m + body.shank_m
        height_m = skeleton.measurements.height_m
        toe_m = ANKLE_TO_TOE * height_m
        self._sole_ends = ((toe_m - FOOT_LENGTH * height_m, 0.0, 0.0), (toe_m, 0.0, 0.0))
        self._step_clearance_m = _STEP_CLEARANCE * height_m
        self._swing_s = _SWING_S * math.sqrt(self._leg_m)
        self._hips = [on_side(body.hip_in_pelvis, sign) for sign in SIDE_SIGNS]
        self._feet: list[Foot] = []
        self._ankles_in_pelvis = [ORIGIN, ORIGIN]
        self._walking = False
        self._walls: Sequence[Limit] = ()
        self._rest, self._ankle = RestPoses(skeleton), Ankle(skeleton)
        self._last_centre = self._velocity_m_s = vec.ZERO
        self.are_tracked = False
        """Trackers place both feet, so these can keep right under the body with small steps."""

    @property
    def planted(self) -> tuple[bool, bool]:
        return (self._walking and self._feet[0].planted, self._walking and self._feet[1].planted)

    @property
    def landings(self) -> list[Vec3]:
        """Where each foot's heel and toes will come down."""
        (heel_m, _, _), (toe_m, _, _) = self._sole_ends
        ends_m = (heel_m - _RISER_MARGIN_M, toe_m + _TOE_MARGIN_S * vec.norm(self._velocity_m_s))
        return [foot.landing.apply((x_m, 0.0, 0.0)) for foot in self._feet for x_m in ends_m]

    @property
    def ground_z_m(self) -> list[float]:
        """The height of the ground where each foot stands or will land. Empty unless walking."""
        return [foot.landing.position[2] for foot in self._feet if self._walking]

    def ankles(self, pelvis: Pose) -> tuple[Pose, Pose]:
        return pelvis.compose(self._ankles_in_pelvis[0]), pelvis.compose(self._ankles_in_pelvis[1])

    def carry(self, motion: Pose) -> None:
        """Move the feet with the ground, or with a teleport."""
        for foot in self._feet:
            foot.carry(motion)
        self._last_centre = motion.apply(self._last_centre)
        self._velocity_m_s = quat.rotate(motion.rotation, self._velocity_m_s)

    def relax(self, pelvis: Pose, how: Relaxed) -> None:
        self._walking = False
        pairs = zip(self._ankles_in_pelvis, relaxed_ankles(self._body, pelvis, how), strict=True)
        self._ankles_in_pelvis = [now.blend(relaxed, _RELAX_PER_TICK) for now, relaxed in pairs]

    def walk(
        self,
        pelvis: Pose,
        eyes: Vec3,
        base: Vec3,
        footholds: Sequence[ProbeHit | None],
        posture: Posture = "standing",
        walls: Sequence[Limit] = (),
    ) -> None:
        self._walls = walls if posture in ("standing", "squatting") else ()
        rest_poses = self._rest.step(pelvis, eyes, base, posture, not self._walking)
        kneel = self._rest.kneel
        if self._rest.slid != vec.ZERO:
            for foot in self._feet:
                foot.carry(Pose(self._rest.slid))
        # In a squat the hips go back as the head goes forward, and that is no walk.
        centre = vec.lerp(base, eyes, UNDER_THE_HEAD)
        is_low = (pelvis.position[2] - base[2]) / self._leg_m <= _CRAWLING_HIPS
        if not self._walking:
            self._touch_down(pelvis, rest_poses, base, is_low)
            self._last_centre = centre
        travel = vec.scale(vec.level(vec.sub(centre, self._last_centre)), 1.0 / TICK_S)
        self._velocity_m_s = vec.lerp(self._velocity_m_s, travel, _VELOCITY_SMOOTHING_PER_TICK)
        self._last_centre = centre
        lead = vec.limit(vec.scale(self._velocity_m_s, _LEAD_S), _LAND_AHEAD * self._leg_m)
        hips = [pelvis.apply(hip) for hip in self._hips]

        for side, foot in enumerate(self._feet):
            if foot.until_landing_s > _COMMITTED_S:
                self._aim(foot, rest_poses[side], lead, footholds[2 * side : 2 * side + 2])
            foot.swing(self._step_clearance_m)
        if kneel < 1.0 or not is_low or posture == "standing":
            self._choose_steps(rest_poses, hips, lead, kneel, footholds)
        else:
            for foot, rest in zip(self._feet, rest_poses, strict=True):
                way = vec.level(vec.sub(rest.position, foot.sole.position))
                foot.carry(Pose(vec.limit(way, SLIDING_PER_S * self._leg_m * TICK_S)))
        for side, foot in enumerate(self._feet):
            ankle = self._ankle.pose(foot, hips[side], kneel, vec.norm(self._velocity_m_s))
            self._ankles_in_pelvis[side] = pelvis.relative(ankle)

    def _touch_down(
        self, pelvis: Pose, rest_poses: Sequence[Pose], base: Vec3, is_low: bool
    ) -> None:
        self._walking, self._velocity_m_s = True, vec.ZERO
        if not self._feet:
            self._feet = [Foot(rest, rest, rest) for rest in rest_poses]
            return
        for foot, ankle, rest in zip(self._feet, self.ankles(pelvis), rest_poses, strict=True):
            x, y, z = ankle.position
            z -= self._body.ankle_height_m
            # Under hips that are low over a ledge, a foot that rose first would meet the hip.
            swings_under = is_low and z < base[2] - _BELOW_LEDGE_M
            foot.sole = Pose((x, y, z if swings_under else max(z, base[2])), rest.rotation)
            foot.lift(self._swing_s if swings_under else _TOUCHDOWN_S, 0.0)
            foot.landing = rest

    def _aim(self, foot: Foot, rest: Pose, lead: Vec3, holds: Sequence[ProbeHit | None]) -> None:
        ahead = vec.add_scaled(lead, self._velocity_m_s, max(foot.until_landing_s - TICK_S, 0.0))
        x, y, z = vec.add(vec.add(rest.position, ahead), self._off_walls(rest.moved(ahead)))
        rotation = rest.rotation
        # On a stair, the foot rests on the higher of the treads that it spans.
        if hits := [hold for hold in holds if hold]:
            # A ray that grazes an edge has a tilted normal, so the more upright one counts.
            _, normal = max([(hit.normal[2], hit.normal) for hit in hits])
            z = max([_height_at(hit._replace(normal=normal), x, y) for hit in hits])
            rotation = on_slope(rotation, normal)
        before_z = foot.landing.position[2]
        if foot.travelled > _TREAD_CHOSEN_AT and z < before_z - _IN_A_STEP_M:
            return
        z = move_toward(before_z, z, _FOOTHOLD_M_S * TICK_S / max(foot.travelled, _LEAST_TRAVELLED))
        # Retargeting fades out: the foot would overshoot a landing point that stopped suddenly.
        gain = _RETARGET_PER_TICK * smoothstep(_COMMITTED_S, _UNDECIDED_S, foot.until_landing_s)
        if foot.since_lift_s > 0.0:
            x, y, _ = vec.lerp(foot.landing.position, (x, y, z), gain)
        foot.landing = Pose((x, y, z), rotation)

    def _choose_steps(
        self,
        rest_poses: Sequence[Pose],
        hips: Sequence[Vec3],
        lead: Vec3,
        kneel: float,
        footholds: Sequence[ProbeHit | None],
    ) -> None:
        speed_m_s = vec.norm(self._velocity_m_s)
        urgencies = [self._urgency(self._feet[side], rest_poses[side], lead) for side in range(2)]
        for side in range(2):
            holds = footholds[2 * side : 2 * side + 2]
            if speed_m_s < _STILL_M_S and _is_in_a_step(self._feet[side], holds):
                urgencies[side] = max(urgencies[side], 1.0)
        for side in (1, 0) if urgencies[1] > urgencies[0] + _TIED_URGENCY else (0, 1):
            foot, other = self._feet[side], self._feet[1 - side]
            if not foot.planted or urgencies[side] < 1.0:
                continue
            free_to = other.until_landing_s < -_BOTH_DOWN_S
            if free_to or self._overstretched(foot, rest_poses[side], hips[side]):
                clearance = (_CLEARANCE + _CLEARANCE_PER_M_S * speed_m_s) * (1.0 - 0.5 * kneel)
                foot.lift(self._swing_time_s(other, speed_m_s), clearance * self._leg_m)

    def _urgency(self, foot: Foot, rest: Pose, lead: Vec3) -> float:
        """Over 1, the foot is far enough out of place to step."""
        if not foot.planted:
            return 0.0
        wanted = rest.moved(lead)
        offset = vec.sub(foot.sole.position, vec.add(wanted.position, self._off_walls(wanted)))
        out_of_place = vec.norm(vec.level(offset)) + 0.5 * abs(offset[2])
        tolerance_m = _OUT_OF_PLACE * self._leg_m * (1.0 + _SQUAT_TOLERANCE * self._rest.squat)
        tolerance_m *= _TRACKED_TOLERANCE if self.are_tracked else 1.0
        in_wall = vec.norm(self._off_walls(foot.sole)) / (2.0 * _OFF_WALL_M)
        in_wall = min(in_wall, out_of_place / _OFF_WALL_M)
        return max(out_of_place / tolerance_m, _twist(foot, rest) / _OUT_OF_LINE_RAD, in_wall)

    def _off_walls(self, sole: Pose) -> Vec3:
        """The shift that takes a foot clear of the obstacles round the legs."""
        shift = vec.ZERO
        for point, normal in self._walls:
            for end in self._sole_ends:
                gap_m = vec.dot(vec.sub(vec.add(sole.apply(end), shift), point), normal)
                shift = vec.add_scaled(shift, normal, max(_OFF_WALL_M - gap_m, 0.0))
        return vec.limit(shift, _MOST_OFF_WALL_M)

    def _overstretched(self, foot: Foot, rest: Pose, hip: Vec3) -> bool:
        """Whether the foot must lift even with the other in the air, which makes a run."""
        offset = vec.level(vec.sub(foot.sole.position, rest.position))
        if vec.norm(offset) > _LEAVE_BEHIND * self._leg_m or _twist(foot, rest) > _TWISTED_RAD:
            return True
        if vec.norm(self._off_walls(foot.sole)) > _IN_A_STEP_M:
            return True
        is_cramped = math.dist(hip, foot.sole.position) < _CRAMPED * self._leg_m
        if is_cramped and vec.norm(self._velocity_m_s) < _SQUAT_WALK_M_S:
            return True
        trailing = vec.dot(offset, self._velocity_m_s) < 0.0
        return trailing and self._ankle.heel_to_reach_m(foot, hip) > _HIGHEST_HEEL * self._leg_m

    def _swing_time_s(self, other: Foot, speed_m_s: float) -> float:
        """Land half a stride after the other foot, so that the two fall into step."""
        if other.planted:
            quick = 1.0 - 0.25 * smoothstep(0.05, 0.3, -other.until_landing_s)
            return self._swing_s * quick
        stance_s = (_LAND_AHEAD + _LEAVE_BEHIND) * self._leg_m / max(speed_m_s, 1.0)
        wanted_s = other.until_landing_s + 0.5 * (self._swing_s + stance_s)
        return self._swing_s * clamp(wanted_s / self._swing_s, _SHORTEST_SWING, _LONGEST_SWING)


def _is_in_a_step(foot: Foot, holds: Sequence[ProbeHit | None]) -> bool:
    """As after a teleport, which puts both feet at the height of the ground under the hips."""
    x, y, z = foot.sole.position
    for hold in holds:
        if hold and not hold.mass_kg and _height_at(hold, x, y) > z + _IN_A_STEP_M:
            return foot.planted
    return False


def _height_at(ground: ProbeHit, x: float, y: float) -> float:
    """The height at (x, y) of the plane through a hit."""
    return (
        ground.point[2]
        - vec.dot(vec.sub((x, y, ground.point[2]), ground.point), ground.normal) / ground.normal[2]
    )


def _twist(foot: Foot, rest: Pose) -> float:
    return abs(wrap_angle(quat.heading_rad(foot.sole.rotation) - quat.heading_rad(rest.rotation)))
