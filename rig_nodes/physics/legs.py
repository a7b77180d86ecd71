"""When the legs collide, and with what."""

from rig_nodes.anatomy.segments import LEG_SEGMENTS
from rig_nodes.physics.bullet import Group, pybullet, set_collision
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.scenery import Scenery
from rig_nodes.signals.stance import NO_BODY

_SEGMENTS = tuple(segment for leg in LEG_SEGMENTS for segment in leg)
_FEET = tuple(leg[-1] for leg in LEG_SEGMENTS)
_INSIDE_M, _UPRIGHT_FACE = 0.02, 0.5


class Legs:
    def __init__(self, ragdoll: Ragdoll, scenery: Scenery) -> None:
        self._ragdoll, self._scenery = ragdoll, scenery
        self._masks: dict[int, Group] = dict.fromkeys(_SEGMENTS, Group.FIXED | Group.LOOSE)
        self._ignored: tuple[int, int] | None = None

    def collide(self, mask: Group, but_not_with: int = NO_BODY, *, climbing: bool = False) -> None:
        """`climbing` legs keep the hips off the rungs. Their toes would only catch under them."""
        ragdoll = self._ragdoll
        for segment in _SEGMENTS:
            wanted = Group.NOTHING if climbing and segment in _FEET else mask
            # A leg that has been passing through a wall waits until it is out, or it would kick.
            if wanted == self._masks.get(segment) or (
                Group.FIXED in wanted and self._in_a_wall(segment)
            ):
                continue
            self._masks[segment] = wanted
            link = ragdoll.links[segment]
            set_collision(ragdoll.client, ragdoll.handle, link, Group.RAGDOLL, wanted)
        part = self._scenery.part(but_not_with)
        self._ignore((part.handle, part.link) if part else None)

    def _ignore(self, solid: tuple[int, int] | None) -> None:
        if solid == self._ignored:
            return
        ragdoll = self._ragdoll
        for other, collide in ((self._ignored, True), (solid, False)):
            if other is not None and self._scenery.body_at(*other) is not None:
                for link in (ragdoll.links[segment] for segment in _SEGMENTS):
                    pybullet.setCollisionFilterPair(
                        ragdoll.handle, other[0], link, other[1], collide, ragdoll.client
                    )
        self._ignored = solid

    def _in_a_wall(self, segment: int) -> bool:
        handle, client, link = (
            self._ragdoll.handle,
            self._ragdoll.client,
            self._ragdoll.links[segment],
        )
        near = pybullet.getOverlappingObjects(*pybullet.getAABB(handle, link, client), client)
        return any(
            gap_m < -_INSIDE_M and abs(normal[2]) < _UPRIGHT_FACE
            for other, its_link in near or ()
            if self._scenery.body_at(other, its_link) is not None
            for *_, normal, gap_m in (
                point[:9]
                for point in pybullet.getClosestPoints(
                    handle, other, 0.0, link, its_link, physicsClientId=client
                )
            )
        )
