"""An avatar's trunk: the player's spine angles on its own bones, hung from the tracked eyes."""

import math

from rig_nodes.anatomy import anthropometry
from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import HINGE_INDEX, HINGES, TORSO
from rig_nodes.anatomy.segments import CHEST, HEAD, NECK
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, smoothstep, soft_positive
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.low_postures import PRONE_EYES_M
from rig_nodes.true_body.torso import TorsoPose

# Heights of the player's head joint, as fractions of their height.
_UPRIGHT, _CROUCHED, _SQUATTING, _KNEELING = 0.87, 0.62, 0.48, 0.24

# Heights of the hips, as fractions of a body's size. Below the first, it lies, whatever its legs.
_LYING_HIPS, _LOWEST_SQUAT = 0.125, 0.23
_SQUATTING_HIPS, _SITTING_HIPS = 0.15, 0.1
_HEELS = 0.01

_FACE_DOWN, _ROLLED = -0.8, -0.4
"""Heights of the direction that the hips face."""

_PRONE_HEAD_RADII = 1.3
_STEEPEST_BOW_RAD = math.radians(75)
_KNEE_RAD, _SINKING_KNEE = math.radians(6), 0.15
_NECK_SHARE = 0.5
"""The neck's share of undoing any extra lean. The head's own joint takes the rest."""

_BENDS = (HINGE_INDEX["waist_bend"], HINGE_INDEX["spine_bend"])
_NECK_BEND, _HEAD_TURN = HINGE_INDEX["neck_bend"], HINGE_INDEX["head_turn"]


class ScaledTrunk:
    def __init__(self, person: Skeleton, avatar: Skeleton) -> None:
        assert avatar.avatar is not None
        self._person, self._avatar = person, avatar
        self._crouch_lean, self._crouch_curl = avatar.avatar.crouch_lean, avatar.avatar.crouch_curl
        self._height_m, self._size_m = person.measurements.height_m, avatar.measurements.height_m
        self._head_joint = BallJoint("head_turn")
        self._head_radius_m = head_radius_m = 0.5 * avatar.segments[HEAD].size_m[0]
        self._prone_m = max(PRONE_EYES_M * avatar.view_scale, _PRONE_HEAD_RADII * head_radius_m)

    def pose(self, true: BodyTarget) -> tuple[TorsoPose, float]:
        """The trunk in the room, and the height there of the floor that it stands on."""
        eyes_in_head = self._avatar.proportions.eyes_in_head
        joint = true.head.apply(vec.scale(self._person.proportions.eyes_in_head, -1.0))
        joint_m = joint[2] - true.floor_z_m
        own_joint_m = self._joint_height_m(joint_m)
        floor_z_m = true.head.apply(vec.scale(eyes_in_head, -1.0))[2] - own_joint_m
        on_feet = smoothstep(_KNEELING, _SQUATTING, joint_m / self._height_m)
        crouched = on_feet * smoothstep(_UPRIGHT, _CROUCHED, joint_m / self._height_m)

        angles = list(true.angles_rad[TORSO])
        for index in _BENDS:
            angles[index] = _in_range(index, angles[index] * _partly(self._crouch_curl, crouched))
        chain = self._avatar.segment_poses(ORIGIN, angles)
        back = vec.unit(vec.sub(joint, true.pelvis.position))
        left = vec.unit(vec.level(quat.rotate(true.pelvis.rotation, vec.Y)), vec.Y)
        ahead = vec.dot(back, vec.cross(left, vec.Z))
        lean_rad = math.atan2(ahead, back[2])
        bowed_rad = lean_rad * _partly(self._crouch_lean, crouched)
        bowed_rad = min(bowed_rad, max(lean_rad, _STEEPEST_BOW_RAD))
        span_m = vec.norm(chain[HEAD].position) * math.hypot(ahead, back[2])
        hips_m = true.pelvis.position[2] - true.floor_z_m
        bowed_rad = self._within_leg_reach(bowed_rad, own_joint_m, span_m, hips_m, on_feet)

        # Sitting on the floor, or lying on the back or side, it leans just as the player does.
        front_z = quat.rotate(true.pelvis.rotation, vec.X)[2]
        rests = smoothstep(_SQUATTING_HIPS, _SITTING_HIPS, hips_m / self._height_m)
        rests *= smoothstep(_FACE_DOWN, _ROLLED, front_z)
        tip_rad = (1.0 - rests) * (bowed_rad - lean_rad)
        angles[_NECK_BEND] = _in_range(_NECK_BEND, angles[_NECK_BEND] - _NECK_SHARE * tip_rad)
        back = quat.rotate(quat.about(left, tip_rad), back)
        torso = self._solve(true.head, true.pelvis.rotation, back, angles)
        under_hips_z_m = torso.pelvis.position[2] - self._matching_hips_m(hips_m)
        under_head_z_m = floor_z_m + own_joint_m - self._head_radius_m
        return torso, floor_z_m + rests * (min(under_hips_z_m, under_head_z_m) - floor_z_m)

    def _solve(self, eyes: Pose, hips: Quat, back: Vec3, angles: list[float]) -> TorsoPose:
        """Solves down from the eyes, turning the hips just enough to put the head along `back`."""
        chain = self._avatar.segment_poses(ORIGIN, angles)
        spine = vec.unit(quat.rotate(hips, chain[HEAD].position))
        hips = quat.multiply(quat.shortest_arc(spine, back), hips)
        neck = quat.multiply(hips, chain[NECK].rotation)
        turn = self._head_joint.within_range(
            self._head_joint.angles(quat.relative(neck, eyes.rotation))
        )
        head = Pose(eyes.position, quat.multiply(neck, self._head_joint.rotation(turn)))
        joint = head.apply(vec.scale(self._avatar.proportions.eyes_in_head, -1.0))
        pelvis = Pose(vec.sub(joint, quat.rotate(hips, chain[HEAD].position)), hips)
        return TorsoPose(pelvis, pelvis.compose(chain[CHEST]), head, (*angles[:_HEAD_TURN], *turn))

    def _joint_height_m(self, players_m: float) -> float:
        """The height of the avatar's head joint, interpolated from lying to standing."""
        part = (players_m - PRONE_EYES_M) / (anthropometry.HEAD * self._height_m - PRONE_EYES_M)
        return self._prone_m + part * (anthropometry.HEAD * self._size_m - self._prone_m)

    def _within_leg_reach(
        self, lean_rad: float, joint_m: float, span_m: float, players_hips_m: float, on_feet: float
    ) -> float:
        """Limits the lean so that the legs reach the floor. On all fours it copies the player."""

        def lean_for_rad(hips_m: float) -> float:
            return math.acos(clamp((joint_m - hips_m) / span_m, -1.0, 1.0))

        tiptoe_m = max(players_hips_m - self._person.proportions.hip_height_m, 0.0)
        highest_m = self._avatar.proportions.hip_height_m + _HEELS * self._size_m
        most_rad = lean_for_rad(highest_m + self._avatar.view_scale * tiptoe_m)
        lean_rad -= soft_positive(lean_rad - most_rad, _KNEE_RAD)

        # An upright trunk would have to tip all at once as its hips met the heels: it starts early.
        lowest_m = self._matching_hips_m(min(players_hips_m, _LOWEST_SQUAT * self._height_m))
        sunk = soft_positive(1.0 - (joint_m - lowest_m) / span_m, _SINKING_KNEE)
        least_rad = math.acos(max(1.0 - sunk, -1.0))
        onset = smoothstep(0.0, _KNEE_RAD, least_rad)
        lean_rad += onset * soft_positive(least_rad - lean_rad, _KNEE_RAD)
        return lean_rad + (1.0 - on_feet) * (
            lean_for_rad(self._matching_hips_m(players_hips_m)) - lean_rad
        )

    def _matching_hips_m(self, players_hips_m: float) -> float:
        """The height at which the avatar's legs are as folded as the player's."""
        lying_m, scale = _LYING_HIPS * self._height_m, self._avatar.view_scale
        if players_hips_m <= lying_m:
            return scale * players_hips_m
        part = (players_hips_m - lying_m) / (self._person.proportions.hip_height_m - lying_m)
        return scale * lying_m + part * (self._avatar.proportions.hip_height_m - scale * lying_m)


def _partly(factor: float, part: float) -> float:
    return 1.0 + part * (factor - 1.0)


def _in_range(hinge: int, angle_rad: float) -> float:
    return clamp(angle_rad, HINGES[hinge].lower_rad, HINGES[hinge].upper_rad)
