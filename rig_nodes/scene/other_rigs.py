"""Other rigs in a scene. Each has one body per segment, and its pelvis has the rig's id."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.scene.rig_state import RigState
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

PLAYER_RIG = "player"

PostureCommand = Literal["arise", "kneel", "die"]
"""The last of these commands that a rig was given."""

COMMANDS = ("arise", "kneel", "die", "walk_to")


class RigCommand(NamedTuple):
    rig: str
    command: str
    """One of `COMMANDS`, or `move`. The first player takes only `remove`."""

    point: Vec3
    heading_rad: float | None = None


@dataclass(frozen=True)
class SavedTracking:
    """The poses and grips that a rig was following, in its room's frame."""

    head: Pose | None
    hands: tuple[Pose | None, Pose | None]
    grips: tuple[float, float]


@dataclass(frozen=True)
class NpcProgress:
    """A rig's state in a snapshot, in the world frame."""

    room: Pose
    body: RigState
    played_ticks: int
    fallen: bool
    goal: Vec3 | None
    tracking: SavedTracking | None = None
    """Held by a rig whose source is not in the document, such as a generator in Python."""

    avatar: Avatar | None = None


@dataclass(frozen=True)
class NpcRole:
    """What drives a rig. With no recording, script or ticks, it stands still."""

    recording: str = ""
    """An absolute path."""

    script: str = ""
    loop: bool = False
    steady: bool = False
    """Whether it has the player's support force, and so never stumbles."""

    posture: PostureCommand = "arise"
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    progress: NpcProgress | None = field(default=None, hash=False)
    ticks: str = field(default="", repr=False)
    """The tracking that a snapshot stored, packed, and already scaled to the rig."""

    is_player: bool = False
    """A person who has joined. They take no commands, and are left out of snapshots."""


@dataclass(frozen=True)
class RigMember:
    """Marks a scene body as a segment of a rig."""

    rig: str
    segment: int
    person: Measurements
    role: NpcRole | None = None
    """Set on the pelvis of every rig but the first player's."""

    @property
    def is_player(self) -> bool:
        """Whether this is the pelvis of a player who has joined."""
        return self.role is not None and self.role.is_player
