"""The engine-neutral part of the physics stage: updates rigs and scene round each engine step."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.contacts.collisions import Collisions
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.registry import RigRegistry
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.scene.rig_state import RigState
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import Setup, WorldSettings


class SimulationSettings(WorldSettings):
    leg_collision: bool = False
    """Let the legs of a standing body kick loose things. Unsupported legs always collide."""


class Simulation(ABC):
    def __init__(
        self,
        setup: Setup,
        settings: SimulationSettings,
        physics_scene: PhysicsScene,
        load_ragdoll: Callable[[Skeleton], Ragdoll],
        bare_step: Callable[[], object],
    ) -> None:
        self._physics_scene = physics_scene
        self.rigs = RigRegistry(
            physics_scene, load_ragdoll, setup.skeleton, leg_collision=settings.leg_collision
        )
        self.collisions = Collisions(physics_scene)
        self.bare_step = bare_step
        """The engine's step function alone. A benchmark may wrap it to time it."""

        self._steps = 0

    @property
    def scene(self) -> Scene:
        return self._physics_scene.scene

    @property
    def physics_scene(self) -> PhysicsScene:
        return self._physics_scene

    def rebuild(self, skeleton: Skeleton) -> None:
        self.rigs.rebuild(PLAYER_RIG, skeleton)

    def rig_state(self) -> RigState | None:
        return self.rigs.player.rig_state() if self.rigs.player else None

    def step(self, tick: int, command: MuscleCommand) -> BodyState:
        return self.rigs.step(tick, command, self._step_world)

    def _step_world(self) -> None:
        self._physics_scene.before_step(self._steps * TICK_S)
        self.rigs.press_on_ground()
        self.bare_step()
        self._steps += 1
        self._physics_scene.after_step()

    @abstractmethod
    def close(self) -> None: ...
