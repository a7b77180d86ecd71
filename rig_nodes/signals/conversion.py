"""Signals to serialised messages and back, bit for bit.

A signal and its message have fields of the same names, and the conversion follows from their
types. To add a field, add it to both:

    int, float, bool            int32 or int64, float64, bool
    str                         string
    Vec3, Quat, Pose            their like from geometry_msgs
    Pose | None                 TrackedPose
    Floats                      float64[]
    a dataclass or NamedTuple   a message with the same fields
    tuple[X, X]                 X[2]
    tuple[X, ...]               a flat array of numbers, one row of X's after another

As `dataclasses` does, this writes each conversion out as Python once, so that no type is looked
at again in the loop.
"""

import struct
from array import array
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, repeat, starmap
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from rig_nodes.signals.body_state import BodyPose
from rig_nodes.signals.cdr import Layout
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial.pose import ORIGIN, Pose

Signal = TypeVar("Signal")

NS_PER_S = 1_000_000_000
_NUMBERS = (int, float, bool)
_ROWS_REMEMBERED = 2048


def stamp_of(tick: int) -> tuple[int, int]:
    """Simulated time, as seconds and nanoseconds."""
    return divmod(tick * NS_PER_S // TICK_RATE_HZ, NS_PER_S)


def tick_at(seconds: int, nanoseconds: int) -> int:
    return round((seconds + nanoseconds / NS_PER_S) * TICK_RATE_HZ)


class Conversion(Generic[Signal]):
    def __init__(self, kind: type[Signal], message_type: Any, frame: str) -> None:
        """A header gets `frame`, and the time of the signal's tick."""
        self._layout = Layout(message_type)
        names = {"np": np, "array": array, "struct": struct, "stamp_of": stamp_of, "ORIGIN": ORIGIN}
        source = _Source(names | {"FRAME": frame.encode() + b"\0"})
        assembled = source.value(kind, message_type(), "signal")
        flattened = ", ".join(source.flattened)
        self._flatten: Callable[[Signal], Any] = eval(f"lambda signal: [{flattened}]", source.names)
        self._assemble: Callable[[Any], Signal] = eval(f"lambda flat: {assembled}", source.names)

    def write(self, signal: Signal) -> bytes:
        return self._layout.pack(self._flatten(signal))

    def read(self, data: bytes, *, finite: bool = False) -> Signal:
        """With `finite`, a NaN or an infinity is a ValueError too."""
        flat = self._layout.unpack(data)
        if finite and not self._layout.is_finite(flat):
            raise ValueError("a number is NaN or infinite")
        try:
            return self._assemble(flat)
        except struct.error:
            raise ValueError("a flat array does not hold a whole number of rows") from None


class _RestingRows:
    """For the bodies of a scene: there may be hundreds, and most are as they were a tick ago."""

    def __init__(
        self, form: struct.Struct, flatten: Callable[[Any], Any], assemble: Callable[[Any], Any]
    ) -> None:
        self._chunks = f"{form.size}s"
        self._pack: Callable[[Any], bytes] = lambda row: form.pack(*flatten(row))
        self._unpack = lru_cache(_ROWS_REMEMBERED)(lambda data: assemble(form.unpack(data)))
        self._written: list[tuple[Any, bytes]] = []

    def write(self, rows: tuple[Any, ...]) -> bytes:
        before = chain(self._written, repeat((None, b"")))
        written = self._written = [
            old if old[0] is row else (row, self._pack(row))
            for row, old in zip(rows, before, strict=False)
        ]
        return b"".join([data for _, data in written])

    def read(self, data: bytes) -> tuple[Any, ...]:
        return tuple(starmap(self._unpack, struct.iter_unpack(self._chunks, data)))


class _Source:
    """Each method takes an expression for a value, adds those for its flat parts to `flattened`,
    and returns the expression that makes the value again from the list `flat`.
    """

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.flattened: list[str] = []

    def value(self, kind: Any, blank: Any, value: str) -> str:
        """`blank` is the ROS value that stands for it, or None within a row of a flat array."""
        if kind in _NUMBERS:
            is_sent_as_float = blank is None and kind is not float
            return self._as(kind, self._part(value)) if is_sent_as_float else self._part(value)
        if kind is str:
            return self._part(f"{value}.encode() + b'\\0'") + "[:-1].decode()"
        if kind == Floats:
            return f"np.frombuffer({self._part(f'np.asarray({value}, float).tobytes()')}).copy()"
        if kind == Pose | None:
            tracked = self._part(f"{value} is not None")
            return (
                f"({self.value(Pose, blank.pose, f'({value} or ORIGIN)')} if {tracked} else None)"
            )
        if get_origin(kind) is tuple and get_args(kind)[-1] is Ellipsis:
            return self._rows(get_args(kind)[0], blank.typecode, value)
        if get_origin(kind) is tuple:
            return f"({self._in_order(get_args(kind), blank, value)},)"
        if kind is Pose or blank is None:
            kinds = tuple(get_type_hints(kind).values())
            return self._as(kind, self._in_order(kinds, blank, value))
        return self._by_name(kind, blank, value)

    def _part(self, value: str) -> str:
        self.flattened.append(value)
        return f"flat[{len(self.flattened) - 1}]"

    def _as(self, kind: Any, arguments: str) -> str:
        name = f"{kind.__name__}_{id(kind)}"
        self.names[name] = kind
        return f"{name}({arguments})"

    def _in_order(self, kinds: tuple[Any, ...], blank: Any, value: str) -> str:
        if blank is None:
            blank = [None] * len(kinds)
        elif hasattr(blank, "get_fields_and_field_types"):
            blank = [getattr(blank, name) for name in blank.get_fields_and_field_types()]
        pairs = enumerate(zip(kinds, blank, strict=True))
        return ", ".join(self.value(kind, each, f"{value}[{at}]") for at, (kind, each) in pairs)

    def _by_name(self, kind: Any, blank: Any, value: str) -> str:
        kinds = get_type_hints(kind)
        fields = list(blank.get_fields_and_field_types())
        if unpaired := (set(kinds) ^ set(fields)) - {"header"}:
            raise TypeError(
                f"{', '.join(sorted(unpaired))}: not in both {kind.__module__}.{kind.__name__} "
                f"and msgs/msg/{type(blank).__name__}.msg"
            )
        made = {}
        for name in fields:
            if name == "header":
                stamp = f"stamp_of({value}.tick)"
                self.flattened += [f"{stamp}[0]", f"{stamp}[1]", "FRAME"]
            else:
                made[name] = self.value(kinds[name], getattr(blank, name), f"{value}.{name}")
        return self._as(kind, ", ".join(made[name] for name in kinds))

    def _rows(self, kind: Any, typecode: str, value: str) -> str:
        row = _Source(self.names)
        made = row.value(kind, None, "row")
        form = f"<{len(row.flattened)}{typecode}"
        if kind is BodyPose:
            rows = _RestingRows(
                struct.Struct(form),
                eval(f"lambda row: ({', '.join(row.flattened)},)", self.names),
                eval(f"lambda flat: {made}", self.names),
            )
            self.names[name := f"rows_{id(rows)}"] = rows
            return f"{name}.read({self._part(f'{name}.write({value})')})"
        numbers = f"[number for row in {value} for number in ({', '.join(row.flattened)},)]"
        data = self._part(f"array('{typecode}', {numbers}).tobytes()")
        return f"tuple([{made} for flat in struct.iter_unpack('{form}', {data})])"
