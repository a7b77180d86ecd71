"""The figures to draw: the player, other rigs and characters."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import SEGMENT_NAMES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.render.figures.avatar_skin import AvatarSkin
from rig_nodes.render.figures.character_skin import CharacterSkin
from rig_nodes.render.figures.mannequin import Mannequin
from rig_nodes.render.figures.model_cache import CachedModel, ModelCache, ModelKey
from rig_nodes.render.figures.other_rig import curls_of, segments_in, shirt_of
from rig_nodes.render.figures.skinning import SkinInstance
from rig_nodes.render.frame_state import FrameState
from rig_nodes.render.gl import primitives
from rig_nodes.scene.characters import CharacterPart, ModelFile
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.muscle_command import Floats

_NO_PRIMITIVES = primitives.primitive_table([])


class PosedFigures(NamedTuple):
    """Every figure of one frame, in the world frame."""

    rows: Floats
    own_head: Floats
    skin_instances: list[SkinInstance]
    is_replaced: NDArray[np.bool_]
    """For each scene body, whether a figure is drawn instead of its colliders."""


def characters_among(
    bodies: Mapping[int, SceneBody],
) -> dict[tuple[str, ModelFile], dict[int, CharacterPart]]:
    """By each character's id and model, its parts by the indices of their bodies."""
    characters: dict[tuple[str, ModelFile], dict[int, CharacterPart]] = {}
    for index, body in bodies.items():
        if part := body.character:
            characters.setdefault((part.id, part.model), {})[index] = part
    return characters


def rigs_among(bodies: Mapping[int, SceneBody]) -> dict[str, tuple[Measurements, list[int]]]:
    """By each whole rig's id, its person and the indices of its segments' bodies."""
    members: dict[str, list[tuple[int, int, Measurements]]] = {}
    for index, body in bodies.items():
        # The player's own segments are in the scene too, with no shapes.
        if (member := body.member) and body.shapes:
            members.setdefault(member.rig, []).append((member.segment, index, member.person))
    return {
        rig: (min(segments)[2], [index for _, index, _ in sorted(segments)])
        for rig, segments in members.items()
        if len(segments) == len(SEGMENT_NAMES)
    }


class FigureSet:
    def __init__(self, skeleton: Skeleton, bodies: Sequence[SceneBody], blocking: bool) -> None:
        """If not `blocking`, plain shapes are drawn while a model loads in the background."""
        self._cache = ModelCache(blocking)
        self._mannequins: dict[tuple[str, Measurements], Mannequin] = {}
        self._removed: tuple[int, ...] = ()
        self._model_keys: set[ModelKey] = set()
        self._avatar_skin: AvatarSkin | None = None
        self._characters: list[CharacterSkin] = []
        self._rigs: list[tuple[Mannequin | AvatarSkin, list[int]]] = []
        self._is_replaced = np.zeros(0, np.bool_)
        self.set_skeleton(skeleton)
        self.set_bodies(bodies)

    def set_skeleton(self, skeleton: Skeleton) -> None:
        self.mannequin = Mannequin(skeleton)
        """The player's mannequin. It exists even under an avatar, for the ghost."""

        self._avatar = skeleton.avatar
        self._is_stale = True

    def set_bodies(self, bodies: Sequence[SceneBody]) -> None:
        self._bodies = bodies
        self._is_stale = True

    def posed(self, frame: FrameState, bodies: Floats) -> PosedFigures:
        """`bodies` is a pose table with a row for every scene body."""
        is_new = self._cache.collect_loaded() or frame.removed_bodies != self._removed
        if is_new or self._is_stale:
            self._removed, self._is_stale = frame.removed_bodies, False
            self._rebuild()
        skin_instances = [character.posed(bodies) for character in self._characters]
        body = own_head = _NO_PRIMITIVES
        curls = [hand.curls for hand in frame.hands]
        if self._avatar_skin and not frame.is_absent:
            skin_instances.append(self._avatar_skin.posed(frame.segments, curls))
        elif not frame.is_absent:
            body, own_head = self.mannequin.posed(frame.segments, curls)
        tables = [body]
        for figure, indices in self._rigs:
            segments = segments_in(bodies[indices])
            if isinstance(figure, AvatarSkin):
                skin_instances.append(figure.posed(segments, curls_of(segments)))
            else:
                tables += figure.posed(segments, curls_of(segments))
        return PosedFigures(np.concatenate(tables), own_head, skin_instances, self._is_replaced)

    def _rebuild(self) -> None:
        self._model_keys, self._characters, self._rigs = set(), [], []
        self._is_replaced = np.zeros(len(self._bodies), np.bool_)
        cached_model = self._model(self._avatar) if self._avatar and self._avatar.model else None
        self._avatar_skin = AvatarSkin(cached_model, is_player=True) if cached_model else None
        removed = set(self._removed)
        present = {at: body for at, body in enumerate(self._bodies) if at not in removed}
        self._add_characters(present)
        self._add_rigs(present)
        self._cache.keep_only(self._model_keys)

    def _add_characters(self, present: dict[int, SceneBody]) -> None:
        for (_, file), parts in characters_among(present).items():
            if cached_model := self._model(file):
                self._characters.append(CharacterSkin(cached_model, parts))
                self._is_replaced[list(parts)] = True

    def _add_rigs(self, present: dict[int, SceneBody]) -> None:
        known, self._mannequins = self._mannequins, {}
        for rig, (person, indices) in rigs_among(present).items():
            key, avatar = (rig, person), person.avatar
            if avatar and avatar.model and (cached_model := self._model(avatar)):
                self._rigs.append((AvatarSkin(cached_model, is_player=False), indices))
            else:
                mannequin = known.get(key) or Mannequin(Skeleton(person), shirt_of(rig))
                self._mannequins[key] = mannequin
                self._rigs.append((mannequin, indices))
            self._is_replaced[indices] = True

    def _model(self, key: ModelKey) -> CachedModel | None:
        self._model_keys.add(key)
        return self._cache.get(key)
