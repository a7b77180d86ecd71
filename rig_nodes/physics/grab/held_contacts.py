"""Reports a held body's contact forces, and its contacts with walls as those of the hands.

The controllers then treat a pole that is stuck in a doorway as they treat hands on a wall: the arms
press gently, and the walk stops.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rig_nodes.anatomy.segments import HANDS
from rig_nodes.physics.grab.grip import Grip
from rig_nodes.physics.interface.proximity import LinkContact
from rig_nodes.physics.interface.ragdoll import CONTACT_MARGIN_M
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.contact_forces import ContactForceRow
from rig_nodes.signals.hand_state import HEAVY_LOAD
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

_MAX_NORMAL_Z, _PRESSED_WEIGHTS = 0.5, 2.0
"""A body that rests on something blocks the hand only if it is light, and is pressed down."""


class _Touch(NamedTuple):
    point_in_held: Vec3
    normal: Vec3


class HeldContacts:
    """Like a hand's own, a contact is still reported, with no force, while its sides are close."""

    def __init__(self, instance: RigInstance, physics_scene: PhysicsScene) -> None:
        self._instance, self._physics_scene = instance, physics_scene
        self._touches: dict[tuple[int, int], _Touch] = {}
        """By the held body and the wall."""

        self.forces: list[ContactForceRow] = []
        """From the last `find`: all that pressed on held bodies. Two hands get half of it each."""

    def find(self, grips: Sequence[Grip | None]) -> tuple[Contact, ...]:
        held = [(side, grip) for side, grip in enumerate(grips) if grip and not grip.tethered]
        before, self._touches = self._touches, {}
        contacts, self.forces = [], []
        for body, grip in {grip.body: grip for _, grip in held}.items():
            hands = [HANDS[side] for side, each in held if each.body == body]
            pressing = list(self._physics_scene.proximity.pressing(grip.link_id))
            share = 1.0 / len(hands)
            self.forces += [
                ContactForceRow(
                    hand, other, body, point, normal, share * force_n, vec.scale(friction_n, share)
                )
                for other, point, normal, force_n, friction_n in pressing
                if other not in self._instance.indices
                for hand in hands
            ]
            contacts += [
                contact._replace(segment=hand, force_n=contact.force_n / len(hands))
                for contact in self._of_body(grip, pressing, before)
                for hand in hands
            ]
        return tuple(contacts)

    def _of_body(
        self, grip: Grip, pressing: list[LinkContact], before: dict[tuple[int, int], _Touch]
    ) -> list[Contact]:
        physics_scene, pose = self._physics_scene, self._physics_scene.pose(grip.body)
        by_wall: dict[int, Contact] = {}
        pressed_n = _PRESSED_WEIGHTS * grip.mass_kg * EARTH_GRAVITY_M_S2
        is_light = grip.mass_kg <= HEAVY_LOAD * self._instance.ragdoll.mass_kg
        is_pressed = is_light and sum(each.force_n for each in pressing) > pressed_n
        for wall, point, normal, force_n, _ in pressing:
            blocks = is_pressed or abs(normal[2]) < _MAX_NORMAL_Z
            if blocks and physics_scene.scene.bodies[wall].kind == "static":
                total_n = force_n + (by_wall[wall].force_n if wall in by_wall else 0.0)
                by_wall[wall] = Contact(0, wall, point, normal, 0.0, total_n)
                self._touches[grip.body, wall] = _Touch(pose.unapply(point), normal)
        for (body, wall), touch in before.items():
            if body != grip.body or wall in by_wall:
                continue
            point = pose.apply(touch.point_in_held)
            for near in physics_scene.proximity.surfaces(point, CONTACT_MARGIN_M):
                if near.body == wall and vec.dot(near.normal, touch.normal) > 0.0:
                    by_wall[wall] = Contact(0, wall, point, touch.normal, max(near.gap_m, 0.0), 0.0)
                    self._touches[body, wall] = touch
        return list(by_wall.values())
