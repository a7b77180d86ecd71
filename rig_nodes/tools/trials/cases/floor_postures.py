"""Sitting, kneeling and lying, and the ways between them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rig_nodes.anatomy.segments import CHEST, LEG_SEGMENTS
from rig_nodes.signals.body_target import Posture
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, never
from rig_nodes.tools.trials.scene_parts import BACK, FORWARD
from rig_nodes.tools.trials.trial_run import TrialRun, during, tick_at
from rig_nodes.tracking.sources.script import Script

_MOVE_S, _HOLD_S, _SETTLED_S = 1.3, 1.4, 0.3


class Shape(NamedTuple):
    """Where a person of 1.75 m has their joints in a posture, in the room."""

    hips: Vec3
    knee_z_m: float
    front: Vec3
    """The direction that the chest faces."""


class KeyPose(NamedTuple):
    """For a person of 1.75 m who started on the origin. One with no posture is passed through."""

    eyes: Pose
    hands: tuple[Pose, Pose]
    posture: Posture | None = None
    shape: Shape | None = None

    def moved(self, motion: Pose) -> "KeyPose":
        left, right = self.hands
        hands = motion.compose(left), motion.compose(right)
        shape = self.shape and self.shape._replace(
            hips=motion.apply(self.shape.hips), front=quat.rotate(motion.rotation, self.shape.front)
        )
        return KeyPose(motion.compose(self.eyes), hands, self.posture, shape)


def _facing_x(
    eyes: Vec3,
    pitch_deg: float,
    left_hand: Vec3,
    hand_pitch_deg: float,
    posture: Posture | None = None,
    shape: Shape | None = None,
) -> KeyPose:
    player = Script()
    hands = player.hands(left_hand, hand_pitch_deg)
    return KeyPose(player.head(eyes, pitch_deg), hands, posture, shape)


_DOWN: Vec3 = (0.0, 0.0, -1.0)
_STAND = _facing_x((0.09, 0, 1.638), 0, (0.33, 0.21, 1.12), -55)
_SQUAT = _facing_x(
    (0.22, 0, 1.0),
    10,
    (0.42, 0.2, 0.6),
    -55,
    "squatting",
    Shape((-0.2, 0, 0.42), 0.45, (0.8, 0, -0.6)),
)
_OVER_CHAIR = _facing_x((0.15, 0, 1.3), 25, (0.15, 0.22, 0.72), -10)
_CHAIR = _facing_x(
    (-0.3, 0, 1.22),
    0,
    (-0.08, 0.18, 0.66),
    -50,
    "sitting_on_chair",
    Shape((-0.4, 0, 0.52), 0.5, vec.X),
)
_SIT = _facing_x(
    (-0.4, 0, 0.81),
    0,
    (-0.12, 0.2, 0.4),
    -55,
    "sitting_on_floor",
    Shape((-0.48, 0, 0.12), 0.2, vec.X),
)
_SUPINE = _facing_x(
    (-1.18, 0, 0.19), -85, (-0.5, 0.28, 0.08), -65, "supine", Shape((-0.48, 0, 0.12), 0.1, vec.Z)
)
_KNEEL = _facing_x(
    (0.48, 0, 1.18), 0, (0.7, 0.21, 0.68), -55, "kneeling", Shape((0.38, 0, 0.48), 0.06, vec.X)
)
_ALL_FOURS = _facing_x(
    (1.03, 0, 0.47), 55, (0.92, 0.22, 0.06), -20, "all_fours", Shape((0.38, 0, 0.46), 0.06, _DOWN)
)
_PRONE = _facing_x(
    (1.25, 0, 0.18), 35, (1.42, 0.28, 0.08), -65, "prone", Shape((0.55, 0, 0.12), 0.08, _DOWN)
)
_ON_RIGHT_SIDE = KeyPose(
    Pose(
        (1.26, 0.09, 0.2),
        quat.multiply(quat.about(vec.X, math.pi / 2), quat.about(vec.Y, math.pi / 2)),
    ),
    (
        Pose((1.0, 0.35, 0.12), quat.from_euler(0.0, -1.0, math.pi / 2)),
        Pose((1.15, 0.38, 0.06), quat.from_euler(0.0, -1.0, math.pi / 2)),
    ),
    "on_side",
    Shape((0.55, 0, 0.17), 0.15, vec.Y),
)
_ROLLED_OVER = turn_about((0.035, 0.0, 0.0), quat.about(vec.Z, math.pi))

SITTING_DOWN = (
    _SQUAT,
    _STAND,
    _OVER_CHAIR,
    _CHAIR,
    _OVER_CHAIR,
    _STAND,
    _SQUAT._replace(posture=None),
    _SIT,
    _SUPINE,
    _SIT,
    _SQUAT._replace(posture=None),
    _STAND,
)
LYING_DOWN = (
    _KNEEL,
    _ALL_FOURS,
    _PRONE,
    _ON_RIGHT_SIDE,
    _SUPINE.moved(_ROLLED_OVER),
    _SIT.moved(_ROLLED_OVER),
)


def script_of(
    player: Script, poses: Sequence[KeyPose], move_s: float = _MOVE_S
) -> list[tuple[float, KeyPose]]:
    """Adds the poses to a script. Returns each held one, with the time at which it ends."""
    held = []
    for pose in poses:
        eyes, left, right = (
            Pose(vec.scale(position, player.scale), rotation)
            for position, rotation in (pose.eyes, *pose.hands)
        )
        player.move(move_s, eyes, (left, right))
        if pose.posture:
            held.append((player.wait(_HOLD_S).time_s, pose))
    return held


def sits_down(harness: Harness) -> Iterator[Metric]:
    """Squat, sit on a real chair, sit on the floor, lie back, and get up again."""
    yield from _go_through(harness, SITTING_DOWN)


def rolls_over(harness: Harness) -> Iterator[Metric]:
    """Kneel, go on all fours, lie prone, roll over one side onto the back, and sit up."""
    yield from _go_through(harness, LYING_DOWN)


def crawls_by_stick(harness: Harness) -> Iterator[Metric]:
    """Lock the crouch and walk in it, go on all fours, lie prone, and stand up."""
    player = harness.script()
    for _ in range(2):
        player.sticks(0.15, right=BACK).wait(0.12)
    player.wait(0.5).sticks(1.0, left=FORWARD).wait(0.5).sticks(0.3, right=BACK).wait(1.2)
    rising_s = player.sticks(1.3, right=BACK).wait(1.0).time_s
    run = harness.play(player.sticks(0.2, right=FORWARD).wait(2.5))
    yield at_most("the eyes come down to", run.head[:, 2].min(), 25, "cm")
    yield at_most(
        "head error on the way down", run.view_error_m[during(0.0, rising_s)].max(), 10, "cm"
    )
    yield _legs_above_floor(run)
    yield from run.invariants()


def jumps_up(harness: Harness) -> Iterator[Metric]:
    """Pushes up from prone, and stands within a second."""
    player = harness.script()
    pushing = _PRONE._replace(hands=_ALL_FOURS.moved(Pose((0.15, 0.0, 0.0))).hands)
    script_of(player, [_ALL_FOURS._replace(posture=None), pushing])
    raised = pushing._replace(eyes=_ALL_FOURS.eyes.moved((0.1, 0.0, 0.1)), posture=None)
    script_of(player, [raised], move_s=0.4)
    script_of(player, [_STAND.moved(Pose((0.6, 0.0, 0.0)))], move_s=0.6)
    run = harness.play(player.wait(1.0))
    yield at_most("the room ends off by", math.dist(run.room[0], run.room[-1]), 5, "cm")
    yield at_most("on the way it sinks", -run.room[:, 2].min(), 25, "cm")
    yield from run.invariants()


def _go_through(harness: Harness, poses: Sequence[KeyPose]) -> Iterator[Metric]:
    player = harness.script()
    held = script_of(player, poses)
    run = harness.play(player)
    for end_s, pose in held:
        yield from _held(run, end_s, pose, player.scale)
    yield at_most("on the ways between: head error", run.view_error_m.max(), 10, "cm")
    yield _legs_above_floor(run)
    yield from run.invariants()


def _legs_above_floor(run: TrialRun) -> Metric:
    joints = [segment for leg in LEG_SEGMENTS for segment in leg[1:]]
    return at_least("the lowest knee or ankle", run.segments[:, joints, 2].min(), 0, "cm")


def _held(run: TrialRun, end_s: float, pose: KeyPose, scale: float) -> Iterator[Metric]:
    assert pose.shape is not None
    name, span = str(pose.posture).replace("_", " "), during(end_s - _SETTLED_S, end_s)
    wrong = sum(tick.target.posture != pose.posture for tick in run.ticks[span])
    state = run.ticks[tick_at(end_s)].state
    hips = state.room.unapply(run.pelvis[tick_at(end_s)])
    hips_m = math.dist(hips, vec.scale(pose.shape.hips, scale))
    knee_z_m = sum(state.segments[leg[1]].position[2] for leg in LEG_SEGMENTS) / 2
    front = quat.rotate(state.segments[CHEST].rotation, vec.X)
    off_rad = quat.angle_between(quat.shortest_arc(front, pose.shape.front), quat.IDENTITY)
    yield never(f"{name}: read as another posture", wrong)
    yield at_most(f"{name}: head error", run.view_error_m[span].max(), 3, "cm")
    yield at_most(f"{name}: the hips are off by", hips_m, 15, "cm")
    yield at_most(
        f"{name}: the knees' height is off by",
        abs(knee_z_m - scale * pose.shape.knee_z_m),
        12,
        "cm",
    )
    yield at_most(f"{name}: the chest's direction is off by", off_rad, 30, "deg")
