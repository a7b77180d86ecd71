"""The state that one rendered frame shows, interpolated between two ticks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.anatomy.segments import HANDS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import HandState
from rig_nodes.spatial.pose import Pose

StateAndTarget = tuple[BodyState, BodyTarget | None]


@dataclass(frozen=True)
class FrameState:
    """Everything is in the world frame."""

    time_s: float
    segments: tuple[Pose, ...]
    ghost: Callable[[], tuple[Pose, ...]]
    """Computes the target's upper-body segments, or nothing if there is no target."""

    bodies: Mapping[int, Pose]
    """The scene bodies that move, by index."""

    removed_bodies: tuple[int, ...]
    hands: tuple[HandState, HandState]
    grounded: bool
    room: Pose
    eyes: Pose
    """The tracked head pose or, with no target, the simulated one."""

    avatar: Avatar | None = None
    is_absent: bool = False
    """The player has no body to draw."""


def frame_state_of(skeleton: Skeleton, state: BodyState, target: BodyTarget | None) -> FrameState:
    return FrameState(
        state.tick * TICK_S,
        state.segments,
        lambda: () if target is None else _ghost(skeleton, state.room, target),
        dict(state.bodies),
        state.removed_bodies,
        state.hands,
        state.grounded,
        state.room,
        skeleton.eyes(state.segments) if target is None else state.room.compose(target.head),
        skeleton.avatar,
        state.is_absent,
    )


def interpolated_frame_state(
    skeleton: Skeleton, earlier: StateAndTarget, later: StateAndTarget, fraction: float
) -> FrameState:
    """`fraction` runs from 0 to 1. A teleport is not interpolated: it shows on its own tick."""
    if fraction >= 1.0:
        return frame_state_of(skeleton, *later)
    start, end = frame_state_of(skeleton, *earlier), frame_state_of(skeleton, *later)
    if earlier[0].warp != later[0].warp:
        return start
    return FrameState(
        start.time_s + (end.time_s - start.time_s) * fraction,
        _blend(start.segments, end.segments, fraction),
        lambda: _blend(start.ghost(), end.ghost() or start.ghost(), fraction),
        {
            # Most props are at rest, and comparing is much quicker than blending.
            body: pose
            if (later_pose := end.bodies.get(body, pose)) == pose
            else pose.blend(later_pose, fraction)
            for body, pose in start.bodies.items()
        },
        start.removed_bodies,
        end.hands,
        end.grounded,
        start.room.blend(end.room, fraction),
        start.eyes.blend(end.eyes, fraction),
        end.avatar,
        start.is_absent or end.is_absent,
    )


def _blend(start: tuple[Pose, ...], end: tuple[Pose, ...], fraction: float) -> tuple[Pose, ...]:
    return tuple(a.blend(b, fraction) for a, b in zip(start, end, strict=False))


def _ghost(skeleton: Skeleton, world_from_room: Pose, target: BodyTarget) -> tuple[Pose, ...]:
    poses = skeleton.segment_poses(world_from_room.compose(target.pelvis), target.angles_rad)
    # The hands are shown at their targets, even if the arms cannot reach them.
    grip_from_hand = skeleton.proportions.hand_from_grip.inverse()
    for index, grip in zip(HANDS, target.hands, strict=True):
        poses[index] = world_from_room.compose(grip).compose(grip_from_hand)
    return tuple(poses)
