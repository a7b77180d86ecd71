"""What the supervisor and a node tell each other, over a private socket beside the topics.

A node is first told its `Run`, then START. Closing the socket stops it.
"""

from enum import Enum, auto
from typing import NamedTuple

SPARE = "spare"
"""A process that has done its imports, and waits to be told which dead node to become."""

STOP_WITHIN_S = 3.0
"""A node that takes longer to stop is killed."""

KILLED_BY_SIGNAL = 128
"""The shell's convention: exit with this plus the signal's number."""


class Notice(Enum):
    """A node also sends the RigError that ends it."""

    READY = auto()
    START = auto()
    FINISHED = auto()
    """It has dealt with every tick of the source, and written what it had to."""

    SOURCE_ENDED = auto()
    WINDOW_CLOSED = auto()


class Dropped(NamedTuple):
    """Physics gave up these steps after a stall."""

    ticks: int
