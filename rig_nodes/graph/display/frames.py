"""The TF tree, as values.

map ┬ odom ─ base_link ─ pelvis ─ the URDF's links
    └ world ┬ room ┬ tracked_head, tracked_left_hand, tracked_right_hand
            │      ├ true_pelvis ─ the True Body's segments
            │      └ the person, by REP 155
            └ scene_<index>, for each body that can move
"""

from collections.abc import Iterator

from rig_nodes.anatomy.joints import HINGES, SIDE_SIGNS, SIDES
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.anatomy.segments import (
    ABDOMEN,
    CHEST,
    HANDS,
    HEAD,
    PELVIS,
    SEGMENT_INDEX,
    SEGMENT_NAMES,
)
from rig_nodes.anatomy.skeleton import SEGMENT_HINGES, Skeleton
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial import quat
from rig_nodes.spatial.pose import ORIGIN, Pose

PERSON_ID = "player"
"""Of the person, their body and their face."""

GRIP_FRAMES = tuple(f"{side}_grip" for side in SIDES)

_DEVICE_FRAMES = ("tracked_head", *(f"tracked_{side}_hand" for side in SIDES))
_BODY, _FACE = f"body_{PERSON_ID}", f"face_{PERSON_ID}"
_PERSON_PARTS = {"waist": ABDOMEN, "torso": CHEST, "head": HEAD} | {
    f"{side[0]}_{joint}": SEGMENT_INDEX[f"{side}_{segment}"]
    for side in SIDES
    for joint, segment in (("shoulder", "upper_arm"), ("elbow", "forearm"), ("wrist", "hand"))
}
_OPTICAL = Pose(rotation=(-0.5, 0.5, -0.5, 0.5))
"""z forward, x right and y down."""


Link = tuple[str, str, Pose]
"""A parent, its child, and the child's pose in it. Plain, because a tick has a hundred."""

_HINGE_FRAMES = [f"{hinge.name}_link" for hinge in HINGES]
_TRUE_FRAMES = {name: f"true_{name}" for name in SEGMENT_NAMES}
_PERSON_FRAMES = {f"{part}_{PERSON_ID}": index for part, index in _PERSON_PARTS.items()}


def scene_frame(index: int) -> str:
    """By index, because a body's id may be any text."""
    return f"scene_{index}"


def fixed_to_ragdoll(skeleton: Skeleton) -> list[Link]:
    proportions = skeleton.proportions
    return [
        ("base_link", SEGMENT_NAMES[PELVIS], ORIGIN),
        (SEGMENT_NAMES[HEAD], "eyes", Pose(proportions.eyes_in_head)),
        *(
            (SEGMENT_NAMES[hand], grip, proportions.hand_from_grip)
            for hand, grip in zip(HANDS, GRIP_FRAMES, strict=True)
        ),
    ]


def static_links(skeleton: Skeleton) -> list[Link]:
    hip = skeleton.proportions.hip_in_pelvis
    return [
        ("map", "world", ORIGIN),
        *fixed_to_ragdoll(skeleton),
        *(
            (_BODY, f"{side[0]}_hip_{PERSON_ID}", Pose(on_side(hip, sign)))
            for side, sign in zip(SIDES, SIDE_SIGNS, strict=True)
        ),
        (_FACE, f"gaze_{PERSON_ID}", _OPTICAL),
        (_FACE, f"person_{PERSON_ID}", ORIGIN),
    ]


def state_links(skeleton: Skeleton, state: BodyState) -> Iterator[Link]:
    """`odom` is the world less all teleports and snap turns, so the body never jumps in it."""
    yield "map", "odom", state.warp
    yield "odom", "base_link", state.warp.relative(state.segments[PELVIS])
    yield "world", "room", state.room
    angles_rad = state.angles_rad.tolist()
    for segment, hinges, pose in zip(
        skeleton.segments, SEGMENT_HINGES, state.segments, strict=True
    ):
        if segment.parent is None:
            continue
        parent, parent_pose = segment.parent, state.segments[SEGMENT_INDEX[segment.parent]]
        origin = segment.origin_in_parent
        for index in hinges[:-1]:
            turn = Pose(origin, quat.about(HINGES[index].axis, angles_rad[index]))
            yield parent, _HINGE_FRAMES[index], turn
            parent, parent_pose = _HINGE_FRAMES[index], parent_pose.compose(turn)
            origin = ORIGIN.position
        # From the engine's own pose of the segment, and not from the angles.
        yield parent, segment.name, parent_pose.relative(pose)
    for index, pose in state.bodies:
        if index not in state.removed_bodies:
            yield "world", scene_frame(index), pose


def target_links(skeleton: Skeleton, target: BodyTarget) -> Iterator[Link]:
    poses = skeleton.segment_poses(target.pelvis, target.angles_rad)
    for segment, pose in zip(skeleton.segments, poses, strict=False):
        if segment.parent is None:
            yield "room", _TRUE_FRAMES[segment.name], pose
        else:
            in_parent = poses[SEGMENT_INDEX[segment.parent]].relative(pose)
            yield _TRUE_FRAMES[segment.parent], _TRUE_FRAMES[segment.name], in_parent
    yield "room", _BODY, target.pelvis
    yield "room", _FACE, target.head
    for frame, index in _PERSON_FRAMES.items():
        yield _BODY, frame, target.pelvis.relative(poses[index])


def device_links(tracking: Tracking) -> Iterator[Link]:
    """A device that is not tracked has none."""
    for frame, pose in zip(_DEVICE_FRAMES, (tracking.head, *tracking.hands), strict=True):
        if pose:
            yield "room", frame, pose
