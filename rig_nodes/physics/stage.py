"""The physics stage: one step of the world for each tick."""

from functools import partial

from pydantic import Field

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.bullet import CONTACT_LOOK_AHEAD, ERROR_REDUCTION, pybullet
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.rigs import Rigs
from rig_nodes.physics.scenery import Scenery
from rig_nodes.scene.model import Scene
from rig_nodes.scene.rig_state import RigState
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import Setup, WorldSettings

# With nothing touched and no muscle near its cap, the known effort is all but the answer.
_PASSES_IN_THE_CLEAR = 10

# A hand is light beside what it may be tied to, and the solver is slow to pass a load through it.
_PASSES_WHEN_HEAVY = 2

_BOTH_MASKS_MUST_AGREE = 0


class PhysicsSettings(WorldSettings):
    solver_iterations: int = Field(default=50, ge=10, le=500)
    """Passes of the solver in a step that has contacts. More is stiffer under load, and slower."""

    leg_collision: bool = False
    """Let the legs of a standing body kick loose things. Unsupported legs always collide."""


class PhysicsSim:
    settings_type = PhysicsSettings

    def __init__(self, setup: Setup, settings: PhysicsSettings) -> None:
        self._settings = settings
        self._client = client = pybullet.connect(pybullet.DIRECT)
        pybullet.setGravity(*setup.scene.gravity_m_s2, physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=TICK_S,
            erp=ERROR_REDUCTION,
            contactBreakingThreshold=CONTACT_LOOK_AHEAD,
            collisionFilterMode=_BOTH_MASKS_MUST_AGREE,
            deterministicOverlappingPairs=1,
            # With split impulses, a joint that is well past its limit is never pushed back.
            useSplitImpulse=0,
            enableFileCaching=0,
            physicsClientId=client,
        )
        self._scenery = Scenery(client, setup.scene)
        self.rigs = Rigs(
            self._scenery,
            partial(Ragdoll, client),
            setup.skeleton,
            leg_collision=settings.leg_collision,
        )
        self._steps = 0
        self._passes = 0

    @property
    def scene(self) -> Scene:
        return self._scenery.scene

    @property
    def scenery(self) -> Scenery:
        return self._scenery

    @property
    def _ragdoll(self) -> Ragdoll:
        return self.rigs.player.ragdoll

    def rebuild(self, skeleton: Skeleton) -> None:
        self.rigs.rebuild_player(skeleton)

    def rig_state(self) -> RigState | None:
        return self.rigs.player.rig_state()

    def step(self, tick: int, command: MuscleCommand) -> BodyState:
        return self.rigs.step(tick, command, self._step_world)

    def _step_world(self) -> None:
        self._choose_solver_passes()
        self._scenery.before_step(self._steps * TICK_S)
        self.rigs.press_on_ground()
        pybullet.stepSimulation(self._client)
        self._steps += 1
        self._scenery.after_step()

    def close(self) -> None:
        # A second close must not end another world that has since been given the same id.
        if self._client >= 0:
            pybullet.disconnect(self._client)
            self._client = -1

    def _choose_solver_passes(self) -> None:
        passes = self._settings.solver_iterations
        if self.rigs.bear_much:
            passes *= _PASSES_WHEN_HEAVY
        elif self.rigs.at_ease:
            passes = min(passes, _PASSES_IN_THE_CLEAR)
        if passes != self._passes:
            self._passes = passes
            pybullet.setPhysicsEngineParameter(
                numSolverIterations=passes, physicsClientId=self._client
            )
