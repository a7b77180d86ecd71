"""The tracking that a non-player rig follows: a recording, a script, a caller's, or idling."""

import logging
import os
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.measurements import DEFAULT_HEIGHT_M, Measurements
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.errors import InputError
from rig_nodes.plugins.config import RigConfig
from rig_nodes.plugins.sources import open_input
from rig_nodes.scene.other_rigs import RigMember, SavedTracking
from rig_nodes.scene.rig_bodies import MAX_RIGS
from rig_nodes.signals.input_checks import check_tracking
from rig_nodes.signals.tracking import Controls, Tracking
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.tracking.formats.packed_ticks import PackedTicks
from rig_nodes.tracking.sources.demo import named_script
from rig_nodes.tracking.sources.recording import Recording
from rig_nodes.tracking.sources.script import Script

_IDLE_HAND, _IDLE_PITCH_DEG = (0.07, 0.25, 0.82), 10.0
_SWING_PER_STRIDE, _RISE_PER_SWING = 0.3, 0.2

# With the arms thrown out: the left hand from the eyes, in body heights, and its roll and pitch.
_OUT, _OUT_ROLL_RAD, _OUT_PITCH_RAD = (0.13, 0.3, -0.2), 1.0, -0.5

_log = logging.getLogger(__name__)


class TrackingInput:
    """When the source ends, the last pose is held with the sticks centred."""

    def __init__(
        self,
        person: Measurements,
        source: Iterable[Tracking] | None = None,
        *,
        loop: bool = False,
        scale: float = 1.0,
        lift_m: float = 0.0,
    ) -> None:
        """The source's poses are raised by `lift_m`, and then scaled."""
        self._source, self._loop, self._scale, self._lift_m = source, loop, scale, lift_m
        self._ticks: Iterator[Tracking] = iter(source or ())
        self.played_ticks = 0
        script = Script(person.tracked)
        self._idle = Tracking(0, 0.0, script.upright, script.hands(_IDLE_HAND, _IDLE_PITCH_DEG))
        self._now: Tracking | None = None
        self._taken: Tracking | None = None

    @property
    def current(self) -> Tracking | None:
        """None while the rig idles."""
        return self._now

    @property
    def is_idle(self) -> bool:
        """Whether it stands at ease, with nothing to play."""
        return self._now is None and self._source is None

    @property
    def has_source(self) -> bool:
        """False once the source has ended or been replaced."""
        return self._source is not None

    @property
    def tick_count(self) -> int | None:
        """None for a source that cannot be read again, such as a generator."""
        source = self._source
        return len(source) if isinstance(source, Sized) else getattr(source, "tick_count", None)

    def from_start(self) -> Iterator[Tracking]:
        """The whole source, scaled. It does not affect playing."""
        for tracking in self._source or ():
            check_tracking(tracking)
            yield _resized(tracking, self._scale, self._lift_m)

    def take_new(self) -> Tracking | None:
        """The current tracking, if it has changed since the last call."""
        before, self._taken = self._taken, self._now
        return None if self._now is before else self._now

    def skip(self, ticks: int) -> None:
        """Skips the ticks that were played before a snapshot."""
        if count := self.tick_count:
            skipped = ticks % count if self._loop else min(ticks, count - 1)
            self._ticks, self.played_ticks = islice(self._ticks, skipped, None), skipped

    def give(self, tracking: Tracking) -> None:
        """Replaces the source by this tracking."""
        self._now, self._ticks, self._loop = tracking, iter(()), False
        self._source = None

    def advance(self) -> None:
        try:
            tracking = self._next()
            if tracking is not None:
                check_tracking(tracking)
        except InputError as error:
            # Bad tracking, or a file that changed after its check, must not end the player's run.
            _log.warning("%s", error)
            tracking, self._ticks, self._loop = None, iter(()), False
        if tracking is not None:
            self._now = _resized(tracking, self._scale, self._lift_m)
            self.played_ticks += 1
        elif self._now is not None and self._source is not None:
            self._now, self._source = without_sticks(self._now), None

    def _next(self) -> Tracking | None:
        tracking = next(self._ticks, None)
        if tracking is None and self._loop and self._source is not None:
            self._ticks = iter(self._source)
            return next(self._ticks, None)
        return tracking

    def tracking(self, stride_m: float) -> Tracking:
        """`stride_m` is how far the left foot is ahead of the right. Idle arms swing against it."""
        if self._now is not None:
            return self._now
        swings_m = (-sign * _SWING_PER_STRIDE * stride_m for sign in SIDE_SIGNS)
        left, right = (
            hand and hand.moved((swing_m, 0.0, _RISE_PER_SWING * abs(swing_m)))
            for hand, swing_m in zip(self._idle.hands, swings_m, strict=True)
        )
        return replace(self._idle, hands=(left, right))


def tracking_input_of(member: RigMember, player_config: RigConfig) -> TrackingInput:
    """A rig's tracking. Recordings and built-in scripts are scaled to its height."""
    role, person = member.role, member.person
    assert role is not None
    saved = role.progress and role.progress.tracking
    if member.rig in player_config.replayed_rigs:
        return TrackingInput(person)
    if saved and role.recording and not os.path.exists(role.recording):
        _log.warning('%s: no such file; rig "%s" keeps its saved pose', role.recording, member.rig)
    elif role.recording:
        recording, recorded = _opened(role.recording, _stamp(role.recording))
        scale = person.tracked.height_m / recorded.height_m
        lift_m = recorded.eye_height_m - (recorded.seated_eye_height_m or recorded.eye_height_m)
        return TrackingInput(person, recording, loop=role.loop, scale=scale, lift_m=lift_m)
    elif role.script:
        scale = person.tracked.height_m / DEFAULT_HEIGHT_M
        return TrackingInput(person, named_script(role.script), loop=role.loop, scale=scale)
    elif role.ticks:
        return TrackingInput(person, PackedTicks(role.ticks), loop=role.loop)
    return TrackingInput(person, iter([_restored(saved)]) if saved else None)


def saved_form(tracking: Tracking) -> SavedTracking:
    left, right = tracking.controls
    return SavedTracking(tracking.head, tracking.hands, (left.grip, right.grip))


def _restored(saved: SavedTracking) -> Tracking:
    left, right = (Controls(grip=grip) for grip in saved.grips)
    return Tracking(0, 0.0, saved.head, saved.hands, (left, right))


def without_sticks(tracking: Tracking) -> Tracking:
    left, right = (each._replace(stick_x=0.0, stick_y=0.0) for each in tracking.controls)
    return replace(tracking, controls=(left, right))


def with_arms_out(tracking: Tracking, fraction: float, height_m: float) -> Tracking:
    """Blends the hands toward arms thrown out for balance."""
    head = tracking.head
    if head is None:
        return tracking
    facing = Pose(head.position, quat.about(vec.Z, quat.heading_rad(head.rotation)))
    outs = (
        Pose(
            vec.scale(on_side(_OUT, sign), height_m),
            quat.from_euler(sign * _OUT_ROLL_RAD, _OUT_PITCH_RAD, 0.0),
        )
        for sign in SIDE_SIGNS
    )
    left, right = (
        hand and hand.blend(facing.compose(out), fraction)
        for hand, out in zip(tracking.hands, outs, strict=True)
    )
    return replace(tracking, hands=(left, right))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(MAX_RIGS)
def _opened(path: str, _stamp: tuple[int, int] | None) -> tuple[Recording, Measurements]:
    """Cached, because validating a recording reads the whole file."""
    _, recording = open_input(path)
    return recording, recording.default_measurements()


def _resized(tracking: Tracking, scale: float, lift_m: float) -> Tracking:
    return tracking.with_poses(
        pose and Pose(vec.scale(vec.add_scaled(pose.position, vec.Z, lift_m), scale), pose.rotation)
        for pose in tracking.poses
    )
