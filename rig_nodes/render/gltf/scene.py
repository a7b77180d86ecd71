"""Everything in a scene as a few parts, and their joints' poses in each frame."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.render.figures.figure_set import characters_among, rigs_among
from rig_nodes.render.figures.model_cache import ModelCache, ModelKey
from rig_nodes.render.figures.other_rig import curls_of, segments_in
from rig_nodes.render.gl import primitives
from rig_nodes.render.gltf.bodies import character_part, mirror_part, moving_part, static_part
from rig_nodes.render.gltf.panels import sign_part
from rig_nodes.render.gltf.part import Part
from rig_nodes.render.gltf.rigs import RigPart
from rig_nodes.render.scene.bodies import ScenePrimitives
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.texts import Sign

_Value = TypeVar("_Value")

_LATER_BODIES_PER_PART = 32
"""Bodies that are spawned get parts of their own, so that the level's need not be made again."""


class WorldPoses(NamedTuple):
    bodies: Floats
    """A pose table with a row for every scene body."""

    players: Mapping[str, BodyState]
    """By id. The first player must be among them."""


class PosedPart(NamedTuple):
    part: Part
    joint_poses: Callable[[WorldPoses], Floats]
    """Returns a pose table, in which a joint whose body was removed has a row of zeros."""


class SceneParts:
    """Follows a scene through its changes. A part that is unchanged stays the same object."""

    def __init__(self, scene: Scene) -> None:
        self.scene_primitives = ScenePrimitives(scene)
        self._first_count = len(scene.bodies)
        self._models = ModelCache(blocking=True)
        self._model_keys: set[ModelKey] = set()
        self._made: dict[str, tuple[object, Any]] = {}
        self._earlier: dict[str, tuple[object, Any]] = {}

    def parts(
        self,
        scene: Scene,
        removed: Collection[int],
        player: Measurements | None,
        signs: Sequence[Sign] = (),
    ) -> list[PosedPart]:
        """Their names are unique. A rig's is `rig ID`. An absent first `player` is None."""
        figures, plain = self.figures(scene, gone := set(removed), player)
        bodies = self._bodies(plain, gone)
        return [*figures, *bodies, *self._mirrors(gone), *self._signs(signs, gone)]

    def figures(
        self, scene: Scene, gone: set[int], player: Measurements | None
    ) -> tuple[list[PosedPart], dict[int, SceneBody]]:
        """The parts of the rigs and the characters, and the other bodies by their indices."""
        if scene.bodies is not self.scene_primitives.bodies:
            self.scene_primitives = ScenePrimitives(scene, self.scene_primitives)
        self._earlier, self._made, self._model_keys = self._made, {}, set()
        present = {at: body for at, body in enumerate(scene.bodies) if at not in gone}
        parts, in_figures = [self._rig(PLAYER_RIG, player, [])] if player else [], set[int]()
        for rig, (person, indices) in rigs_among(present).items():
            parts.append(self._rig(rig, person, indices))
        for (character, file), members in characters_among(present).items():
            self._model_keys.add(file)
            if loaded := self._models.get(file):
                name, model = f"character {character}", loaded.model
                part = self._cached(name, members, partial(character_part, name, model, members))
                parts.append(PosedPart(part, partial(_body_poses, list(members), gone)))
                in_figures.update(members)
        plain = {
            at: body
            for at, body in enumerate(scene.bodies)
            if not (body.member or at in in_figures or (body.kind == "static" and at in gone))
        }
        self._models.keep_only(self._model_keys)
        return parts, plain

    def _rig(self, rig: str, person: Measurements, indices: list[int]) -> PosedPart:
        if person.avatar:
            self._model_keys.add(person.avatar)
        figure = self._cached(f"rig {rig}", person, partial(RigPart, rig, person, self._models))

        def joint_poses(poses: WorldPoses) -> Floats:
            if state := poses.players.get(rig):
                curls = [hand.curls for hand in state.hands]
                return figure.joint_poses(primitives.pose_table(state.segments), curls)
            segments = poses.bodies[indices]
            return figure.joint_poses(segments, curls_of(segments_in(segments)))

        return PosedPart(figure.part, joint_poses)

    def _bodies(self, bodies: Mapping[int, SceneBody], gone: set[int]) -> Iterator[PosedPart]:
        groups: dict[tuple[bool, int], list[int]] = {}
        for at, body in bodies.items():
            batch = max((at - self._first_count) // _LATER_BODIES_PER_PART + 1, 0)
            groups.setdefault((body.kind == "static", batch), []).append(at)
        for (is_static, batch), indices in groups.items():
            if gone.issuperset(indices):
                continue
            name = f"{'static' if is_static else 'moving'} bodies {batch}"
            make = static_part if is_static else moving_part
            key = [(at, appearance(bodies[at])) for at in indices]
            part = self._cached(name, key, partial(make, name, self.scene_primitives, indices))
            yield PosedPart(part, partial(_body_poses, [] if is_static else indices, gone))

    def _mirrors(self, gone: set[int]) -> Iterator[PosedPart]:
        scene = self.scene_primitives
        for row in scene.mirror_rows:
            if (at := int(scene.table[row, primitives.BODY])) not in gone:
                name = f"mirror {scene.bodies[at].id}"
                make = partial(mirror_part, name, scene, row)
                part = self._cached(name, scene.bodies[at].shapes, make)
                yield PosedPart(part, partial(_body_poses, [at], gone))

    def _signs(self, signs: Sequence[Sign], gone: set[int]) -> Iterator[PosedPart]:
        for sign in signs:
            if sign.body < len(self.scene_primitives.bodies) and sign.body not in gone:
                name = f"sign {sign.id}"
                part = self._cached(
                    name, (sign.text, sign.letter_m), partial(sign_part, name, sign)
                )
                yield PosedPart(part, partial(_sign_pose, sign))

    def _cached(self, name: str, key: object, make: Callable[[], _Value]) -> _Value:
        """Keys are compared and not hashed, which is quick for a mesh that is the same object."""
        earlier = self._earlier.get(name)
        value: _Value = earlier[1] if earlier and earlier[0] == key else make()
        self._made[name] = (key, value)
        return value


def appearance(body: SceneBody) -> tuple[object, ...]:
    pose = body.pose if body.kind == "static" else None
    return (pose, body.kind, body.shapes, body.handles, body.colour, body.looks, body.hidden)


def _sign_pose(sign: Sign, poses: WorldPoses) -> Floats:
    table = primitives.pose_table([sign.pose])
    return table if sign.body < 0 else primitives.transformed(table, poses.bodies[[sign.body]])


def _body_poses(indices: list[int], gone: set[int], poses: WorldPoses) -> Floats:
    table = poses.bodies[indices]
    if gone:
        table[np.array([at in gone for at in indices], bool)] = 0.0
    return table
