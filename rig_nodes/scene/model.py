"""A scene as the stages see it: in metres and world axes, with its hierarchy resolved."""

from dataclasses import dataclass
from typing import Literal

from rig_nodes.scene.rig_state import RigState
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.shapes import Plane, Shape
from rig_nodes.spatial.vec import Vec3

EARTH_GRAVITY_M_S2 = 9.81

BodyKind = Literal["static", "kinematic", "dynamic"]


@dataclass(frozen=True)
class Handle:
    """A line on a body that a fist closes round, and can slide along."""

    start: Vec3
    end: Vec3
    radii_m: tuple[float, ...]
    """One or more, evenly spaced from start to end."""


@dataclass(frozen=True)
class GrabPoint:
    """A place on a body that a hand takes in one way only."""

    pose: Pose
    """Of the hand's grip frame."""

    radius_m: float = 0.02
    """Of what the fingers close round."""


@dataclass(frozen=True)
class SceneBody:
    id: str
    kind: BodyKind
    pose: Pose
    shapes: tuple[Shape, ...]
    """Posed in the body's frame. May be empty."""

    mass_kg: float = 1.0
    velocity_m_s: Vec3 = vec.ZERO
    angular_velocity_rad_s: Vec3 = vec.ZERO
    friction: float = 0.6
    restitution: float = 0.0
    colour: Vec3 | None = None
    """Red, green and blue from 0 to 1. None leaves the choice to the renderer."""

    handles: tuple[Handle, ...] = ()
    grab_points: tuple[GrabPoint, ...] = ()
    seat: Pose | None = None
    """Where it holds the pelvis of someone who sits, with x the way they face."""

    holster: str | None = None
    """The holster that it starts in."""

    mirror: bool = False
    """The +x face of its first box reflects."""


@dataclass(frozen=True)
class Scene:
    bodies: tuple[SceneBody, ...] = ()
    gravity_m_s2: Vec3 = (0.0, 0.0, -EARTH_GRAVITY_M_S2)
    spawn: Pose = ORIGIN
    """Where the room starts: a position and a yaw."""

    rig: RigState | None = None
    """In a snapshot, the player as saved."""


ENDLESS_FLOOR = Scene((SceneBody("floor", "static", ORIGIN, (Plane(),)),))
