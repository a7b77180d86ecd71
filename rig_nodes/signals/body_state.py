"""The simulated world after a tick, in the world frame."""

from dataclasses import dataclass
from typing import NamedTuple

from rig_nodes.signals.contact_forces import ContactForceRow
from rig_nodes.signals.events import EventRow
from rig_nodes.signals.hand_state import EMPTY_HANDS, HandState
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import ZERO, Vec3


class Contact(NamedTuple):
    """A segment that touches a scene body, or nearly does. A held body counts as the hand."""

    segment: int
    body: int
    point: Vec3
    normal: Vec3
    """The direction in which the segment is pushed."""

    gap_m: float
    """Negative where the two overlap."""

    force_n: float
    static: bool = True
    """The scene body never moves."""


class ProbeHit(NamedTuple):
    body: int
    """NO_BODY where the ray hit nothing; `point` is then its end."""

    point: Vec3
    normal: Vec3
    velocity_m_s: Vec3
    """The velocity of the hit body at that point."""

    spin_rad_s: Vec3
    mass_kg: float = 0.0
    """The mass of a dynamic body, with what is jointed to it if that is loose; 0 for any other."""


class BodyPose(NamedTuple):
    body: int
    """An index into the scene's bodies."""

    pose: Pose


class Holstered(NamedTuple):
    holster: int
    """An index into the table of holsters."""

    body: int
    mass_kg: float


@dataclass(frozen=True, slots=True)
class BodyState:
    tick: int
    command_tick: int
    """The command that this tick applied."""

    room: Pose
    warp: Pose
    """The teleports and snap turns carried out so far."""

    segments: tuple[Pose, ...]
    """In the segment table's order."""

    pelvis_velocity_m_s: Vec3
    centre_of_mass: Vec3
    angles_rad: Floats
    velocities_rad_s: Floats
    torques_nm: Floats
    """All the muscle torque at each hinge, feed-forward included."""

    caps_nm: Floats
    """Each hinge's cap in the direction of its torque."""

    grounded: bool
    support_force_n: Vec3
    contacts: tuple[Contact, ...]
    probes: tuple[ProbeHit, ...]
    """One for each ray that the applied command asked for."""

    bodies: tuple[BodyPose, ...]
    """Every scene body that is not static."""

    removed_bodies: tuple[int, ...]
    scene_revision: int = 0
    """Counts the changes to the scene. Bodies are only ever appended, so indices stay valid."""

    hands: tuple[HandState, HandState] = EMPTY_HANDS
    holstered: tuple[Holstered, ...] = ()
    seat: int = NO_BODY
    seat_pose: Pose = ORIGIN
    """Where the seat holds the pelvis."""

    events: tuple[EventRow, ...] = ()
    planted: tuple[bool, bool] = (False, False)
    """Which feet are on the ground, and bear the support."""

    support_torque_nm: Vec3 = ZERO
    """On the pelvis, beside `support_force_n`, which acts at its origin."""

    contact_forces: tuple[ContactForceRow, ...] = ()
    """At each point that bore a force, on the segments and on loose things that the hands hold."""

    pull_n: Vec3 = ZERO
    """The force of other rigs' grips on this body."""

    is_absent: bool = False
    """The body has left the world. Its poses are its last ones, and the scene's are current."""
