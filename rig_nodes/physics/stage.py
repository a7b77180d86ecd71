"""The physics stage: one step of the world for each tick."""

import numpy as np
from pydantic import Field

from rig_nodes.anatomy.dynamics import STILL, Dynamics, Freedoms
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.bullet import CONTACT_LOOK_AHEAD, ERROR_REDUCTION, Group, pybullet
from rig_nodes.physics.drive import Burden, Drive
from rig_nodes.physics.handling import Handling
from rig_nodes.physics.legs import Legs
from rig_nodes.physics.pull import centre_of_mass
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.scenery import Scenery
from rig_nodes.physics.stale import StaleCommand
from rig_nodes.scene.model import Scene
from rig_nodes.scene.rig_state import Attachment, RigState
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import Setup, WorldSettings
from rig_nodes.signals.stance import NO_BODY, NO_SUPPORT, Stance
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import Pose

# What is stood on feels the support a tick late. Smoothing keeps a light body from rattling.
_REACTION_SMOOTHING_PER_TICK = 0.15

# With nothing touched and no muscle near its cap, the known effort is all but the answer.
_PASSES_IN_THE_CLEAR = 10

# A hand is light beside what it may be tied to, and the solver is slow to pass a load through it.
_HEAVY_KG, _PASSES_WHEN_HEAVY = 5.0, 2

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
        self._scenery.on_unload(self._unload)
        self._stale = StaleCommand(self._scenery)
        self._saved = setup.scene.rig
        self._to_attach: dict[str, Attachment] | None = (
            None if self._saved is None else self._saved.attachments
        )
        self._steps = 0
        self._passes = 0
        self._build(setup.skeleton)

    @property
    def scene(self) -> Scene:
        return self._scenery.scene

    @property
    def scenery(self) -> Scenery:
        return self._scenery

    def _build(self, skeleton: Skeleton) -> None:
        self._ragdoll = Ragdoll(self._client, skeleton)
        self._drive = Drive(self._ragdoll, Dynamics(skeleton, self.scene.gravity_m_s2))
        self._legs = Legs(self._ragdoll, self._scenery)
        self._handling = Handling(self._ragdoll, self._scenery, skeleton)
        self._warp: Pose | None = None
        self._in_the_clear = False
        self._reaction_n = vec.ZERO

    def _unload(self, handle: int) -> None:
        self._handling.unload(handle)

    def rebuild(self, skeleton: Skeleton) -> None:
        if self._warp is not None:
            self._to_attach = self._handling.attachments()
        self._handling.end()
        self._ragdoll.remove()
        self._build(skeleton)

    def rig_state(self) -> RigState | None:
        if self._warp is None:
            return self._saved
        ragdoll, names = self._ragdoll, [hinge.name for hinge in HINGES]
        return RigState(
            ragdoll.pelvis,
            ragdoll.velocity.linear,
            ragdoll.velocity.angular,
            dict(zip(names, ragdoll.angles_rad.tolist(), strict=True)),
            dict(zip(names, ragdoll.velocity.hinges.tolist(), strict=True)),
            self._handling.attachments(),
        )

    def _spawn(self, command: MuscleCommand) -> None:
        saved, self._saved = self._saved, None
        if saved is None:
            underfoot = self._scenery.cast(command.stance.probes[:1])
            carried = STILL._replace(linear=underfoot[0].velocity_m_s if underfoot else vec.ZERO)
            self._ragdoll.set_motion(command.stance.pelvis, command.angles_rad, carried)
            return
        rows = zip(HINGES, command.angles_rad.tolist(), strict=True)
        angles = np.array([saved.angles_rad.get(hinge.name, angle) for hinge, angle in rows])
        speeds = np.array([saved.velocities_rad_s.get(hinge.name, 0.0) for hinge in HINGES])
        velocity = Freedoms(saved.pelvis_velocity_m_s, saved.pelvis_spin_rad_s, speeds)
        self._ragdoll.set_motion(saved.pelvis, angles, velocity)

    def step(self, tick: int, command: MuscleCommand) -> BodyState:
        command = self._stale.carried(tick, command)
        stance, ragdoll = command.stance, self._ragdoll
        if self._warp is None:
            self._spawn(command)
            self._handling.spawn(self._to_attach)
            self._handling.decide(command)
            self._warp, self._reaction_n = stance.warp, vec.scale(command.pelvis_force_n, -1.0)
            return self._state(tick, command, STILL, None)
        if stance.warp != self._warp:
            motion = stance.warp.compose(self._warp.inverse())
            ragdoll.warp(motion)
            self._drive.warp(motion.rotation)
            self._handling.warp(motion)
            self._warp = stance.warp

        support = stance.support
        if support.grounded and not self._scenery.has(support.ground_body):
            support = NO_SUPPORT
        self._handling.before_step(command)
        burdens = self._burdens(support.grounded)
        self._drive.before_step(
            tick, command, support, burdens, self._handling.seat.tie is not None
        )
        self._choose_leg_collisions(stance)
        self._choose_solver_passes(burdens)
        self._scenery.before_step(self._steps * TICK_S)
        under_weight = (*ragdoll.centre_of_mass[:2], support.ground_point[2])
        self._scenery.push(support.ground_body, self._reaction_n, under_weight)
        pybullet.stepSimulation(self._client)
        self._steps += 1
        self._scenery.after_step()

        ragdoll.read()
        self._handling.after_step()
        applied = self._drive.after_step()
        self._reaction_n = vec.lerp(
            self._reaction_n, vec.scale(applied.linear, -1.0), _REACTION_SMOOTHING_PER_TICK
        )
        return self._state(tick, command, applied, support.grounded)

    def close(self) -> None:
        # A second close must not end another world that has since been given the same id.
        if self._client >= 0:
            pybullet.disconnect(self._client)
            self._client = -1

    def _burdens(self, grounded: bool) -> list[Burden]:
        """What is held, or the body itself where that hangs. Two hands share it."""
        grips = {side: grip for side, grip in enumerate(self._handling.grips) if grip}
        burdens = []
        for side, grip in grips.items():
            if grip.mass_kg and (grounded or not grip.tethered):
                sharing = sum(other.body == grip.body for other in grips.values())
                point = grip.hold.position
                if sharing == 1 and grip.firm:
                    point = centre_of_mass(self._scenery, grip.body)
                burdens.append(Burden(side, grip.mass_kg / sharing, point))
            else:
                burdens.append(Burden(side, self._ragdoll.mass_kg / len(grips), grip.hold.position))
        return burdens

    def _choose_solver_passes(self, burdens: list[Burden]) -> None:
        passes = self._settings.solver_iterations
        if any(burden.mass_kg > _HEAVY_KG for burden in burdens):
            passes *= _PASSES_WHEN_HEAVY
        elif self._in_the_clear and not self._drive.straining and not self._handling.loaded:
            passes = min(passes, _PASSES_IN_THE_CLEAR)
        if passes != self._passes:
            self._passes = passes
            pybullet.setPhysicsEngineParameter(
                numSolverIterations=passes, physicsClientId=self._client
            )

    def _choose_leg_collisions(self, stance: Stance) -> None:
        if stance.legs_rest:
            self._legs.collide(Group.FIXED | Group.LOOSE)
        elif not stance.support.grounded and any(g and g.tethered for g in self._handling.grips):
            self._legs.collide(Group.FIXED, climbing=True)
        elif self._settings.leg_collision:
            self._legs.collide(Group.LOOSE, stance.support.ground_body)
        else:
            self._legs.collide(Group.NOTHING)

    def _state(
        self, tick: int, command: MuscleCommand, applied: Freedoms, grounded: bool | None
    ) -> BodyState:
        ragdoll, scenery, stance = self._ragdoll, self._scenery, command.stance
        probes = scenery.cast(stance.probes)
        caps_nm = self._drive.caps_nm(applied.hinges)
        if grounded is None:
            caps_nm = command.positive_caps_nm
            # At the spawn, ground control has not seen a probe yet.
            grounded = stance.support.grounded and any(scenery.has(hit.body) for hit in probes)
        contacts = ragdoll.contacts(scenery, self._handling.overlaps.passes)
        self._in_the_clear = not contacts and not scenery.anything_loose_moves()
        handling = self._handling
        effort = np.abs(applied.hinges) / np.maximum(caps_nm, np.finfo(float).tiny)
        hands, events = handling.report(tick, contacts, effort)
        return BodyState(
            tick=tick,
            command_tick=command.tick,
            room=stance.room,
            warp=stance.warp,
            segments=ragdoll.segments,
            pelvis_velocity_m_s=ragdoll.velocity.linear,
            centre_of_mass=ragdoll.centre_of_mass,
            angles_rad=ragdoll.angles_rad,
            velocities_rad_s=ragdoll.velocity.hinges,
            torques_nm=applied.hinges,
            caps_nm=caps_nm,
            grounded=grounded,
            support_force_n=applied.linear,
            contacts=contacts,
            probes=probes,
            bodies=scenery.poses(),
            removed_bodies=scenery.removed,
            scene_revision=scenery.revision,
            hands=hands,
            holstered=handling.holsters.state(),
            seat=handling.seat.tie.body if handling.seat.tie else NO_BODY,
            seat_pose=handling.seat.pose,
            events=events,
        )
