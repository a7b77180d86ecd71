"""The document that a scene was read from, kept so that saving loses nothing."""

from dataclasses import dataclass
from typing import NamedTuple


class SourceEntity(NamedTuple):
    text: str
    """Its JSON."""

    part_of: str | None
    """The id of the body that it belongs to."""


@dataclass(frozen=True)
class Source:
    envelope: str
    """The document's JSON, without its entities."""

    entities: dict[str, SourceEntity]
