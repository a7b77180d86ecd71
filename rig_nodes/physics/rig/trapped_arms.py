"""Frees an arm that is caught in or behind something fixed."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.hand_pose import HOOKED_RAD
from rig_nodes.anatomy.joints import KNUCKLES
from rig_nodes.anatomy.segments import ARM_SEGMENTS, FINGERS
from rig_nodes.physics.grab.controller import GrabController
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.clearance import Clearance
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.spatial import vec

_CAUGHT_M, _TRAPPED_S = 0.1, 0.6
_FIST_RADIUS_M = 0.03
_PIERCED_M, _PIERCED_S, _INSIDE_S = 0.012, 0.1, 0.5
_CLEAR_M = 0.01
_PINCH_N_PER_KG, _OPPOSED_COS = 1.5, -0.5
_BELOW_SHOULDER = tuple(
    (*arm[1:], fingers) for arm, fingers in zip(ARM_SEGMENTS, FINGERS, strict=True)
)
_BOTH_ARMS = frozenset(_BELOW_SHOULDER[0] + _BELOW_SHOULDER[1])


class TrappedArms:
    """An arm is trapped when it is held back from a target that it could reach in a straight line.

    One that presses on a wall is not: its target is inside the wall, or behind it.
    """

    def __init__(
        self, instance: RigInstance, physics_scene: PhysicsScene, grabbing: GrabController
    ) -> None:
        self._instance, self._physics_scene, self._grabbing = instance, physics_scene, grabbing
        self._clearance = Clearance(physics_scene, instance.skeleton)
        self._caught_s, self._pierced_s, self._inside_s = [0.0, 0.0], 0.0, 0.0
        self._passing: list[set[int]] = [set(), set()]

    def is_pierced(self, contacts: Sequence[Contact]) -> bool:
        """Whether an arm stays deep in a static body, as when a game puts a wall through it.

        Contacts on both faces then hold it there. Or it was let through, and the real hand has
        stopped inside. Call once for each step.
        """
        is_deep = any(
            each.gap_m < -_PIERCED_M and each.static and each.segment in _BOTH_ARMS
            for each in contacts
        )
        self._pierced_s = self._pierced_s + TICK_S if is_deep else 0.0
        self._inside_s = self._inside_s + TICK_S if self._is_passing_inside() else 0.0
        if self._pierced_s < _PIERCED_S and self._inside_s < _INSIDE_S:
            return False
        self._pierced_s = self._inside_s = 0.0
        return True

    def _is_passing_inside(self) -> bool:
        passing = self._grabbing.collision_exceptions.passing_static()
        return bool(passing) and any(
            gap_m < -_PIERCED_M
            for arm, grip in zip(_BELOW_SHOULDER, self._grabbing.grips, strict=True)
            if not (grip and grip.tethered)
            for segment in passing.intersection(arm)
            for _, gap_m in self._instance.ragdoll.overlapping(segment)
        )

    def release(self, command: MuscleCommand, contacts: Sequence[Contact]) -> None:
        """Lets a trapped arm pass through what holds it back. Call before each step."""
        if not contacts and not any(self._passing):
            self._caught_s = [0.0, 0.0]
            return
        for side, arm in enumerate(_BELOW_SHOULDER):
            self._slip_from_pinch([each for each in contacts if each.segment in arm[1:]], arm)
            change_s = TICK_S if self._is_caught(side, command, contacts) else -TICK_S
            self._caught_s[side] = max(self._caught_s[side] + change_s, 0.0)
            if self._caught_s[side] > _TRAPPED_S:
                self._caught_s[side] = 0.0
                self._passing[side] |= {each.body for each in contacts if each.segment in arm}
            if self._passing[side]:
                self._pass_through(side)

    def _slip_from_pinch(self, contacts: Sequence[Contact], arm: Sequence[int]) -> None:
        """Another rig's arm does not feel a hand under it, and would clamp it to its own trunk."""
        scene, least_n = self._physics_scene, _PINCH_N_PER_KG * self._instance.ragdoll.mass_kg
        pressing = [each for each in contacts if each.force_n > least_n and scene.has(each.body)]
        for contact in pressing:
            member = scene.scene.bodies[contact.body].member
            is_arm = member is not None and member.segment in _BOTH_ARMS
            if is_arm and any(vec.dot(contact.normal, c.normal) < _OPPOSED_COS for c in pressing):
                link_id = scene.link_id(contact.body)
                assert link_id is not None
                self._grabbing.collision_exceptions.allow(link_id, arm)

    def _is_caught(self, side: int, command: MuscleCommand, contacts: Sequence[Contact]) -> bool:
        ragdoll, target = self._instance.ragdoll, command.hands[side].position
        fist = self._instance.skeleton.grip(ragdoll.segments, side).position
        grip = self._grabbing.grips[side]
        if (grip and grip.tethered) or not command.strength or math.dist(fist, target) < _CAUGHT_M:
            return False
        # Hooked fingers hold on by intent, and come free when they open.
        is_hook = ragdoll.angles_rad[KNUCKLES][side] > HOOKED_RAD
        arm = ARM_SEGMENTS[side][1:] if is_hook else _BELOW_SHOULDER[side]
        shoulder = ragdoll.segments[arm[0]].position
        return (
            any(
                contact.segment in arm
                and contact.force_n > 0.0
                and self._physics_scene.is_tethered(contact.body)
                for contact in contacts
            )
            and self._clearance.is_line_clear(shoulder, target)
            and not self._clearance.solids_near(target, _FIST_RADIUS_M, self._instance.indices)
        )

    def _pass_through(self, side: int) -> None:
        """Until the whole arm is clear of a body, so that the hand is not caught behind it."""
        ragdoll, arm = self._instance.ragdoll, _BELOW_SHOULDER[side]
        elbow = ragdoll.segments[arm[1]].position
        reach_m = self._instance.skeleton.measurements.shoulder_to_wrist_m
        bodies, self._passing[side] = self._passing[side], set()
        for surface in self._physics_scene.proximity.surfaces(elbow, reach_m):
            if (
                surface.body in bodies
                and self._physics_scene.is_tethered(surface.body)
                and any(ragdoll.is_near(segment, surface.link_id, _CLEAR_M) for segment in arm)
            ):
                self._passing[side].add(surface.body)
                self._grabbing.collision_exceptions.allow(surface.link_id, arm)
