"""Everyone in a picture: the player, other rigs and deployed characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.render import pieces
from rig_nodes.render.costume import Costume
from rig_nodes.render.doll import Doll
from rig_nodes.render.mannequin import Mannequin
from rig_nodes.render.moment import Moment
from rig_nodes.render.skins import Skinned
from rig_nodes.render.wardrobe import Outfit, Wanted, Wardrobe
from rig_nodes.scene.characters import CharacterPart, ModelFile
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.muscle_command import Floats

_NO_PIECES = pieces.table_of([])


class Crowd(NamedTuple):
    """In the world."""

    pieces: Floats
    own_head: Floats
    skinned: list[Skinned]


class Cast:
    def __init__(self, skeleton: Skeleton, bodies: Sequence[SceneBody], waits: bool) -> None:
        """Unless it `waits` for a model to be read, it has plain shapes stand in meanwhile."""
        self._wardrobe = Wardrobe(waits)
        self._removed: tuple[int, ...] = ()
        self.set_skeleton(skeleton)
        self.set_bodies(bodies)

    def set_skeleton(self, skeleton: Skeleton) -> None:
        self.mannequin = Mannequin(skeleton)
        """The player's, whether or not it is worn."""

        self._avatar = skeleton.avatar
        self._is_stale = True

    def set_bodies(self, bodies: Sequence[SceneBody]) -> None:
        self._bodies = bodies
        self._is_stale = True

    def posed(self, moment: Moment, bodies: Floats) -> Crowd:
        """`bodies` are the poses of all the scene's. Afterwards `is_covered` is up to date."""
        is_new = self._wardrobe.take_deliveries() or moment.removed_bodies != self._removed
        if is_new or self._is_stale:
            self._removed, self._is_stale = moment.removed_bodies, False
            self._dress()
        skinned = [doll.posed(bodies) for doll in self._dolls]
        tables, own_head = [_NO_PIECES], _NO_PIECES
        curls = [hand.curls for hand in moment.hands]
        if self._costume:
            skinned.append(self._costume.posed(moment.segments, curls))
        else:
            tables[0], own_head = self.mannequin.posed(moment.segments, curls)
        return Crowd(tables[0], own_head, skinned)

    def _dress(self) -> None:
        self._wanted: set[Wanted] = set()
        self.is_covered = np.zeros(len(self._bodies), np.bool_)
        """For each of the scene's bodies, whether someone is drawn in place of its shapes."""

        outfit = self._outfit(self._avatar) if self._avatar and self._avatar.model else None
        self._costume = outfit and Costume(outfit, is_player=True)
        removed = set(self._removed)
        present = {at: body for at, body in enumerate(self._bodies) if at not in removed}
        self._dress_dolls(present)
        self._wardrobe.keep_only(self._wanted)

    def _dress_dolls(self, present: dict[int, SceneBody]) -> None:
        characters: dict[tuple[str, ModelFile], dict[int, CharacterPart]] = {}
        for index, body in present.items():
            if part := body.character:
                characters.setdefault((part.id, part.model), {})[index] = part
        self._dolls = []
        for (_, file), parts in characters.items():
            if outfit := self._outfit(file):
                self._dolls.append(Doll(outfit, parts))
                self.is_covered[list(parts)] = True

    def _outfit(self, wanted: Wanted) -> Outfit | None:
        self._wanted.add(wanted)
        return self._wardrobe.outfit(wanted)
