"""A ROS message's wire format, CDR, to and from a flat list of its values.

rclpy makes a Python object of every Point and Quaternion that passes, which costs the graph as
much as its stages do. The loop's topics therefore go through rclpy as bytes.
"""

import itertools
import math
import re
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"
_ENCODING_BYTES = 2
_WIDEST = 8
_STAMP_BYTES = 8
_COUNT, _TICK = struct.Struct("<I"), struct.Struct("<q")
_CODES = {"boolean": "?", "int32": "i", "uint32": "I", "int64": "q", "double": "d"}
_FIELD_TYPE = re.compile(r"sequence<(?P<item>\w+)>|(?P<base>[\w/]+)(\[(?P<count>\d+)\])?")
_ANY_NUMBER_OF = "*"
_STRING, _DOUBLES = "*B", "*d"


class Layout:
    """The flat list has the message's numbers in order, and bytes for each string or sequence.

    A string's bytes end in a zero.
    """

    def __init__(self, message_type: Any) -> None:
        self._parts: list[_Numbers | _Sequence] = []
        codes = list(_codes(message_type()))
        self._double_sequences = [at for at, code in enumerate(codes) if code == _DOUBLES]
        for is_sequence, group in itertools.groupby(codes, lambda c: c[0] == _ANY_NUMBER_OF):
            run = list(group)
            self._parts += [_Sequence(code[1]) for code in run] if is_sequence else [_Numbers(*run)]

    def pack(self, values: Sequence[Any]) -> bytes:
        body = bytearray()
        start = 0
        for part in self._parts:
            part.pack(body, values[start : start + part.count])
            start += part.count
        return LITTLE_ENDIAN_CDR + body

    def unpack(self, data: bytes) -> list[Any]:
        if data[:_ENCODING_BYTES] != LITTLE_ENDIAN_CDR[:_ENCODING_BYTES]:
            raise ValueError("the message is not little-endian CDR")
        body = data[len(LITTLE_ENDIAN_CDR) :]
        values: list[Any] = []
        offset = 0
        try:
            for part in self._parts:
                offset = part.unpack(body, offset, values)
        except struct.error:
            raise ValueError("the message is cut short") from None
        return values

    def is_finite(self, values: Sequence[Any]) -> bool:
        """Whether there is no NaN and no infinity in a flat list, its sequences included."""
        doubles = b"".join(values[index] for index in self._double_sequences)
        numbers = [value for value in values if type(value) is float]
        return math.isfinite(sum(numbers)) and bool(np.isfinite(np.frombuffer(doubles)).all())


def tick_in(data: bytes) -> int:
    """Of a message that starts with a header and its tick, without reading the rest."""
    start = len(LITTLE_ENDIAN_CDR)
    try:
        (frame_bytes,) = _COUNT.unpack_from(data, start + _STAMP_BYTES)
        offset = _STAMP_BYTES + _COUNT.size + frame_bytes
        tick: int = _TICK.unpack_from(data, start + offset + -offset % _TICK.size)[0]
    except struct.error:
        raise ValueError("the message is cut short") from None
    return tick


def _codes(message: Any) -> Iterator[str]:
    for name, field_type in message.get_fields_and_field_types().items():
        field = _FIELD_TYPE.fullmatch(field_type)
        base = (field["item"] or field["base"]) if field else ""
        if field is None or not (base in _CODES or "/" in base or field_type == "string"):
            raise TypeError(f"{type(message).__name__}.{name}: {field_type} is not supported")
        if field["item"]:
            yield _ANY_NUMBER_OF + _CODES[base]
            continue
        value = getattr(message, name)
        for each in value if field["count"] else [value]:
            yield from _codes(each) if "/" in base else [_CODES.get(base, _STRING)]


class _Numbers:
    """A run of numbers. Each is aligned to its own size, so the padding depends on the start."""

    def __init__(self, *codes: str) -> None:
        self.count = len(codes)
        self._by_start = [self._padded(codes, start) for start in range(_WIDEST)]

    @staticmethod
    def _padded(codes: Sequence[str], offset: int) -> struct.Struct:
        form = "<"
        for code in codes:
            size = struct.calcsize(f"<{code}")
            padding = -offset % size
            form += "x" * padding + code
            offset += padding + size
        return struct.Struct(form)

    def pack(self, body: bytearray, values: Sequence[Any]) -> None:
        body += self._by_start[len(body) % _WIDEST].pack(*values)

    def unpack(self, body: bytes, offset: int, values: list[Any]) -> int:
        form = self._by_start[offset % _WIDEST]
        values += form.unpack_from(body, offset)
        return offset + form.size


class _Sequence:
    """A count and then the items, which are aligned only if there are any."""

    count = 1

    def __init__(self, code: str) -> None:
        self._item_bytes = struct.calcsize(f"<{code}")

    def pack(self, body: bytearray, values: Sequence[Any]) -> None:
        (items,) = values
        body += bytes(-len(body) % _COUNT.size) + _COUNT.pack(len(items) // self._item_bytes)
        if items:
            body += bytes(-len(body) % self._item_bytes) + items

    def unpack(self, body: bytes, offset: int, values: list[Any]) -> int:
        offset += -offset % _COUNT.size
        (count,) = _COUNT.unpack_from(body, offset)
        offset += _COUNT.size
        if count:
            offset += -offset % self._item_bytes
        end: int = offset + count * self._item_bytes
        if end > len(body):
            raise struct.error
        values.append(body[offset:end])
        return end
