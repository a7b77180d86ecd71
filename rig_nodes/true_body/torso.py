"""The pose of the pelvis, spine and neck, solved downward from the tracked head."""

import math
from collections.abc import Callable
from typing import NamedTuple

from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.proportions import Proportions
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose, turn_about
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, soft_clamp, soft_positive
from rig_nodes.spatial.vec import Vec3
from rig_nodes.true_body.low_postures import LYING_HIPS
from rig_nodes.true_body.trunk import Trunk, leaning

# Heights of the base of the neck above the floor, as fractions of the body's height.
_PRONE_NECK, _SUPINE_NECK, _SIDE_NECK = 0.078, 0.062, 0.13

_PRONE_MARGIN_M = 0.01
_NO_OFFSET_RAD = 1e-7
_KNEE_RAD = math.radians(5)
_CURL_ABOVE_MIDDLE = 0.45
"""The part of the spine's bend by which the chest pitches further than the lean."""

_CURL_KNEE_RAD = math.radians(15)
_MOST_LOOK_UP_RAD = math.radians(62)
_STEEPEST_RAISED_HIPS_COS = -0.6

_WAIST, _SPINE, (_NECK_SIDE, _NECK_BEND) = (
    [hinge for hinge in HINGES if hinge.name.startswith(joint)]
    for joint in ("waist_", "spine_", "neck_")
)


class ChestOffset(NamedTuple):
    """Added to the trunk's angles to bring a shoulder nearer its hand, in radians."""

    twist: float = 0.0
    roll: float = 0.0
    neck_side: float = 0.0
    neck_bend: float = 0.0


_NO_OFFSET = ChestOffset()


class TorsoPose(NamedTuple):
    pelvis: Pose
    chest: Pose
    head: Pose
    angles_rad: tuple[float, ...]


class _Chain(NamedTuple):
    """The hinges below the head, and where they put things in the pelvis's frame."""

    angles_rad: tuple[float, ...]
    chest: Pose
    neck: Quat
    head_joint: Vec3


class Torso:
    def __init__(self, body: Proportions, height_m: float) -> None:
        self._body = body
        self._height_m = height_m
        self._head_joint = BallJoint("head_turn")

    def pose(
        self,
        head: Pose,
        trunk: Trunk,
        offset_from: Callable[[Pose], ChestOffset],
        floor_z_m: float,
    ) -> TorsoPose:
        """The eyes stay where they are tracked. Their rotation does too, if the neck allows.

        `offset_from` is called once, with the chest's pose before any offset.
        """
        joint = self.head_joint(head)
        chain, pelvis = self._solve(head, joint, trunk, _NO_OFFSET, floor_z_m)
        offset = offset_from(pelvis.compose(chain.chest))
        if math.hypot(*offset) > _NO_OFFSET_RAD:
            chain, pelvis = self._solve(head, joint, trunk, offset, floor_z_m)
        neck = quat.multiply(pelvis.rotation, chain.neck)
        wanted = self._head_joint.angles(quat.relative(neck, head.rotation))
        angles = self._head_joint.within_range(wanted)
        if angles != wanted:
            on_neck = self._head_joint.rotation(angles)
            head = Pose(head.position, quat.multiply(neck, on_neck))
            # The head's joint has moved, and the body with it. Near the floor it must not.
            shift = vec.sub(self.head_joint(head), pelvis.apply(chain.head_joint))
            lowest_z_m = min(floor_z_m + LYING_HIPS * self._height_m, pelvis.position[2])
            z_m = max(lowest_z_m, pelvis.position[2] + (1.0 - trunk.grounded) * shift[2])
            pelvis = pelvis.moved(shift)
            lift = _tip_about(head.position, pelvis.position, z_m) if trunk.grounded else ORIGIN
            head = Pose(head.position, quat.multiply(lift.rotation, head.rotation))
            pelvis = lift.compose(pelvis)
        return TorsoPose(
            pelvis, pelvis.compose(chain.chest), head, (*list(chain.angles_rad), *list(angles))
        )

    def span_m(self, head: Pose, floor_z_m: float, trunk: Trunk) -> float:
        """The distance from the hips to the head's joint."""
        chain, _ = self._solve(head, self.head_joint(head), trunk, _NO_OFFSET, floor_z_m)
        return vec.norm(chain.head_joint)

    def head_joint(self, head: Pose) -> Vec3:
        return vec.sub(head.position, quat.rotate(head.rotation, self._body.eyes_in_head))

    def _solve(
        self, head: Pose, joint: Vec3, trunk: Trunk, offset: ChestOffset, floor_z_m: float
    ) -> tuple[_Chain, Pose]:
        """The pelvis stays on the line of the lean, so the chest's offset cannot shake it."""
        back = leaning(trunk.heading_rad, trunk.lean_rad, trunk.side_lean_rad)
        curl = _curl_rad(head, trunk)
        rough_chest = quat.multiply(
            quat.multiply(back, quat.about(vec.Y, _CURL_ABOVE_MIDDLE * curl)),
            quat.about(vec.Z, trunk.twist_rad + offset.twist),
        )
        crown = quat.unrotate(rough_chest, quat.rotate(head.rotation, vec.Z))
        neck_side, neck_bend = self._neck(crown, trunk, offset)
        if trunk.lying:
            up = quat.unrotate(rough_chest, vec.Z)
            side, bend = self._lying_neck(up, head.position[2] - floor_z_m, joint[2] - floor_z_m)
            neck_side += trunk.lying * (side - neck_side)
            neck_bend += trunk.lying * (bend - neck_bend)
        chain = self._chain(trunk, offset, curl, neck_side, neck_bend)
        rotation = quat.multiply(back, quat.shortest_arc(vec.unit(chain.head_joint), vec.Z))
        return chain, Pose(vec.sub(joint, quat.rotate(rotation, chain.head_joint)), rotation)

    def _neck(self, crown: Vec3, trunk: Trunk, offset: ChestOffset) -> tuple[float, float]:
        """The neck's side and forward bends. `crown` is the head's up axis in the chest's frame."""
        nod = math.atan2(crown[0], math.hypot(crown[1], crown[2]))
        tilt = -math.asin(clamp(crown[1], -1.0, 1.0))
        side = trunk.neck_side_rad + offset.neck_side
        bend = trunk.neck_bend_rad + offset.neck_bend
        _, head_tilt, head_nod = self._head_joint.hinges
        spare = min(head_tilt.upper_rad, head_nod.upper_rad) - _KNEE_RAD
        return (
            soft_clamp(side, tilt - spare, tilt + spare, _KNEE_RAD),
            soft_clamp(bend, nod - spare, nod + spare, _KNEE_RAD),
        )

    def _lying_neck(self, up: Vec3, eyes_m: float, joint_m: float) -> tuple[float, float]:
        """The bends that keep the chest on the floor, however high the head is held."""
        front_up, left_up, _ = up
        # A person who lies prone cannot look up, so the head's joint is about as high as the eyes.
        level_m = eyes_m + soft_positive(joint_m - eyes_m, _PRONE_MARGIN_M) - _PRONE_MARGIN_M
        joint_m += max(-front_up, 0.0) * (level_m - joint_m)
        neck = _PRONE_NECK + max(front_up, 0.0) * (_SUPINE_NECK - _PRONE_NECK)
        neck += left_up * left_up * (_SIDE_NECK - neck)
        rise = (joint_m - neck * self._height_m) / self._body.head_in_neck[2]
        return (
            clamp(-left_up * rise, _NECK_SIDE.lower_rad, _NECK_SIDE.upper_rad),
            clamp(front_up * rise, _NECK_BEND.lower_rad, _NECK_BEND.upper_rad),
        )

    def _chain(
        self, trunk: Trunk, offset: ChestOffset, curl: float, neck_side: float, neck_bend: float
    ) -> _Chain:
        neck_side = soft_clamp(neck_side, _NECK_SIDE.lower_rad, _NECK_SIDE.upper_rad, _KNEE_RAD)
        neck_bend = soft_clamp(neck_bend, _NECK_BEND.lower_rad, _NECK_BEND.upper_rad, _KNEE_RAD)
        body = self._body
        totals = (trunk.twist_rad + offset.twist, trunk.side_bend_rad + offset.roll, curl)
        waist, spine = [], []
        for total, low, high in zip(totals, _WAIST, _SPINE, strict=True):
            lowest, highest = low.lower_rad + high.lower_rad, low.upper_rad + high.upper_rad
            total = soft_clamp(total, lowest, highest, _KNEE_RAD)
            part = clamp(total * low.upper_rad / highest, low.lower_rad, low.upper_rad)
            waist.append(part)
            spine.append(clamp(total - part, high.lower_rad, high.upper_rad))
        abdomen = Pose(body.waist_in_pelvis, _twist_side_bend(waist))
        chest = abdomen.compose(Pose(body.spine_in_abdomen, _twist_side_bend(spine)))
        bent = quat.multiply(quat.about(vec.X, neck_side), quat.about(vec.Y, neck_bend))
        neck = chest.compose(Pose(body.neck_in_chest, bent))
        angles = (*list(waist), *list(spine), neck_side, neck_bend)
        return _Chain(angles, chest, neck.rotation, neck.apply(body.head_in_neck))


def _curl_rad(head: Pose, trunk: Trunk) -> float:
    """The spine's own bend. A bent back straightens as far as it must for the head to look up."""
    gaze_down_rad = math.asin(clamp(-quat.rotate(head.rotation, vec.X)[2], -1.0, 1.0))
    most_rad = (gaze_down_rad + _MOST_LOOK_UP_RAD - trunk.lean_rad) / _CURL_ABOVE_MIDDLE
    excess_rad = soft_positive(trunk.curl_rad - most_rad, _CURL_KNEE_RAD)
    return trunk.curl_rad - (1.0 - trunk.grounded) * excess_rad


def _tip_about(eyes: Vec3, pelvis: Vec3, z_m: float) -> Pose:
    """The turn about the eyes that brings the pelvis to a height."""
    back = vec.sub(pelvis, eyes)
    length_m = vec.norm(back)
    sine = clamp((z_m - eyes[2]) / length_m, -1.0, -_STEEPEST_RAISED_HIPS_COS)
    rise_rad = math.asin(sine) - math.asin(back[2] / length_m)
    return turn_about(eyes, quat.about(vec.unit(vec.cross(back, vec.Z)), rise_rad))


def _twist_side_bend(angles_rad: list[float]) -> Quat:
    twist_rad, side_rad, bend_rad = angles_rad
    return quat.multiply(
        quat.about(vec.Z, twist_rad),
        quat.multiply(quat.about(vec.X, side_rad), quat.about(vec.Y, bend_rad)),
    )
