"""Manages all of a rig's attachments: hands, holsters and seat."""

import math
from collections.abc import Callable, Iterator, Sequence

from rig_nodes.anatomy.holsters import HOLSTER_NAMES
from rig_nodes.anatomy.joints import SIDES
from rig_nodes.physics.grab.attachment import Attachment
from rig_nodes.physics.grab.contact_feedback import ContactFeedback
from rig_nodes.physics.grab.context import BELOW_BOTH_ELBOWS, GrabContext
from rig_nodes.physics.grab.grip import Grip, GripInput
from rig_nodes.physics.grab.hand import Hand
from rig_nodes.physics.grab.handle_sliding import slide
from rig_nodes.physics.grab.held_against_body import meet_body
from rig_nodes.physics.grab.held_bodies import Claims, HeldBodies
from rig_nodes.physics.grab.holsters import Holsters
from rig_nodes.physics.grab.riders import with_riders
from rig_nodes.physics.grab.seat import Seat
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.scene.rig_state import SavedAttachment
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.events import EventRow
from rig_nodes.signals.hand_state import HandState
from rig_nodes.signals.muscle_command import Floats, MuscleCommand
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3

_SEAT = "seat"
_LEFT_BEHIND_M = 0.6
"""A teleport that takes a hand this far from something fixed breaks its grip."""

_HAND_SIZE_M, _NEGLIGIBLE_KG = 0.15, 1.0
_TURN_LEAD_S = 0.3
_MAX_RIDER_FRACTION = 0.5
"""Of the rig's mass. A heavier body on the arms is pinning them, not being carried."""


class GrabController:
    def __init__(
        self, instance: RigInstance, physics_scene: PhysicsScene, held_bodies: HeldBodies
    ) -> None:
        self._context = context = GrabContext(instance, physics_scene)
        self._held_bodies, skeleton = held_bodies, instance.skeleton
        self.holsters = Holsters(context, skeleton.measurements.height_m)
        self.seat, self.collision_exceptions = Seat(context), context.collision_exceptions
        grip = skeleton.proportions.hand_from_grip
        self._hands = [Hand(context, self.holsters, side, grip) for side in range(len(SIDES))]
        self._feedback = ContactFeedback(context)
        self._contacts: Sequence[Contact] = ()

    @property
    def grips(self) -> list[Grip | None]:
        return [hand.grip for hand in self._hands]

    @property
    def holds_itself(self) -> bool:
        return bool(self._hands[0].self_grip or self._hands[1].self_grip)

    @property
    def loaded(self) -> bool:
        """Whether anything is attached, apart from light things in holsters."""
        stowed_kg = sum(each.mass_kg for each in self.holsters.state())
        is_attached = any(self.grips) or self.holds_itself or self.seat.attachment is not None
        return is_attached or stowed_kg > _NEGLIGIBLE_KG

    def attachments(self) -> Iterator[tuple[str, Attachment]]:
        """Each attachment, with its holder's name."""
        yield from (
            (side, grip.attachment) for side, grip in zip(SIDES, self.grips, strict=True) if grip
        )
        yield from ((HOLSTER_NAMES[holster], attachment) for holster, attachment in self.holsters)
        if self.seat.attachment:
            yield _SEAT, self.seat.attachment

    def saved_attachments(self) -> dict[str, SavedAttachment]:
        bodies = self._context.physics_scene.scene.bodies
        return {
            name: SavedAttachment(bodies[attachment.body].id, attachment.place)
            for name, attachment in self.attachments()
        }

    def spawn(self, saved: dict[str, SavedAttachment] | None) -> None:
        """Attaches what a snapshot had attached, or else what the scene puts in holsters."""
        context, physics_scene = self._context, self._context.physics_scene
        present = [
            (i, body) for i, body in enumerate(physics_scene.scene.bodies) if physics_scene.has(i)
        ]
        indices = {body.id: index for index, body in present}
        if saved is None:
            saved = {b.holster: SavedAttachment(b.id, ORIGIN) for _, b in present if b.holster}
        for holder, (name, place) in ((h, (a.body, a.body_from_holder)) for h, a in saved.items()):
            body = indices.get(name, NO_BODY)
            if body != NO_BODY:
                self._attach(holder, body, place)
        # A hand that starts inside something would knock it away.
        for hand in self._hands:
            for surface in context.surfaces(hand.pose.position, _HAND_SIZE_M):
                if not physics_scene.is_tethered(surface.body):
                    context.collision_exceptions.allow_if_touching(
                        surface.link_id, BELOW_BOTH_ELBOWS
                    )

    def _attach(self, holder: str, body: int, place: Pose) -> None:
        physics_scene = self._context.physics_scene
        if holder in SIDES:
            hand = self._hands[SIDES.index(holder)]
            # After a change of body size, the held thing is moved to the new hand.
            wanted, lies = hand.pose.compose(place.inverse()), physics_scene.pose(body)
            is_free = not (
                physics_scene.is_tethered(body) or any(g and g.body == body for g in self.grips)
            )
            if is_free and math.dist(lies.apply(place.position), hand.pose.position) > _HAND_SIZE_M:
                physics_scene.carry(body, wanted.compose(lies.inverse()))
            if surface := hand.nearest_on(body, _LEFT_BEHIND_M):
                hand.take_hold(surface)
        elif holder == _SEAT:
            self.seat.sit(body)
        elif holder in HOLSTER_NAMES and not physics_scene.is_tethered(body):
            holster = HOLSTER_NAMES.index(holder)
            wanted = self.holsters.pose(holster).compose(place.inverse())
            physics_scene.carry(body, wanted.compose(physics_scene.pose(body).inverse()))
            self.holsters.stow(holster, body, place.position)

    def end(self) -> None:
        """Removes all constraints, before the ragdoll is removed."""
        for _, attachment in self.attachments():
            attachment.remove()
        for hand in self._hands:
            hand.let_go_of_itself()
        self._held_bodies.claim(self, {})
        self._context.collision_exceptions.end()

    def unload(self, handle: int) -> None:
        """Removes the constraints on an engine body. They are made again if it is rebuilt."""
        for _, attachment in self.attachments():
            attachment.remove_from(handle)
        self._context.collision_exceptions.end(handle)

    def warp(
        self, motion: Pose, added_m_s: Vec3 = vec.ZERO, fits: Callable[[int], bool] | None = None
    ) -> None:
        """After a teleport or snap turn: moves loose things along, and releases distant holds.

        A thing that only rests on what is carried stays behind unless it `fits` the new place.
        """
        physics_scene = self._context.physics_scene
        self._follow_scene()
        held = []
        for name, attachment in list(self.attachments()):
            is_shared = name in SIDES and self._held_bodies.holders_of(attachment.body) > 1
            if not (name == _SEAT or is_shared or physics_scene.is_tethered(attachment.body)):
                held.append(attachment.body)
            elif (
                math.dist(attachment.actual().position, attachment.place.position) < _LEFT_BEHIND_M
            ):
                attachment.restart()
            elif name in SIDES:
                self._hands[SIDES.index(name)].let_go()
            else:
                self.seat.leave()
        for body in with_riders(physics_scene, held, self._on_arms()):
            if fits is None or set(physics_scene.assembly(body)) & set(held) or fits(body):
                physics_scene.carry(body, motion, added_m_s)

    def _on_arms(self) -> set[int]:
        """The bodies that lie on the hands and forearms, and are light enough to be carried."""
        physics_scene = self._context.physics_scene
        max_kg = _MAX_RIDER_FRACTION * self._context.ragdoll.mass_kg
        return {
            contact.body
            for contact in self._contacts
            if contact.force_n > 0.0 and contact.segment in BELOW_BOTH_ELBOWS
            if physics_scene.held_mass_kg(contact.body) < max_kg
        }

    def carried_bodies(self) -> set[int]:
        """The loose bodies that are held or holstered, with all that is jointed to them."""
        physics_scene = self._context.physics_scene
        return {
            index
            for name, attachment in self.attachments()
            if name != _SEAT and not physics_scene.is_tethered(attachment.body)
            for index in physics_scene.assembly(attachment.body)
        }

    def move_held(self, side: int, motion: Pose) -> None:
        """After one arm's pose has been set: takes what it holds through the hand's motion."""
        if (grip := self.grips[side]) and not grip.tethered:
            physics_scene = self._context.physics_scene
            for body in with_riders(physics_scene, [grip.body], ()):
                physics_scene.carry(body, motion)

    def decide(self, command: MuscleCommand) -> None:
        self._follow_scene()
        underfoot = command.stance.support.ground_body
        for side, hand in enumerate(self._hands):
            hand.decide(
                command.controls[side], command.hands[side], self._hands[1 - side], underfoot
            )

    def before_step(self, command: MuscleCommand) -> None:
        self.decide(command)
        if any(hand.grip or hand.pulling != NO_BODY for hand in self._hands):
            self._use_hands(command)
        self.holsters.before_step()
        self.seat.before_step(command)
        self._mark_uses()
        self._context.collision_exceptions.settle()

    def _use_hands(self, command: MuscleCommand) -> None:
        ragdoll = self._context.ragdoll
        strength_kg = command.strength * ragdoll.mass_kg
        left, right = grips = self.grips
        shared = left is not None and right is not None and left.body == right.body
        hanging = not command.stance.support.grounded and self.seat.attachment is None
        turned_rad = quat.turn_between(command.stance.pelvis.rotation, ragdoll.pelvis.rotation)[2]
        turned_rad += _TURN_LEAD_S * ragdoll.velocity.angular[2]
        slide(grips, command, shared, hanging, self._context.physics_scene.scene.gravity_m_s2)
        for side, (hand, grip) in enumerate(zip(self._hands, grips, strict=True)):
            hand.act(strength_kg, grips[1 - side], self._contacts)
            if grip and not grip.tethered:
                meet_body(self._context, side, grip, command, self._contacts)
            if grip:
                if hanging:
                    grip.steady_rope(ragdoll.centre_of_mass_m_s, turned_rad)
                partner = grips[1 - side] if shared else None
                grip.holders = max(self._held_bodies.holders_of(grip.body), 1)
                grip.before_step(
                    GripInput(
                        command.controls[side].grip, strength_kg, hanging, turned_rad, partner
                    )
                )

    def after_step(self) -> None:
        for grip in self.grips:
            if grip:
                grip.attachment.read()

    def report(
        self, tick: int, contacts: Sequence[Contact], effort: Floats
    ) -> tuple[tuple[HandState, HandState], tuple[EventRow, ...]]:
        self._contacts = contacts
        self._feedback.feel(tick, contacts, self.grips, effort)
        left, right = map(Hand.state, self._hands, self._feedback.vibrations)
        events, self._context.events = self._context.events, []
        own = self._context.instance.indices
        return (left, right), tuple([row for row in events if row.body not in own])

    def _follow_scene(self) -> None:
        physics_scene = self._context.physics_scene
        for hand in self._hands:
            if hand.grip and not physics_scene.has(hand.grip.body):
                hand.let_go()
            elif hand.grip:
                hand.grip.follow_scene()
            if hand.pulling != NO_BODY and physics_scene.is_tethered(hand.pulling):
                hand.pulling = NO_BODY
        for holster, attachment in self.holsters:
            if not physics_scene.has(attachment.body) or physics_scene.is_tethered(attachment.body):
                self.holsters.take(holster)
        if self.seat.attachment and not physics_scene.has(self.seat.attachment.body):
            self.seat.leave()

    def _mark_uses(self) -> None:
        uses: Claims = {}
        physics_scene = self._context.physics_scene
        for grip in self.grips:
            if grip:
                # The rest of a bridge is still ground to someone who holds its rail.
                parts = (grip.body,) if grip.tethered else physics_scene.assembly(grip.body)
                uses.update(dict.fromkeys(parts, "held"))
        uses.update({attachment.body: "stowed" for _, attachment in self.holsters})
        self._held_bodies.claim(self, uses)
