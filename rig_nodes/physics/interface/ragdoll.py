"""The ragdoll interface: setting and reading its state, running its motors, and its contacts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from rig_nodes.anatomy.dynamics import Coordinates
from rig_nodes.physics.collision import Group, LinkId
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.contact_forces import ContactForceRow
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

SKIN_FRICTION, FINGER_FRICTION = 0.6, 0.01

CONTACT_MARGIN_M = 0.02
"""A contact is reported while its two sides are this close."""


class EnginePart(NamedTuple):
    """A movable body's link in the engine."""

    handle: int
    link: int
    engine_from_body: Pose
    """Constraints are given in the engine's frame, which is at the centre of mass."""


class Holder(NamedTuple):
    """A frame on a segment by which the ragdoll is attached: a grip, a holster or the pelvis."""

    segment: int
    in_segment: Pose

    def pose_on(self, ragdoll: "Ragdoll") -> Pose:
        return ragdoll.segments[self.segment].compose(self.in_segment)


class AttachmentConstraint(Protocol):
    """A force-limited fixed constraint between a holder and a body, or the world."""

    def hold(self, place: Pose, max_n: float, max_nm: float) -> None:
        """Sets the next step's target, in the body's engine frame, and the limits per axis."""

    def efforts(self) -> tuple[Vec3, Vec3]:
        """The force and torque that the last step applied to the holder, in the world frame."""

    def remove(self) -> None: ...


class Ragdoll(ABC):
    """A rig's articulated body. Public fields hold the state as of the last `read`."""

    mass_kg: float
    pelvis: Pose
    segments: tuple[Pose, ...]
    angles_rad: Floats
    velocity: Coordinates
    centre_of_mass: Vec3
    centre_of_mass_m_s: Vec3

    motor_torques_nm: Floats
    slider_forces_n: Vec3
    ball_torque_nm: Vec3
    """Motor efforts on top of the feed-forward. The last is in the pelvis's own axes."""

    contact_forces: tuple[ContactForceRow, ...] = ()
    """Those of the last call to `contacts` that bore a force, with their friction."""

    is_solid_to_itself = False
    """Whether the engine implements `set_self_pair`, `set_held_pair` and `join`."""

    self_contacts: tuple[Contact, ...] = ()
    """As of the last call of `contacts`. Each is given from both sides; `body` is a segment."""

    @abstractmethod
    def read(self) -> None: ...

    @abstractmethod
    def set_motion(self, pelvis: Pose, angles_rad: Floats, velocity: Coordinates) -> None: ...

    def warp(self, motion: Pose) -> None:
        """Applies a rigid transform to the pose and the velocity, for a teleport or a snap turn."""
        velocity = quat.rotate(motion.rotation, self.velocity.linear)
        self._place_pelvis(motion.compose(self.pelvis), velocity)

    def add_velocity(self, change_m_s: Vec3) -> None:
        """To the whole body."""
        self._place_pelvis(self.pelvis, vec.add(self.velocity.linear, change_m_s))

    @abstractmethod
    def _place_pelvis(self, pelvis: Pose, velocity_m_s: Vec3) -> None:
        """Keeps the angular velocity in the pelvis's own frame."""

    @abstractmethod
    def remove(self) -> None: ...

    def collide_with_ragdolls(self) -> None:
        """Turns on collision with other ragdolls.

        Only an engine that holds several rigs implements this and the next two methods.
        """
        raise NotImplementedError

    def link_id(self, segment: int) -> LinkId:
        raise NotImplementedError

    def push(self, segment: int, force_n: Vec3, point: Vec3) -> None:
        """Applies a force during the next step."""
        raise NotImplementedError

    @abstractmethod
    def run_motors(
        self, velocity: Coordinates, feed_forward: Coordinates, headroom: Coordinates
    ) -> None:
        """Sets the next step's target velocities, feed-forward efforts and motor limits.

        Torques on the pelvis are in its own frame.
        """

    @abstractmethod
    def create_constraint(
        self, holder: Holder, part: EnginePart | None, pose_of: Callable[[], Pose]
    ) -> AttachmentConstraint:
        """Attaches a holder to a body. `pose_of` returns the pose of that scene body."""

    @abstractmethod
    def set_finger_friction(self, side: int, rough: bool) -> None:
        """Hooked fingers need friction. Straight ones must slip and fold on a wall, not jam."""

    @abstractmethod
    def set_mask(self, segment: int, mask: Group) -> None: ...

    @abstractmethod
    def set_pair(self, segment: int, link_id: LinkId, collide: bool) -> None: ...

    def set_self_pair(self, segment: int, other: int, collide: bool) -> None:
        raise NotImplementedError

    def set_held_pair(self, leg: int, link_id: LinkId, is_held: bool) -> None:
        """A leg's segment collides with what is held, whatever its mask."""
        raise NotImplementedError

    def join(self, one: Holder, other: Holder, max_n: float) -> Callable[[], None]:
        """Puts a ball joint between two of its segments. Returns what removes that."""
        raise NotImplementedError

    @abstractmethod
    def is_near(self, segment: int, link_id: LinkId, within_m: float) -> bool: ...

    @abstractmethod
    def overlapping(self, segment: int) -> Iterable[tuple[Vec3, float]]:
        """The normal and signed distance of each penetration of a scene body, ignoring masks."""

    @abstractmethod
    def contacts(self, passes: Callable[[LinkId, int], bool]) -> tuple[Contact, ...]:
        """The solver's contacts, and recent ones that are still within the contact margin."""
