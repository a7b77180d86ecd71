"""What the supervisor and a node tell each other, over a private socket beside the topics."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from rig_nodes.graph.domain import Domain
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.sources import SourceSpec

NODE_NAMES = (
    "renderer",
    "physics_sim",
    "muscle_controller",
    "ground_control",
    "true_body",
    "openxr_tracker",
)
"""In the order of starting: listeners first. Each is a module of `rig_nodes.graph.nodes`."""

STOP_WITHIN_S = 3.0
"""A node that takes longer to stop is killed."""


@dataclass(frozen=True)
class Run:
    """The first thing that a node is told. The second is START; closing the socket stops it."""

    source: SourceSpec
    config: RigConfig
    realtime: bool
    video: Path | None
    window: bool
    domain: Domain


class Notice(Enum):
    """A node also sends the RigError that ends it."""

    READY = auto()
    START = auto()
    DRAWN = auto()
    """The renderer has every tick, and the video is written."""

    WINDOW_CLOSED = auto()


class Dropped(NamedTuple):
    """Physics gave up these steps after a stall."""

    ticks: int
