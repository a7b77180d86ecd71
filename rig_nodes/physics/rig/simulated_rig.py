"""One rig in the world: its ragdoll, its drives and its attachments."""

import numpy as np

from rig_nodes.anatomy.dynamics import STILL, Coordinates, Dynamics
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.anatomy.task_dynamics import CarriedLoad
from rig_nodes.physics.collision import Group
from rig_nodes.physics.drive.rig_drive import RigDrive
from rig_nodes.physics.drive.stale_command import StaleCommand, moved_command
from rig_nodes.physics.grab.controller import GrabController
from rig_nodes.physics.grab.held_bodies import HeldBodies
from rig_nodes.physics.grab.held_contacts import HeldContacts
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.crushing import Crushing
from rig_nodes.physics.rig.free_flight import FreeFlight
from rig_nodes.physics.rig.ground_probes import GroundProbes
from rig_nodes.physics.rig.hard_landing import impact_velocity_change
from rig_nodes.physics.rig.leg_collision import LegCollision
from rig_nodes.physics.rig.range_projection import RangeProjection
from rig_nodes.physics.rig.self_contact import SelfContact
from rig_nodes.physics.rig.trapped_arms import TrappedArms
from rig_nodes.physics.rig.warps import Warps
from rig_nodes.scene.rig_state import RigState, SavedAttachment
from rig_nodes.signals.body_state import BodyPose, BodyState, Contact
from rig_nodes.signals.clock import NO_TICK, TICK_S
from rig_nodes.signals.events import REFUSED, EventRow
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import NO_BODY, NO_SUPPORT, Stance
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

# The ground gets the support's reaction a tick late. Smoothing keeps a light one from rattling.
_REACTION_SMOOTHING_PER_TICK = 0.15

_LEG_M_S = 3.0
"""A leg cannot drive loose ground, such as a board that gives way, any faster than this."""

_KEPT_THROUGH_WARP_M_S = 0.3
"""A standing body that is further than this off its commanded velocity is given that velocity."""

_HEAVY_KG = 5.0
_WEAKENED = 0.5
"""A game that weakens the player wants the arms to lag. Whole-body control would hide that."""

_MIN_CAP_NM = float(np.finfo(float).tiny)


class SimulatedRig:
    """On its first tick it spawns. On each later one it is driven through the world's step."""

    def __init__(
        self,
        instance: RigInstance,
        physics_scene: PhysicsScene,
        held_bodies: HeldBodies,
        *,
        leg_collision: bool,
        saved: RigState | None = None,
        to_attach: dict[str, SavedAttachment] | None = None,
    ) -> None:
        self._instance, ragdoll, skeleton = instance, instance.ragdoll, instance.skeleton
        self.ragdoll, self._physics_scene, self._leg_collision = (
            ragdoll,
            physics_scene,
            leg_collision,
        )
        dynamics = Dynamics(skeleton, physics_scene.scene.gravity_m_s2)
        self._drive = RigDrive(ragdoll, dynamics, skeleton)
        self._flight = FreeFlight(ragdoll, dynamics)
        self._legs = LegCollision(ragdoll, physics_scene)
        self._ranges = RangeProjection(ragdoll)
        self._self_contact = SelfContact(instance)
        self.grabbing = GrabController(instance, physics_scene, held_bodies)
        self._probes = GroundProbes(physics_scene)
        self._stale = StaleCommand(physics_scene)
        self._saved = saved
        self._to_attach = to_attach if saved is None else saved.attachments
        self._warps = Warps(instance, physics_scene, self.grabbing, self._drive)
        self._trapped_arms = TrappedArms(instance, physics_scene, self.grabbing)
        self._held_contacts = HeldContacts(instance, physics_scene)
        self._crushing = Crushing(instance, physics_scene, self.grabbing)
        self._contacts: tuple[Contact, ...] = ()
        self._events: tuple[EventRow, ...] = ()
        self.spawned, self._warp_tick = False, NO_TICK
        self._support, self._applied, self._reaction_n = NO_SUPPORT, STILL, vec.ZERO
        self._stepped = self._is_clear_of_contacts = self._is_touching = False
        self.has_heavy_load = self.has_huge_load = False
        """Whether an arm moves more than a few kilograms in the next step; half the body's mass."""

    @property
    def is_unloaded(self) -> bool:
        """Whether nothing is touched or carried, and no muscle is near its cap."""
        return self._is_clear_of_contacts and not self._drive.straining and not self.grabbing.loaded

    def saved_attachments(self) -> dict[str, SavedAttachment] | None:
        return self.grabbing.saved_attachments() if self.spawned else self._to_attach

    def remove(self) -> None:
        self.grabbing.end()
        self.ragdoll.remove()

    def rig_state(self) -> RigState | None:
        if not self.spawned:
            return self._saved
        ragdoll, names = self.ragdoll, [hinge.name for hinge in HINGES]
        return RigState(
            ragdoll.pelvis,
            ragdoll.velocity.linear,
            ragdoll.velocity.angular,
            dict(zip(names, ragdoll.angles_rad.tolist(), strict=True)),
            dict(zip(names, ragdoll.velocity.hinges.tolist(), strict=True)),
            self.grabbing.saved_attachments(),
        )

    def spawn(self, tick: int, command: MuscleCommand) -> None:
        self._command = command = self._stale.carried(tick, command)
        self._take_first_pose(command)
        self._instance.before = self.ragdoll.segments
        self.grabbing.spawn(self._to_attach)
        self.grabbing.decide(command)
        self._warps.start(command.stance)
        if self._saved is None:
            self._warps.move_out_of_solids(command.stance)
        self._command = self._warps.corrected(command)
        self.spawned, self._reaction_n = True, vec.scale(command.pelvis_force_n, -1.0)

    def _take_first_pose(self, command: MuscleCommand) -> None:
        saved = self._saved
        if saved is None:
            underfoot = self._physics_scene.cast(command.stance.probes[:1])
            carried = STILL._replace(linear=underfoot[0].velocity_m_s if underfoot else vec.ZERO)
            self.ragdoll.set_motion(command.stance.pelvis, command.angles_rad, carried)
            return
        rows = zip(HINGES, command.angles_rad.tolist(), strict=True)
        angles = np.array([saved.angles_rad.get(hinge.name, angle) for hinge, angle in rows])
        speeds = np.array([saved.velocities_rad_s.get(hinge.name, 0.0) for hinge in HINGES])
        velocity = Coordinates(saved.pelvis_velocity_m_s, saved.pelvis_spin_rad_s, speeds)
        self.ragdoll.set_motion(saved.pelvis, angles, velocity)

    def take_command(self, tick: int, command: MuscleCommand) -> None:
        """Stores the command, and carries out its teleport or snap turn."""
        if self._warps.is_new(command.stance):
            self._warp(command)
            self._warp_tick = tick
        elif self._trapped_arms.is_pierced(self._contacts):
            self._warps.move_out_of_solids(self._warps.corrected(command).stance)
        if any(way := self._crushing.step(self._contacts)):
            self._warps.shift(way)
        self._command = self._stale.carried(tick, self._warps.corrected(command))

    def _warp(self, command: MuscleCommand) -> None:
        stance = command.stance
        was_grounded = self._support.grounded or not self._stepped
        if not self._warps.carry_out(stance, was_grounded=was_grounded):
            self._events = (
                EventRow(REFUSED, PELVIS, NO_BODY, NO_BODY, stance.pelvis.position, 0.0),
            )
            return
        self._legs.after_warp()
        self._crushing.stop()
        # A warp only takes speed away. The command's has a spike if the room was just corrected.
        own, wanted = self.ragdoll.velocity.linear, command.pelvis_velocity_m_s
        x, y, _ = vec.limit(vec.level(wanted), vec.norm(vec.level(own)))
        change_m_s = vec.sub((x, y, clamp(wanted[2], -abs(own[2]), abs(own[2]))), own)
        if stance.support.grounded and vec.norm(change_m_s) > _KEPT_THROUGH_WARP_M_S:
            self._add_velocity(change_m_s)

    def _add_velocity(self, change_m_s: Vec3) -> None:
        """To the whole body, and to what it carries."""
        self.ragdoll.add_velocity(change_m_s)
        self.grabbing.warp(ORIGIN, change_m_s)

    def before_step(self, tick: int) -> None:
        command = self._command
        stance, support = command.stance, command.stance.support
        is_unseen = support.ground_body == NO_BODY or stance.state_tick < self._warp_tick
        if support.grounded and is_unseen and stance.probes:
            # After a teleport, ground control has not seen the new ground yet.
            under = self._physics_scene.cast(stance.probes[:1])[0].body
            support = support._replace(
                ground_body=support.ground_body if under == NO_BODY else under
            )
        if support.grounded and not self._physics_scene.has(support.ground_body):
            support = NO_SUPPORT
        self._support = support
        if any(change_m_s := impact_velocity_change(self.ragdoll, self._physics_scene)):
            self._add_velocity(change_m_s)
            # Ground control expected the old velocity, and would put the view past the head.
            shortfall = Pose(vec.scale(change_m_s, TICK_S))
            self._command = moved_command(command, shortfall, stance.warp)
        self._trapped_arms.release(command, self._contacts)
        if self.ragdoll.is_solid_to_itself:
            self._self_contact.before_step(command, self._drive.is_fast)
        self.grabbing.before_step(command)
        loads = self._loads(support.grounded)
        self.has_heavy_load = any(load.mass_kg > _HEAVY_KG for load in loads)
        self.has_huge_load = support.grounded and any(
            0.5 * self.ragdoll.mass_kg < grip.mass_kg and grip.holders == 1 and not grip.tethered
            for grip in self.grabbing.grips
            if grip
        )
        seated = self.grabbing.seat.attachment is not None
        self._drive.before_step(tick, command, support, loads, seated, self._arms_are_free())
        self._choose_leg_collisions(stance, command.feet_tracked)
        self._flight.before_step(
            is_free=not (support.grounded or seated or loads or self._contacts)
        )

    def press_on_ground(self) -> None:
        physics_scene = self._physics_scene
        ground, force_n = self._support.ground_body, self._reaction_n
        under_weight = (*self.ragdoll.centre_of_mass[:2], self._support.ground_point[2])
        if not physics_scene.is_tethered(ground):
            away_m_s = vec.sub(
                physics_scene.velocity(ground, under_weight)[0], self.ragdoll.velocity.linear
            )
            spare_m_s = max(_LEG_M_S - vec.dot(away_m_s, vec.unit(force_n)), 0.0)
            force_n = vec.limit(force_n, physics_scene.ground_mass_kg(ground) * spare_m_s / TICK_S)
        physics_scene.push(ground, force_n, under_weight)

    def after_step(self) -> None:
        self._instance.before = self.ragdoll.segments
        self.ragdoll.read()
        self.grabbing.after_step()
        self._applied, self._stepped = self._drive.after_step(), True
        self._flight.after_step()
        self._ranges.after_step()
        self._reaction_n = vec.lerp(
            self._reaction_n, vec.scale(self._applied.linear, -1.0), _REACTION_SMOOTHING_PER_TICK
        )

    def _arms_are_free(self) -> bool:
        left, right = grips = self.grabbing.grips
        if self._command.strength < _WEAKENED:
            return False
        if (
            self.has_heavy_load
            or self.grabbing.holds_itself
            or (left and right and left.body == right.body)
        ):
            return False
        return not (self._is_touching or any(grip.tethered for grip in grips if grip))

    def _loads(self, grounded: bool) -> list[CarriedLoad]:
        """The load on each arm: what it holds, or the hanging body. Hands share a load."""
        grips = {side: grip for side, grip in enumerate(self.grabbing.grips) if grip}
        loads = []
        for side, grip in grips.items():
            if grip.mass_kg and (grounded or not grip.tethered):
                sharing = sum(other.body == grip.body for other in grips.values())
                point = grip.hold.position
                if sharing == grip.holders == 1 and grip.firm:
                    point = self._physics_scene.centre_of_mass(grip.body)
                loads.append(CarriedLoad(side, grip.mass_kg / (sharing * grip.holders), point))
            else:
                loads.append(
                    CarriedLoad(side, self.ragdoll.mass_kg / len(grips), grip.hold.position)
                )
        return loads

    def _choose_leg_collisions(self, stance: Stance, feet_tracked: bool) -> None:
        if stance.legs_rest:
            self._legs.rest(self._contacts, falls=stance.support.ground_body == NO_BODY)
        elif not stance.support.grounded and any(g and g.tethered for g in self.grabbing.grips):
            self._legs.climb(self._contacts)
        elif self._leg_collision or feet_tracked:
            self._legs.collide(Group.LOOSE, stance.support.ground_body)
        else:
            self._legs.collide(Group.NOTHING)

    def state(self, tick: int, bodies: tuple[BodyPose, ...]) -> BodyState:
        """Builds the state to publish. Call once per tick: it consumes the events."""
        command, applied, grounded = self._command, self._applied, self._support.grounded
        ragdoll, physics_scene, stance = self.ragdoll, self._physics_scene, command.stance
        probes = self._probes.cast(stance.probes, bodies)
        caps_nm = self._drive.caps_nm()
        if not self._stepped:
            caps_nm = command.positive_caps_nm
            # At the spawn, ground control has not seen a probe yet.
            grounded = stance.support.grounded and any(
                physics_scene.has(hit.body) for hit in probes
            )
        self._contacts = contacts = ragdoll.contacts(self.grabbing.collision_exceptions.passes)
        self._instance.contacts = contacts
        self._is_clear_of_contacts = not (
            contacts or ragdoll.self_contacts or physics_scene.needs_many_iterations()
        )
        grabbing = self.grabbing
        effort = STILL.hinges
        if contacts or any(grabbing.grips):
            effort = np.abs(applied.hinges) / np.maximum(caps_nm, _MIN_CAP_NM)
        hands, events = grabbing.report(tick, contacts, effort)
        events, self._events = events + self._events, ()
        held_contacts = self._held_contacts.find(grabbing.grips)
        self._is_touching = any(each.force_n for each in contacts + held_contacts)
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
            # A motor that is switched off goes on reporting its last force.
            support_force_n=applied.linear if grounded else vec.ZERO,
            contacts=contacts + held_contacts,
            probes=probes,
            bodies=bodies,
            removed_bodies=physics_scene.removed,
            scene_revision=physics_scene.revision,
            hands=hands,
            holstered=grabbing.holsters.state(),
            seat=grabbing.seat.attachment.body if grabbing.seat.attachment else NO_BODY,
            seat_pose=grabbing.seat.pose,
            events=events,
            planted=stance.planted if grounded else (False, False),
            support_torque_nm=applied.angular if grounded else vec.ZERO,
            contact_forces=(*ragdoll.contact_forces, *self._held_contacts.forces),
        )
