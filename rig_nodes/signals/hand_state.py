"""A simulated hand's grip and the forces on it, in the world frame."""

from dataclasses import dataclass
from typing import NamedTuple

from rig_nodes.anatomy.hand_pose import OPEN, Curls
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import ZERO, Vec3

SLIDE_M_S = 2.0
"""The fastest that a hand slides along a handle."""

HEAVY_LOAD = 0.1
"""A load of over this share of the body's mass bends the back."""

ONE_SPOT_M, APART_M = 0.03, 0.08
"""Two hands this near steer a body by the firm hand's rotation; this far, by their line."""


class HandState(NamedTuple):
    holding: int = NO_BODY
    hold: Pose = ORIGIN
    """The grip's pose on that body."""

    tethered: bool = False
    """The held body is fixed in the world, or jointed to something that is."""

    firm: bool = False
    """The grip constrains rotation too."""

    sliding_along: Vec3 = ZERO
    """The handle's direction, while the hand is free to slide."""

    held_mass_kg: float = 0.0
    """0 for a static or kinematic body."""

    pulling: int = NO_BODY
    """The target of a distance grab."""

    grip_force_n: Vec3 = ZERO
    """On the hand, at the centre of the fist."""

    grip_torque_nm: Vec3 = ZERO
    curls: Curls = OPEN
    vibration: float = 0.0
    """0 to 1: how strongly the controller should vibrate, for contact and strain."""

    own_segment: int = NO_BODY
    """The segment of its own body that the hand holds, at `hold`."""


EMPTY_HANDS = (HandState(), HandState())


@dataclass(frozen=True, slots=True)
class Haptics:
    tick: int
    vibrations: tuple[float, float]


def lifts_heavy_load(hand: HandState, body_mass_kg: float) -> bool:
    return hand.held_mass_kg > HEAVY_LOAD * body_mass_kg and not hand.tethered
