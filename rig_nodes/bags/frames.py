"""PoseStamped topics and TF frames of any bag, as one tree that can be asked for a time."""

import logging
import math
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from rig_nodes.bags.definitions import typestore
from rig_nodes.bags.reader import Bag
from rig_nodes.errors import InputError
from rig_nodes.signals.conversion import NS_PER_S
from rig_nodes.spatial import quat
from rig_nodes.spatial.pose import Pose

POSE_TYPE, TF_TYPE = "geometry_msgs/msg/PoseStamped", "tf2_msgs/msg/TFMessage"
MAX_POSES = 5_000_000

_SILENT_S, _SILENT_INTERVALS = 0.25, 3
"""A device is lost once it has been silent for both this time and this many usual intervals."""

_DISORDER_S = 1.0
"""Stamps that go back by more than this are not one clock's."""

_NUMBERS = 7
_UNIT_LENGTHS = (0.9, 1.1)

_log = logging.getLogger(__name__)


class _Sighting(NamedTuple):
    frame: str
    """A PoseStamped topic is a frame too, named with its leading slash. No TF frame has one."""

    parent: str
    static: bool
    stamp_ns: int
    logged_ns: int
    numbers: tuple[float, ...]


class Track:
    """A frame's poses in its parent's, in order of time."""

    def __init__(self, times_s: np.ndarray[Any, Any], numbers: np.ndarray[Any, Any]) -> None:
        order = np.argsort(times_s, kind="stable")
        self.times_s: array[float] = array("d", times_s[order])
        self._numbers = numbers[order]
        usual_s = float(np.median(np.diff(self.times_s))) if len(order) > 1 else 0.0
        self._patience_s = max(_SILENT_S, _SILENT_INTERVALS * usual_s)

    def is_heard(self, time_s: float) -> bool:
        before, after = self._around(time_s)
        before_s, after_s = self.times_s[before], self.times_s[after]
        if before == after:
            return abs(time_s - before_s) <= self._patience_s
        return time_s == before_s or after_s - before_s <= self._patience_s

    def at(self, time_s: float) -> Pose | None:
        """None where the message held no pose, as publishers say that a device is lost."""
        before, after = self._around(time_s)
        start, end = self._pose(before), self._pose(after)
        if start is None or end is None or before == after or time_s == self.times_s[before]:
            return start
        start_s, end_s = self.times_s[before], self.times_s[after]
        return start.blend(end, (time_s - start_s) / (end_s - start_s))

    def _around(self, time_s: float) -> tuple[int, int]:
        after = bisect_right(self.times_s, time_s)
        return max(after - 1, 0), min(after, len(self.times_s) - 1)

    def _pose(self, index: int) -> Pose | None:
        x, y, z, *rotation = self._numbers[index].tolist()
        is_unit = _UNIT_LENGTHS[0] <= math.hypot(*rotation) <= _UNIT_LENGTHS[1]
        if not (is_unit and math.isfinite(x + y + z)):
            return None
        return Pose((x, y, z), quat.normalised(tuple(rotation)))


def read_parents(bag: Bag) -> dict[str, str]:
    """Every frame's parent: the first that it had."""
    parents: dict[str, str] = {}
    for seen in _sightings(bag, bag.topics_of(POSE_TYPE) + bag.topics_of(TF_TYPE)):
        parents.setdefault(seen.frame, seen.parent)
    return parents


def read_tracks(bag: Bag, parents: dict[str, str]) -> dict[str, Track]:
    """For each of these frames. Time is counted from the first pose of any."""
    topics = [frame for frame in parents if frame in bag.topics]
    if len(topics) < len(parents):
        topics += bag.topics_of(TF_TYPE)
    times_ns = {frame: array("q") for frame in parents}
    numbers = {frame: array("d") for frame in parents}
    static = set()
    wanted = (seen for seen in _sightings(bag, topics) if seen.frame in parents)
    for count, seen in enumerate(wanted, 1):
        if count > MAX_POSES:
            raise InputError(f"{bag.path}: has more than {MAX_POSES:,} poses; play a part of it")
        if seen.parent != parents[seen.frame]:
            raise InputError(
                f'{bag.path}: {seen.frame} is given in the frame "{parents[seen.frame]}" and '
                f'later in "{seen.parent}"; expected one frame throughout'
            )
        if seen.static:
            static.add(seen.frame)
            del times_ns[seen.frame][:], numbers[seen.frame][:]
        times_ns[seen.frame].extend((seen.stamp_ns, seen.logged_ns))
        numbers[seen.frame].extend(seen.numbers)

    stamped = {frame: np.array(both[0::2]) for frame, both in times_ns.items()}
    logged = {frame: np.array(both[1::2]) for frame, both in times_ns.items()}
    moving = [frame for frame in parents if frame not in static] or list(parents)
    clock = stamped
    if not _are_of_one_clock([stamped[frame] for frame in moving]):
        _log.warning("%s: its stamps are not of one clock; using the times of recording", bag.path)
        clock = logged
    start_ns = min(clock[frame].min() for frame in moving)
    return {
        frame: Track(
            (clock[frame] - start_ns) / NS_PER_S, np.array(numbers[frame]).reshape(-1, _NUMBERS)
        )
        for frame in parents
    }


def _are_of_one_clock(stamps_ns: list[np.ndarray[Any, Any]]) -> bool:
    for stamps in stamps_ns:
        steps_s = np.diff(stamps) / NS_PER_S
        if len(steps_s) and (steps_s.min() < -_DISORDER_S or np.median(steps_s) <= 0.0):
            return False
    longest = max(stamps_ns, key=len)
    slack_ns = _DISORDER_S * NS_PER_S
    return all(
        stamps.min() <= longest.max() + slack_ns and stamps.max() >= longest.min() - slack_ns
        for stamps in stamps_ns
    )


def _sightings(bag: Bag, topics: Collection[str]) -> Iterator[_Sighting]:
    for topic, logged_ns, data in bag.messages(topics):
        message_type = bag.topics[topic].msgtype
        try:
            message: Any = typestore().deserialize_cdr(data, message_type)
        except Exception:  # rosbags lets struct's, Unicode's and assertion errors through.
            raise InputError(
                f"{bag.path}: the message on {topic} at {logged_ns / NS_PER_S:.3f} s "
                f"is not a {message_type} in CDR"
            ) from None
        if message_type == POSE_TYPE:
            found = [(topic, message.header, message.pose.position, message.pose.orientation)]
        else:
            found = [
                (
                    t.child_frame_id.lstrip("/"),
                    t.header,
                    t.transform.translation,
                    t.transform.rotation,
                )
                for t in message.transforms
            ]
        for frame, header, at, turn in found:
            yield _Sighting(
                frame,
                header.frame_id.lstrip("/"),
                topic.endswith("tf_static"),
                header.stamp.sec * NS_PER_S + header.stamp.nanosec,
                logged_ns,
                (at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w),
            )
