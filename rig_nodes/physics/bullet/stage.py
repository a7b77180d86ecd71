"""The physics stage on pybullet: one step of the world for each tick."""

from functools import partial

from pydantic import Field

from rig_nodes.physics.bullet import CONTACT_LOOK_AHEAD, pybullet
from rig_nodes.physics.bullet.ragdoll import BulletRagdoll
from rig_nodes.physics.bullet.scene import BulletScene
from rig_nodes.physics.collision import ERROR_REDUCTION
from rig_nodes.physics.simulation import Simulation, SimulationSettings
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stages import Setup

# With no contact and no muscle near its cap, the feed-forward is nearly the whole solution.
_UNLOADED_ITERATIONS = 10

# The solver converges slowly when a heavy load passes through a light hand.
_HEAVY_LOAD_FACTOR, _HUGE_LOAD_FACTOR = 2, 4

# Contacts between props start from the last step's forces. From pybullet's default of a tenth, the
# solver does not reach a heavy load on a light body, and the two creep. But an impact's forces,
# applied again, would throw them apart.
_WARM_STARTING, _WARM_STARTING_AFTER_IMPACT = 0.9, 0.1

_BOTH_MASKS_MUST_AGREE = 0


class PhysicsSettings(SimulationSettings):
    solver_iterations: int = Field(default=50, ge=10, le=500)
    """Solver iterations in a step that has contacts. More is stiffer under load, and slower."""


class BulletSim(Simulation):
    settings_type = PhysicsSettings
    holds_several_rigs = True
    _physics_scene: BulletScene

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
        physics_scene = BulletScene(client, setup.scene)
        super().__init__(
            setup,
            settings,
            physics_scene,
            partial(BulletRagdoll, client, physics_scene),
            partial(pybullet.stepSimulation, client),
        )
        self._warm_starting = 0.0
        self.iterations = 0
        """The solver iterations of the last step."""

        self.pinned_iterations: int | None = None
        """For benchmarks: a fixed number of iterations for every step."""

    def _step_world(self) -> None:
        self._choose_iterations()
        self._choose_warm_starting()
        super()._step_world()

    def _choose_warm_starting(self) -> None:
        factor = _WARM_STARTING_AFTER_IMPACT if self._physics_scene.had_impact else _WARM_STARTING
        if factor != self._warm_starting:
            self._warm_starting = factor
            pybullet.setPhysicsEngineParameter(
                warmStartingFactor=factor, physicsClientId=self._client
            )

    def close(self) -> None:
        # A second close must not end another world that has since been given the same id.
        if self._client >= 0:
            pybullet.disconnect(self._client)
            self._client = -1

    def _choose_iterations(self) -> None:
        iterations = self._settings.solver_iterations
        if self.pinned_iterations:
            iterations = self.pinned_iterations
        elif self.rigs.has_heavy_load:
            iterations *= _HUGE_LOAD_FACTOR if self.rigs.has_huge_load else _HEAVY_LOAD_FACTOR
        elif self.rigs.is_unloaded:
            iterations = min(iterations, _UNLOADED_ITERATIONS)
        if iterations != self.iterations:
            self.iterations = iterations
            pybullet.setPhysicsEngineParameter(
                numSolverIterations=iterations, physicsClientId=self._client
            )
