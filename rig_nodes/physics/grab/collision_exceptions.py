"""Temporarily turns off collision between ragdoll segments and scene bodies.

A hand overlaps what it holds. If the two collided again on release, the engine would shoot them
apart, so each pair stays off until it has separated.
"""

from collections.abc import Iterable

from rig_nodes.anatomy.segments import FINGERS
from rig_nodes.anatomy.self_pairs import THIGHS_AND_SHANKS
from rig_nodes.physics.collision import LinkId
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.physics.interface.scene import PhysicsScene

_CLEAR_M = 0.01


class CollisionExceptions:
    def __init__(self, ragdoll: Ragdoll, physics_scene: PhysicsScene) -> None:
        self._ragdoll, self._physics_scene = ragdoll, physics_scene
        self._passing: set[tuple[LinkId, int]] = set()
        self._wanted: set[tuple[LinkId, int]] = set()
        self._against_legs: set[LinkId] = set()
        self._wanted_against_legs: set[LinkId] = set()

    def allow(self, link_id: LinkId, segments: Iterable[int]) -> None:
        """Turns collision off for the next step, and then until they have separated."""
        self._wanted.update((link_id, segment) for segment in segments)

    def allow_if_touching(self, link_id: LinkId, segments: Iterable[int]) -> None:
        self.allow(
            link_id, [segment for segment in segments if not self._is_clear(link_id, segment)]
        )

    def meet_legs(self, link_id: LinkId) -> None:
        """Turns collision with the legs on for the next step, once they have separated."""
        if self._ragdoll.is_solid_to_itself:
            self._wanted_against_legs.add(link_id)
            if link_id not in self._against_legs:
                self.allow_if_touching(link_id, THIGHS_AND_SHANKS)

    def passes(self, link_id: LinkId, segment: int) -> bool:
        return (link_id, segment) in self._passing

    def passing_static(self) -> set[int]:
        """The segments that pass through a static body."""
        scene = self._physics_scene
        bodies = ((scene.body_at(*link_id), segment) for link_id, segment in self._passing)
        return {
            s
            for body, s in bodies
            if body is not None and scene.scene.bodies[body].kind == "static"
        }

    def settle(self) -> None:
        """Applies the changes to the engine. Call before each step."""
        if self._against_legs or self._wanted_against_legs:
            self._set_against_legs(self._wanted_against_legs)
            self._wanted_against_legs = set()
        wanted, self._wanted = self._wanted, set()
        if wanted == self._passing:
            return
        for pair in sorted(wanted - self._passing):
            self._collide(*pair, False)
        for link_id, segment in sorted(self._passing - wanted):
            if self._is_clear(link_id, segment):
                self._collide(link_id, segment, True)

    def end(self, handle: int | None = None) -> None:
        """Restores pairs before a removal: the engine would keep them for the next body."""
        self._set_against_legs(
            {each for each in self._against_legs if handle not in (None, each[0])}
        )
        for link_id, segment in sorted(self._passing):
            if handle in (None, link_id[0]):
                self._collide(link_id, segment, True)

    def _set_against_legs(self, link_ids: set[LinkId]) -> None:
        for link_id in sorted(link_ids ^ self._against_legs):
            for leg in THIGHS_AND_SHANKS:
                self._ragdoll.set_held_pair(leg, link_id, link_id in link_ids)
        self._against_legs = link_ids

    def _is_clear(self, link_id: LinkId, segment: int) -> bool:
        return not self._ragdoll.is_near(segment, link_id, _CLEAR_M)

    def _collide(self, link_id: LinkId, segment: int, collide: bool) -> None:
        body = self._physics_scene.body_at(*link_id)
        # A pair's rule overrides the masks, which let fingers pass through small things.
        is_loose = body is not None and not self._physics_scene.is_tethered(body)
        is_loose |= link_id in self._physics_scene.rig_segments.bodies_at
        really = collide and not (is_loose and segment in FINGERS)
        self._ragdoll.set_pair(segment, link_id, really)
        (self._passing.discard if collide else self._passing.add)((link_id, segment))
