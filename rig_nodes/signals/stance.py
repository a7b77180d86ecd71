"""The output of ground control: the room's pose, support and foot targets."""

from dataclasses import dataclass
from typing import NamedTuple

from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import ZERO, Vec3

NO_BODY = -1
"""In place of an index into the scene's bodies."""


FASTEST_LANDING_M_S = 8.0
"""Legs absorb this much. Physics takes any more out of the body just before it lands."""

NEAREST_WITHIN_M = 0.7


class Ray(NamedTuple):
    """As a probe, a ray of no length finds the nearest fixed surface that is to one side of it.

    It looks `NEAREST_WITHIN_M` far, and finds posts that would fit between any set of rays.
    """

    start: Vec3
    end: Vec3


class Support(NamedTuple):
    """Limits of the external force and torque on the pelvis. No lift when not grounded."""

    grounded: bool
    ground_body: int
    """The scene body that takes the reaction."""

    ground_point: Vec3
    max_lift_n: float
    max_side_n: float
    max_torque_nm: float


NO_SUPPORT = Support(False, NO_BODY, ZERO, 0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Stance:
    """Everything is in the world frame."""

    tick: int
    state_tick: int
    """The tick of the body state that this was computed from."""

    room: Pose
    warp: Pose
    """All teleports and snap turns so far, as one motion, so that a lost message loses none."""

    pelvis: Pose
    support: Support
    feet: tuple[Pose, Pose]
    """At the ankles."""

    planted: tuple[bool, bool]
    legs_rest: bool
    """The legs are not holding the body up, so they collide with the ground."""

    probes: tuple[Ray, ...]
    """To be cast after this tick's step. The first points at the ground under the body."""
