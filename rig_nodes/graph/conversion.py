"""Signals to messages and back, bit for bit.

A signal and its message have fields of the same names, and the conversion follows from their
types. To add a field, add it to both:

    int, float, bool, str       the same
    Vec3                        geometry_msgs/Point or Vector3
    Pose                        geometry_msgs/Pose
    Pose | None                 TrackedPose
    Floats                      float64[]
    a dataclass or NamedTuple   a message with the same fields
    tuple[X, X]                 X[2]
    tuple[X, ...]               a flat numeric array, one row of X's numbers after another
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

_SCALARS = (int, float, bool, str)
_ENVELOPE = {"header"}
"""Message fields that no signal has."""


class Conversion(NamedTuple):
    write: Callable[[Any, Any], Any]
    """(old ROS value, value) to ROS value. Refilling a message is cheaper than making one."""

    read: Callable[[Any], Any]


def conversion(kind: Any, blank: Any) -> Conversion:
    """Between values of the type `kind` and ROS values like `blank`."""
    if kind in _SCALARS:
        # rclpy sends an int or a float32 in a float64 field as garbage.
        return Conversion(lambda _, value: kind(value), kind)
    if kind in _BY_HAND:
        return _BY_HAND[kind]
    if get_origin(kind) is not tuple:
        return _record(kind, blank)
    if get_args(kind)[-1] is Ellipsis:
        return _rows(get_args(kind)[0], blank.typecode)
    return _fixed(get_args(kind), blank)


def _write_point(point: Any, value: Vec3) -> Any:
    point.x, point.y, point.z = map(float, value)
    return point


def _read_point(point: Any) -> Vec3:
    return (point.x, point.y, point.z)


def _write_pose(pose: Any, value: Pose) -> Any:
    _write_point(pose.position, value.position)
    turn = pose.orientation
    turn.x, turn.y, turn.z, turn.w = map(float, value.rotation)
    return pose


def _read_pose(pose: Any) -> Pose:
    turn = pose.orientation
    return Pose(_read_point(pose.position), (turn.x, turn.y, turn.z, turn.w))


def _write_tracked(device: Any, value: Pose | None) -> Any:
    device.tracked = value is not None
    _write_pose(device.pose, value or Pose())
    return device


_BY_HAND: dict[Any, Conversion] = {
    Vec3: Conversion(_write_point, _read_point),
    Pose: Conversion(_write_pose, _read_pose),
    Pose | None: Conversion(
        _write_tracked, lambda device: _read_pose(device.pose) if device.tracked else None
    ),
    Floats: Conversion(
        lambda _, values: array("d", np.asarray(values, np.float64).tobytes()), np.array
    ),
}


def _record(kind: Any, blank: Any) -> Conversion:
    kinds = get_type_hints(kind)
    unpaired = set(kinds) ^ (set(blank.get_fields_and_field_types()) - _ENVELOPE)
    if unpaired:
        raise TypeError(
            f"{', '.join(sorted(unpaired))}: not in both {kind.__module__}.{kind.__name__} "
            f"and msgs/msg/{type(blank).__name__}.msg"
        )
    fields = [(name, *conversion(kinds[name], getattr(blank, name))) for name in kinds]

    def write(message: Any, record: Any) -> Any:
        for name, write_field, _ in fields:
            setattr(message, name, write_field(getattr(message, name), getattr(record, name)))
        return message

    def read(message: Any) -> Any:
        return kind(*[read_field(getattr(message, name)) for name, _, read_field in fields])

    return Conversion(write, read)


def _fixed(kinds: Sequence[Any], blanks: Sequence[Any]) -> Conversion:
    parts = [conversion(kind, blank) for kind, blank in zip(kinds, blanks, strict=True)]
    return Conversion(
        lambda olds, values: [p.write(o, v) for p, o, v in zip(parts, olds, values, strict=True)],
        lambda items: tuple([part.read(item) for part, item in zip(parts, items, strict=True)]),
    )


def _rows(kind: Any, typecode: str) -> Conversion:
    """Works a column at a time, so that the loops over rows run in C."""
    width = _width(kind)

    def write(_: Any, rows: Sequence[Any]) -> Any:
        columns = _split(kind, rows) if rows else ()
        return array(typecode, list(chain.from_iterable(zip(*columns, strict=True))))

    def read(flat: Sequence[float]) -> tuple[Any, ...]:
        if len(flat) % width:
            raise ValueError(f"{len(flat)} numbers do not make rows of {width}")
        return tuple(_assemble(kind, (flat[start::width] for start in range(width))))

    return Conversion(write, read)


@cache
def _parts(kind: Any) -> tuple[Any, ...]:
    """The types within a tuple or a NamedTuple."""
    return get_args(kind) or tuple(get_type_hints(kind).values())


def _width(kind: Any) -> int:
    return 1 if kind in _SCALARS else sum(map(_width, _parts(kind)))


def _split(kind: Any, rows: Sequence[Any]) -> Iterator[Sequence[float]]:
    if kind in _SCALARS:
        yield rows
    else:
        for part, column in zip(_parts(kind), zip(*rows, strict=True), strict=True):
            yield from _split(part, column)


def _assemble(kind: Any, columns: Iterator[Sequence[float]]) -> Iterable[Any]:
    if kind in _SCALARS:
        return map(kind, next(columns))
    parts = [_assemble(part, columns) for part in _parts(kind)]
    return map(kind, *parts) if hasattr(kind, "_fields") else zip(*parts, strict=True)
