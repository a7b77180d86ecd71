"""One hand's state machine: when it grabs, pulls from a distance, holsters and releases."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rig_nodes.anatomy.hand_pose import HOOKED_RAD, finger_curls, knuckle_rad
from rig_nodes.anatomy.segments import ARM_SEGMENTS, HANDS
from rig_nodes.physics.collision import LinkId
from rig_nodes.physics.grab.context import BELOW_ELBOW, GrabContext
from rig_nodes.physics.grab.distance_grab import aimed_at, pull_toward_hand
from rig_nodes.physics.grab.grab_priority import preferred
from rig_nodes.physics.grab.grasp_point import REACH_M, choose_grasp, marked_grasp, thin_grasp
from rig_nodes.physics.grab.grip import Grip
from rig_nodes.physics.grab.holsters import Holsters
from rig_nodes.physics.grab.self_grip import SelfGrip, grip_own_limb
from rig_nodes.physics.interface.proximity import Surface
from rig_nodes.physics.interface.ragdoll import Holder
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.events import GRAB, RELEASE
from rig_nodes.signals.hand_state import HandState
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.signals.tracking import GRIP_CLOSES, GRIP_OPENS, TRIGGER_PULLS, Controls
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import move_toward
from rig_nodes.spatial.vec import Vec3

_CLOSING_TICKS = 43
"""A hand that closes up to this early still grabs. After that it is a fist."""

_QUERY_EVERY_TICKS, _QUERY_EVERY_M = 8, 0.02
_HEAVIEST_STOWED_FROM_AFAR = 0.4
"""As a share of the body's mass."""

_SLOWEST_THROW_M_S = 1.0
_PULLED_TO_M, _PULL_QUERY_M = 0.03, 0.5
_NEAR_THE_ARM = 0.25
"""From the fist, as a fraction of the body's height."""

# A climber cannot feel where the ragdoll's elbow is, so a reaching arm must not snag on the rungs.
_RUNG_RADIUS_M = 0.025
_JAMMED_N_PER_KG = 3.0
"""A holding arm's elbow swivels off a rung. One that is hooked this hard passes through it."""

_CURL_PER_TICK = 0.08


class _NearbyLinks(NamedTuple):
    revision: int
    fist: Vec3
    link_ids: list[LinkId]
    rungs: list[LinkId]


class Hand:
    def __init__(self, context: GrabContext, holsters: Holsters, side: int, grip: Pose) -> None:
        """`grip` is the grip frame in the hand's segment."""
        self._context, self._holsters, self._side = context, holsters, side
        self._holder = Holder(HANDS[side], grip)
        self._near_arm_m = _NEAR_THE_ARM * context.instance.skeleton.measurements.height_m
        self.grip: Grip | None = None
        self.self_grip: SelfGrip | None = None
        self.pulling = NO_BODY
        self._closed = self._is_other_free = False
        self._closing_ticks = self._aiming_ticks = self._ticks_since_query = 0
        self._nearby: _NearbyLinks | None = None
        self._curls = finger_curls(0.0, 0.0)

    @property
    def pose(self) -> Pose:
        return self._holder.pose_on(self._context.ragdoll)

    def decide(self, controls: Controls, tracked: Pose, other: "Hand", underfoot: int) -> None:
        was_closed, self._is_other_free = self._closed, other.grip is None
        self._closed = controls.grip > (GRIP_OPENS if was_closed else GRIP_CLOSES)
        if self.grip and not self._closed:
            self._release(tracked, may_stow=not (other.grip and other.grip.body == self.grip.body))
        elif self.grip and self.grip.torn_off:
            self.let_go()
        if self._closed and (not was_closed or self.pulling != NO_BODY):
            self._closing_ticks = _CLOSING_TICKS
        if self._closed and not self.grip and self._closing_ticks > 0:
            self._closing_ticks -= 1
            self._take(controls.primary, other.grip.body if other.grip else NO_BODY)
        if self.self_grip:
            if self.grip or not self._closed or self.self_grip.is_left_behind(tracked):
                self.let_go_of_itself()
        elif self._closed and not (was_closed or self.grip) and self.pulling == NO_BODY:
            self.self_grip = grip_own_limb(self._context.instance, self._side, self._holder)
        if self.grip or controls.trigger <= TRIGGER_PULLS or self.pulling == underfoot != NO_BODY:
            self.pulling, self._aiming_ticks = NO_BODY, 0
        elif self.pulling == NO_BODY and not self._closed:
            if self._aiming_ticks % _QUERY_EVERY_TICKS == 0:
                taken = {underfoot, other.grip.body if other.grip else NO_BODY, *self._stowed()}
                self.pulling = aimed_at(self._context.physics_scene, self.pose, taken)
            self._aiming_ticks += 1
        self._curl(controls)

    def _curl(self, controls: Controls) -> None:
        radius_m = self.grip.grasp.radius_m if self.grip else None
        wanted = finger_curls(controls.grip, controls.trigger, radius_m)
        if wanted != self._curls:
            pairs = zip(self._curls, wanted, strict=True)
            a, b, c, d, e = (move_toward(now, goal, _CURL_PER_TICK) for now, goal in pairs)
            self._curls = a, b, c, d, e
            self._context.ragdoll.set_finger_friction(
                self._side, knuckle_rad(self._curls) > HOOKED_RAD
            )

    def take_hold(self, surface: Surface) -> None:
        context = self._context
        attachment = context.attach(self._holder, surface.body)
        body = context.physics_scene.pose(surface.body)
        grasp = choose_grasp(
            context.physics_scene.shaped(surface.body),
            attachment.place.position,
            body.unapply(surface.point),
            quat.unrotate(body.rotation, surface.normal),
        )
        self.grip = Grip(context.physics_scene, self._side, attachment, grasp, surface.link_id)
        self._closed, self._closing_ticks, self._nearby = True, 0, None
        context.emit_event(GRAB, attachment)

    def nearest_on(self, body: int, within_m: float) -> Surface | None:
        surfaces = self._context.surfaces(self.pose.position, within_m)
        return next((surface for surface in surfaces if surface.body == body), None)

    def let_go(self) -> None:
        if self.grip:
            self.grip.attachment.remove()
            self._context.emit_event(RELEASE, self.grip.attachment)
            self.grip = None

    def let_go_of_itself(self) -> None:
        if self.self_grip:
            self.self_grip.remove()
            self.self_grip = None

    def act(self, strength_kg: float, other: Grip | None, contacts: Sequence[Contact]) -> None:
        """Before a step: turns off collision with what is held or pulled, and applies the pull."""
        context = self._context
        if (grip := self.grip) and grip.tethered:
            # A rope, or a lever on a door, lies along the forearm. Nothing else may enter it.
            segments = BELOW_ELBOW[self._side][
                1 if grip.grasp.is_broad or not grip.mass_kg else 0 :
            ]
            nearby = self._in_the_way(grip)
            for link_id in nearby.link_ids:
                context.collision_exceptions.allow(link_id, segments)
            passing = self._passing_rungs(grip, contacts) if nearby.rungs else ()
            for link_id in nearby.rungs:
                context.collision_exceptions.allow(link_id, passing)
        elif grip:
            # The other fist must be able to take hold. Its forearm is solid until it is there.
            is_shared = other and other.body in context.physics_scene.assembly(grip.body)
            is_shared = is_shared or context.ragdoll.is_near(
                HANDS[1 - self._side], grip.link_id, 0.0
            )
            segments = BELOW_ELBOW[1 - self._side][0 if is_shared else 1 :]
            context.collision_exceptions.allow(grip.link_id, BELOW_ELBOW[self._side] + segments)
        elif self.pulling != NO_BODY:
            context.pass_through(self.pulling, BELOW_ELBOW[self._side])
            fist = self.pose.position
            way = vec.sub(fist, context.physics_scene.centre_of_mass(self.pulling))
            if near := self.nearest_on(self.pulling, _PULL_QUERY_M):
                way = vec.limit(way, max(near.gap_m - _PULLED_TO_M, 0.0))
            pull_toward_hand(
                context.physics_scene,
                self.pulling,
                way,
                context.ragdoll.velocity.linear,
                strength_kg,
            )

    def _passing_rungs(self, grip: Grip, contacts: Sequence[Contact]) -> tuple[int, ...]:
        """The other arm's segments while that reaches, and this one's while they are jammed."""
        own, others = (ARM_SEGMENTS[side][1:3] for side in (self._side, 1 - self._side))
        pressing_n = sum(
            each.force_n for each in contacts if each.body == grip.body and each.segment in own
        )
        is_jammed = pressing_n > _JAMMED_N_PER_KG * self._context.ragdoll.mass_kg
        return (own if is_jammed else ()) + (others if self._is_other_free else ())

    def _in_the_way(self, grip: Grip) -> _NearbyLinks:
        """The held body's links near the forearm. On a ladder it overlaps the next rung."""
        physics_scene, fist = self._context.physics_scene, self.pose.position
        nearby = self._nearby
        self._ticks_since_query += 1
        if (
            nearby is None
            or nearby.revision != physics_scene.revision
            or math.dist(nearby.fist, fist) > _QUERY_EVERY_M
            or (grip.mass_kg and self._ticks_since_query >= _QUERY_EVERY_TICKS)
        ):
            parts = (grip.body, *physics_scene.assembly(grip.body))
            if held := physics_scene.rig_segments.segments.get(grip.body):
                # Two hands that clasp overlap, and would otherwise push each other apart.
                arm = next((each for each in BELOW_ELBOW if held.number in each), ())
                parts += tuple(held.instance.indices[segment] for segment in arm)
            near = [s for s in self._context.surfaces(fist, self._near_arm_m) if s.body in parts]
            link_ids, rungs = [surface.link_id for surface in near], []
            if not (grip.mass_kg or grip.grasp.is_broad) and grip.grasp.radius_m < _RUNG_RADIUS_M:
                rungs = [surface.link_id for surface in near if self._is_graspable(surface)]
            nearby = self._nearby = _NearbyLinks(physics_scene.revision, fist, link_ids, rungs)
            self._ticks_since_query = 0
        return nearby

    def _is_graspable(self, surface: Surface) -> bool:
        """Whether it is a rung or a rail, and not a wall that is part of the same body."""
        physics_scene = self._context.physics_scene
        body = physics_scene.shaped(surface.body)
        point = physics_scene.pose(surface.body).unapply(surface.point)
        return bool(marked_grasp(body, point) or thin_grasp(body, point, point))

    def state(self, vibration: float) -> HandState:
        grip = self.grip
        if grip is None:
            state = HandState(pulling=self.pulling, curls=self._curls, vibration=vibration)
            own = self.self_grip
            return state._replace(own_segment=own.segment, hold=own.hold) if own else state
        return HandState(
            holding=grip.body,
            hold=grip.hold,
            tethered=grip.tethered,
            firm=grip.firm,
            sliding_along=grip.sliding_along,
            held_mass_kg=grip.mass_kg,
            grip_force_n=grip.attachment.force_n,
            grip_torque_nm=grip.attachment.torque_nm,
            curls=self._curls,
            vibration=vibration,
        )

    def _stowed(self) -> list[int]:
        return [attachment.body for _, attachment in self._holsters]

    def _take(self, from_holster: bool, in_other_hand: int) -> None:
        fist = self.pose.position
        holster = self._holsters.full_at(fist) if from_holster else None
        if holster is not None:
            attachment = self._holsters.take(holster)
            surface = self.nearest_on(attachment.body, _PULL_QUERY_M)
        else:
            stowed = self._stowed()
            near = [s for s in self._context.surfaces(fist, REACH_M) if s.body not in stowed]
            surface = preferred(self._context.physics_scene, fist, near, in_other_hand)
        if surface:
            self.take_hold(surface)

    def _release(self, tracked: Pose, may_stow: bool) -> None:
        grip, context, fist = self.grip, self._context, self.pose.position
        assert grip is not None
        self.let_go()
        holster = self._holsters.empty_at(fist)
        if holster is None and grip.mass_kg < _HEAVIEST_STOWED_FROM_AFAR * context.ragdoll.mass_kg:
            # A long thing may keep the hand from getting there. One too heavy to lift is dropped.
            holster = self._holsters.empty_at(tracked.position)
        moving = vec.sub(
            context.physics_scene.velocity(grip.body, fist)[0], context.ragdoll.velocity.linear
        )
        thrown = vec.norm(moving) > _SLOWEST_THROW_M_S
        if may_stow and grip.holders == 1 and holster is not None and not (grip.tethered or thrown):
            self._holsters.stow(holster, grip.body, grip.attachment.place.position)
