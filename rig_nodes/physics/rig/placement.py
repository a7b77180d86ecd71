"""Finds a free place for a body whose pose is being set: by a spawn, a teleport or a snap turn.

An arm that is blocked, or that a turn would sweep through a post, is drawn in with what it holds.
If that is not enough, or the trunk is blocked, the whole body is shifted to the nearest free place.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.joints import ARMS, SIDE_SIGNS
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST, FINGERS, HEAD, PELVIS
from rig_nodes.physics.grab.controller import GrabController
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.clearance import Clearance
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3

_TRUNK = (*range(PELVIS, HEAD + 1), ARM_SEGMENTS[0][0], ARM_SEGMENTS[1][0])

_SIDEWAYS: tuple[Vec3, ...] = tuple(
    (distance_m * math.cos(angle), distance_m * math.sin(angle), 0.0)
    for distance_m in (0.04, 0.08, 0.14, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)
    for angle in (math.tau * twelfth / 12 for twelfth in range(12))
)
_CROUCHES = (0.1, 0.2, 0.35, 0.5, 0.7)
"""How far a body may be lowered under a ceiling, as fractions of its hip height."""

_STEP_M = 0.3
"""Ground control itself follows ground that is this near the expected height."""

_TURN_M = 0.6
"""A motion that moves a point less than this leaves it within reach of where it was."""

# The left fist in the chest's frame, in body heights, and its pitch: at the chest, and hanging.
_TUCKED = (((0.12, 0.05, 0.03), math.radians(-110)), ((0.03, 0.11, -0.23), math.radians(25)))
_TUCKED_ELBOW: Vec3 = (-0.3, 0.1, -1.0)
_RETRACTIONS = (0.15, 0.3, 0.5, 0.75, 1.0)


class Placement(NamedTuple):
    shift: Vec3
    """Added to the requested motion."""

    angles_rad: Floats


class PlacementSearch:
    def __init__(
        self, instance: RigInstance, physics_scene: PhysicsScene, grabbing: GrabController
    ) -> None:
        self._instance, self._physics_scene, self._grabbing = instance, physics_scene, grabbing
        self._skeleton, self._ragdoll = instance.skeleton, instance.ragdoll
        self._clearance = Clearance(physics_scene, instance.skeleton)
        self._arms = [Arm(instance.skeleton.proportions, side) for side in range(2)]
        self._is_turn = False

    def nearest(self, motion: Pose, floor_z_m: float | None) -> Placement | None:
        """`floor_z_m` is where the moved body expects to stand, or None if it is not standing."""
        ignored = self._own_bodies()
        anchored = [
            grip is not None and grip.tethered and _stays_near(motion, grip.hold.position)
            for grip in self._grabbing.grips
        ]
        is_fixed = any(anchored) or self._grabbing.seat.attachment is not None
        self._is_turn = motion != ORIGIN and _stays_near(motion, self._ragdoll.segments[HEAD][0])
        for shift in [vec.ZERO] if is_fixed else self._shifts(motion, floor_z_m):
            moved = motion.moved(shift)
            poses = [moved.compose(pose) for pose in self._ragdoll.segments]
            if not self._clearance.segments_fit(poses, _TRUNK, ignored):
                continue
            angles_rad = self._ragdoll.angles_rad.copy()
            if all(
                anchored[side] or self._fit_arm(side, poses, angles_rad, ignored)
                for side in range(2)
            ):
                return Placement(shift, angles_rad)
        return None

    def rider_fits(self, motion: Pose, body: int) -> bool:
        """Whether a loose body can go along with a ragdoll that has just made this motion."""
        bodies, chest = self._physics_scene.assembly(body), self._ragdoll.segments[CHEST]
        return self._clearance.held_fits(bodies, motion, chest.position)

    def _own_bodies(self) -> set[int]:
        """The rig's segments, its seat, and the loose bodies that move with it."""
        own = {*self._instance.indices, *self._grabbing.carried_bodies()}
        seat = self._grabbing.seat.attachment
        return own | {seat.body} if seat else own

    def _shifts(self, motion: Pose, floor_z_m: float | None) -> Iterator[Vec3]:
        """Nearest first. None leads through a wall, or takes a standing body off the ground."""
        head, pelvis = (self._ragdoll.segments[each].position for each in (HEAD, PELVIS))
        # A turn is about the head, and may swing the hips through a wall.
        start = motion.apply(head if self._is_turn else pelvis)
        stays = self._is_turn or motion == ORIGIN
        if stays or floor_z_m is None or self._legs_fit(start, floor_z_m):
            yield vec.ZERO
        shifts = list(_SIDEWAYS)
        if floor_z_m is not None:
            shifts = self._on_the_ground(motion.apply(pelvis), motion.apply(head)[2], floor_z_m)
        for shift in sorted(shifts, key=vec.norm):
            if self._clearance.is_line_clear(start, vec.add(start, shift)):
                yield shift

    def _legs_fit(self, pelvis: Vec3, floor_z_m: float) -> bool:
        step = (pelvis[0], pelvis[1], floor_z_m + _STEP_M)
        return pelvis[2] <= step[2] or self._clearance.is_line_clear(pelvis, step)

    def _on_the_ground(self, pelvis: Vec3, head_z_m: float, floor_z_m: float) -> list[Vec3]:
        offsets = (vec.ZERO, *_SIDEWAYS)
        places = [vec.add(pelvis, offset)[:2] for offset in offsets]
        rays = [Ray((x, y, head_z_m), (x, y, floor_z_m - _STEP_M)) for x, y in places]
        shifts = []
        for (x, y, _), hit in zip(offsets, self._physics_scene.cast(rays), strict=True):
            if hit.body != NO_BODY:
                rise_m = hit.point[2] - floor_z_m
                shifts.append((x, y, rise_m if rise_m > _STEP_M else 0.0))
        hips_m = self._skeleton.proportions.hip_height_m
        return shifts + [(0.0, 0.0, -crouch * hips_m) for crouch in _CROUCHES]

    def _fit_arm(
        self, side: int, poses: Sequence[Pose], angles_rad: Floats, ignored: set[int]
    ) -> bool:
        """Whether the arm fits. It is drawn in if need be, by changing `angles_rad`."""
        has_room = self._has_room(side, poses, ignored)
        if has_room and self._can_get_there(side, poses, ignored):
            return True
        left, right = self._grabbing.grips
        if left and right and right.body in self._physics_scene.assembly(left.body):
            return False
        chest, clavicle = poses[CHEST], angles_rad[ARMS[side]][:2].tolist()
        elbow = on_side(_TUCKED_ELBOW, SIDE_SIGNS[side])
        for grip in self._retracted_grips(side, poses, has_room):
            angles_rad[ARMS[side]] = self._arms[side].angles(
                chest.relative(grip), clavicle[0], clavicle[1], elbow
            )
            tried = self._skeleton.segment_poses(poses[PELVIS], angles_rad.tolist())
            if self._has_room(side, tried, ignored) and self._can_get_there(side, tried, ignored):
                return True
        return False

    def _retracted_grips(self, side: int, poses: Sequence[Pose], has_room: bool) -> list[Pose]:
        """Poses for the fist: back toward where it was before a turn, or in toward the body."""
        skeleton, sign = self._skeleton, SIDE_SIGNS[side]
        grip, before = skeleton.grip(poses, side), skeleton.grip(self._ragdoll.segments, side)
        height_m = skeleton.measurements.height_m
        goals = [
            poses[CHEST].compose(
                Pose(vec.scale(on_side(place, sign), height_m), quat.about(vec.Y, pitch_rad))
            )
            for place, pitch_rad in _TUCKED
        ]
        if 0.0 < math.dist(before.position, grip.position) < _TURN_M:
            # An arm that has room beyond a post goes round it, and does not stay behind it.
            goals.insert(len(goals) if has_room else 0, before)
        return [grip.blend(goal, part) for goal in goals for part in _RETRACTIONS]

    def _has_room(self, side: int, poses: Sequence[Pose], ignored: set[int]) -> bool:
        segments = (FINGERS[side], *reversed(ARM_SEGMENTS[side][1:]))
        if not self._clearance.segments_fit(poses, segments, ignored):
            return False
        _, fist, motion = self._fist_move(side, poses)
        return self._clearance.held_fits(self._held_bodies(side), motion, fist)

    def _can_get_there(self, side: int, poses: Sequence[Pose], ignored: set[int]) -> bool:
        """In a turn, the arm and the length of what it holds must not sweep through a solid."""
        if not self._is_turn:
            return True
        old_fist, fist, motion = self._fist_move(side, poses)
        corners = self._clearance.outline(self._held_bodies(side), old_fist)
        ends = sorted(corners, key=partial(math.dist, old_fist))[-1:]
        ends += [max(corners, key=partial(math.dist, end)) for end in ends]
        joints, now = ARM_SEGMENTS[side][1:], self._ragdoll.segments
        (fingers,) = self._skeleton.segments[FINGERS[side]].colliders
        ends = ends or [now[FINGERS[side]].apply(vec.scale(fingers.pose.position, 2.0))]
        before = [*(now[each].position for each in joints), old_fist, *ends]
        after = [*(poses[each].position for each in joints), fist, *map(motion.apply, ends)]
        return self._clearance.sweep_is_clear(before, after, ignored)

    def _fist_move(self, side: int, poses: Sequence[Pose]) -> tuple[Vec3, Vec3, Pose]:
        """Where the fist is, where it would be, and its rigid motion between the two."""
        old, new = (self._skeleton.grip(each, side) for each in (self._ragdoll.segments, poses))
        return old.position, new.position, new.compose(old.inverse())

    def _held_bodies(self, side: int) -> Sequence[int]:
        held = self._grabbing.grips[side]
        return self._physics_scene.assembly(held.body) if held and not held.tethered else ()


def _stays_near(motion: Pose, point: Vec3) -> bool:
    return math.dist(motion.apply(point), point) < _TURN_M
