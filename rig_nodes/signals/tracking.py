"""What the headset and the controllers report, in the room frame."""

from dataclasses import dataclass
from typing import NamedTuple

from rig_nodes.spatial.pose import Pose

GRIP_CLOSES, GRIP_OPENS = 0.5, 0.25
"""A hand grabs as its grip passes the first, and holds on down to the second."""

TRIGGER_PULLS = 0.5


class Controls(NamedTuple):
    """One controller's inputs."""

    stick_x: float = 0.0
    """-1 to 1, to the right."""

    stick_y: float = 0.0
    """-1 to 1, forward."""

    grip: float = 0.0
    trigger: float = 0.0
    primary: bool = False


NO_CONTROLS = (Controls(), Controls())


@dataclass(frozen=True, slots=True)
class Tracking:
    """A pose is None while its device is not tracked. Pairs are left, then right."""

    tick: int
    time_s: float
    head: Pose | None
    hands: tuple[Pose | None, Pose | None]
    controls: tuple[Controls, Controls] = NO_CONTROLS
