"""What a stage is: a plain object with one step method, values in and values out.

A stage class is called with a `Setup` and an instance of its own `settings_type`. One whose
settings name some as `live` also has `retune(settings)`, which takes effect on its next step.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.scene.joint import Joint, Motor
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.rig_state import RigState
from rig_nodes.signals.body_state import BodyState, ProbeHit
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.collisions import Impact, Slide
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import Ray, Stance
from rig_nodes.signals.tracking import Tracking
from rig_nodes.signals.world import Activity, RayHit, Touch
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3


class Settings(BaseModel):
    """A stage's settings. Names are flat: one that two stages declare sets both."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    live: ClassVar[frozenset[str]] = frozenset()
    """The names of those that can be changed while running."""


MAX_STRENGTH = 20.0
_PRESET_STRENGTH = {"normal": 1.0, "high": 2.5}


class StrengthSettings(Settings):
    """Shared by ground control and the muscle controller."""

    strength: float = Field(default=1.0, ge=0.0, le=MAX_STRENGTH)
    """Multiplies every muscle's cap and the legs' support. 1 is human; at 0 the body is limp."""

    strength_preset: Literal["normal", "high"] = "normal"
    """`high` multiplies `strength` by 2.5, which is enough to climb with one hand."""

    speed: float = Field(default=1.0, ge=0.1, le=3.0)
    """Multiplies the speed of walking, and the fastest that a muscle moves its joint."""

    live = frozenset({"strength", "strength_preset", "speed"})

    @property
    def total_strength(self) -> float:
        return self.strength * _PRESET_STRENGTH[self.strength_preset]


class WorldSettings(Settings):
    """Every engine has these."""

    max_props: int = Field(default=256, ge=0, le=10_000)
    """The most bodies that are not static. A scene or a spawn that would pass it is refused."""

    reclaim_depth_m: float = Field(default=100.0, gt=0.0)
    """A prop is removed once it is this far below both its start and every fixed body."""

    first_player: bool = True
    """Whether the world has a player of its own. Without one, it holds only those who join."""


@dataclass(frozen=True)
class Setup:
    skeleton: Skeleton
    scene: Scene


class TrueBodyStage(Protocol):
    def step(self, tracking: Tracking) -> BodyTarget: ...


class GroundStage(Protocol):
    def step(self, target: BodyTarget, state: BodyState | None) -> Stance:
        """`state` is the newest there is: None before the body has been spawned.

        A new stage that is given a state takes over from it, with the room where that has it.
        """

    def teleport(self, floor_point: Vec3, turn_rad: float) -> None:
        """On the next step, stand the body on a point of the world, turned about the vertical."""


class MuscleStage(Protocol):
    def step(
        self, target: BodyTarget, stance: Stance, state: BodyState | None
    ) -> MuscleCommand: ...


class LiveScene(Protocol):
    """The scene in an engine, as `World` reads and changes it between steps."""

    scene: Scene
    removed: tuple[int, ...]
    revision: int
    engaged: dict[str, Joint]
    broken: list[str]
    player_bounds: Sequence[float] | None

    def update(
        self, scene: Scene, removed: tuple[int, ...], placed: Mapping[int, Pose]
    ) -> None: ...

    def described(self, index: int) -> SceneBody: ...

    def pose(self, index: int) -> Pose: ...

    def joint_state(self, joint_id: str) -> tuple[Pose, float, float]: ...

    def joint_effort(self, joint_id: str) -> float: ...

    def drive(self, joint_id: str, motor: Motor) -> None: ...

    def steer(self, index: int, velocity_m_s: Vec3, spin_rad_s: Vec3) -> None: ...

    def first_hit(self, ray: Ray, ignored: Collection[str]) -> RayHit | None: ...

    def touches(self, indices: Iterable[int]) -> list[Touch]: ...

    def skeleton(self, rig: str) -> Skeleton: ...

    def senses_segment(self, sensor: int, rig: str, segment: int) -> bool: ...

    def is_asleep(self, index: int) -> bool: ...

    def activity(self, character_id: str) -> Activity: ...

    def is_adrift(self, index: int) -> bool: ...

    def sensed(self) -> set[tuple[int, int]]: ...

    def push(self, index: int, force_n: Vec3, point: Vec3 | None) -> None: ...

    def drag(self, hold: tuple[int, Vec3, Vec3] | None) -> None: ...

    def cast(self, rays: Sequence[Ray]) -> tuple[ProbeHit, ...]: ...


Presence = Literal["playing", "silent", "absent"]
"""A silent player's controls are released. An absent one has no body in the engine."""


class LiveRigs(Protocol):
    """The rigs, by id. The scene has the segments of one that is added as bodies first."""

    first_presence: Presence
    """The first player's, for the coming step."""

    def add(
        self,
        rig: str,
        skeleton: Skeleton,
        command: MuscleCommand,
        *,
        leg_collision: bool,
        saved: RigState | None,
    ) -> None:
        """Spawn it at once: as saved, or else in the command's pose."""

    def remove(self, rig: str) -> None: ...

    def rebuild(self, rig: str, skeleton: Skeleton) -> None:
        """Swap its ragdoll for another, which the next step spawns in its command's pose."""

    def person_of(self, rig: str) -> Measurements: ...

    def drive(self, rig: str, command: MuscleCommand) -> None:
        """For the coming step."""

    def state_of(self, rig: str) -> BodyState:
        """After a step."""

    def saved_state_of(self, rig: str) -> RigState: ...


class LiveCollisions(Protocol):
    def find(
        self, tick: int, *, with_props: bool, with_slides: bool
    ) -> tuple[list[Impact], list[Slide]]:
        """Those of the step just taken. Without `with_props`, only those of rigs."""


class PhysicsStage(Protocol):
    def step(self, tick: int, command: MuscleCommand) -> BodyState:
        """The first call spawns the body in the command's pose; each later one takes a step.

        `command` is the newest there is, and may be older than `tick`.
        """

    @property
    def scene(self) -> Scene:
        """What the indices of a body state refer to."""

    @property
    def physics_scene(self) -> LiveScene: ...

    @property
    def rigs(self) -> LiveRigs:
        """Used only of an engine whose class has `holds_several_rigs = True`."""

    @property
    def collisions(self) -> LiveCollisions: ...

    def rebuild(self, skeleton: Skeleton) -> None:
        """Swap the ragdoll for another. The next step spawns it, and the world carries on."""

    def rig_state(self) -> RigState | None:
        """None until the body has been spawned."""

    def close(self) -> None: ...
