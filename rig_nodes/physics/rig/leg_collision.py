"""When the legs collide, and with what."""

from collections.abc import Sequence
from itertools import combinations

from rig_nodes.anatomy.segments import LEG_SEGMENTS
from rig_nodes.physics.collision import Group, LinkId
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.signals.body_state import Contact
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import vec

_SEGMENTS = tuple(segment for leg in LEG_SEGMENTS for segment in leg)
_FEET = tuple(leg[-1] for leg in LEG_SEGMENTS)
_INSIDE_M, _UPRIGHT_FACE = 0.02, 0.5
_JAMMED_N_PER_KG, _JAMMED_S, _FREED_S = 15.0, 0.1, 0.4
_PINCHED_N_PER_KG, _OPPOSED_COS = 2.0, -0.5


class LegCollision:
    def __init__(self, ragdoll: Ragdoll, physics_scene: PhysicsScene) -> None:
        self._ragdoll, self._physics_scene = ragdoll, physics_scene
        self._masks: dict[int, Group] = dict.fromkeys(_SEGMENTS, Group.FIXED | Group.LOOSE)
        self._settled: tuple[Group, bool] | None = None
        self._ignored: LinkId | None = None
        self._jammed_s = self._freed_left_s = 0.0

    def climb(self, contacts: Sequence[Contact]) -> None:
        """Legs keep the hips off the rungs. One that is wedged between two of them slips out."""
        hardest_n = max([each.force_n for each in contacts if each.segment in _SEGMENTS], default=0)
        is_freed = self._is_freed(is_jammed=hardest_n > _JAMMED_N_PER_KG * self._ragdoll.mass_kg)
        self.collide(Group.NOTHING if is_freed else Group.FIXED, climbing=True)

    def rest(self, contacts: Sequence[Contact], *, falls: bool) -> None:
        """A foot that is pinched behind a ladder would tip a falling body onto its head."""
        least_n = _PINCHED_N_PER_KG * self._ragdoll.mass_kg
        pressing = [
            c for c in contacts if c.segment in _SEGMENTS and c.static and c.force_n > least_n
        ]
        is_pinched = any(
            one.segment == other.segment and vec.dot(one.normal, other.normal) < _OPPOSED_COS
            for one, other in combinations(pressing, 2)
        )
        is_freed = self._is_freed(is_jammed=falls and is_pinched)
        self.collide(Group.NOTHING if is_freed else Group.FIXED | Group.LOOSE)

    def collide(self, mask: Group, but_not_with: int = NO_BODY, *, climbing: bool = False) -> None:
        """While `climbing` the feet are left out, because they would catch under the rungs."""
        if self._settled != (mask, climbing):
            self._set_masks(mask, climbing)
        self._ignore(self._physics_scene.link_id(but_not_with))

    def after_warp(self) -> None:
        """Legs may have been put in a wall, so they wait again before they collide."""
        self._set_masks(Group.NOTHING, False)

    def _is_freed(self, *, is_jammed: bool) -> bool:
        self._jammed_s = max(self._jammed_s + (TICK_S if is_jammed else -TICK_S), 0.0)
        self._freed_left_s -= TICK_S
        if self._jammed_s > _JAMMED_S:
            self._jammed_s, self._freed_left_s = 0.0, _FREED_S
        return self._freed_left_s > 0.0

    def _set_masks(self, mask: Group, climbing: bool) -> None:
        self._settled = mask, climbing
        for segment in _SEGMENTS:
            wanted = Group.NOTHING if climbing and segment in _FEET else mask
            if wanted == self._masks[segment]:
                continue
            # A leg inside a wall starts to collide only once it is out, or it would kick.
            if Group.FIXED in wanted and self._in_a_wall(segment):
                self._settled = None
            else:
                self._masks[segment] = wanted
                self._ragdoll.set_mask(segment, wanted)

    def _ignore(self, link_id: LinkId | None) -> None:
        if link_id == self._ignored:
            return
        for other, collide in ((self._ignored, True), (link_id, False)):
            if other is not None and self._physics_scene.body_at(*other) is not None:
                for segment in _SEGMENTS:
                    self._ragdoll.set_pair(segment, other, collide)
        self._ignored = link_id

    def _in_a_wall(self, segment: int) -> bool:
        return any(
            gap_m < -_INSIDE_M and abs(normal[2]) < _UPRIGHT_FACE
            for normal, gap_m in self._ragdoll.overlapping(segment)
        )
