"""The parts that every page draws, and the table of their joints' poses."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.render.frame_state import frame_state_of
from rig_nodes.render.gltf.part import Part
from rig_nodes.render.gltf.scene import PosedPart, SceneParts, WorldPoses
from rig_nodes.render.gltf.writer import glb_of
from rig_nodes.render.scene.bodies import ScenePrimitives
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.texts import Sign
from rig_nodes.web.assets import Asset, Assets
from rig_nodes.web.lobby import MAX_PLAYERS, Snapshot
from rig_nodes.web.protocol import packed_poses

GLB = "model/gltf-binary"

skeleton_of = lru_cache(2 * MAX_PLAYERS)(Skeleton)


class Contents(NamedTuple):
    """What a layout is made from."""

    scene: Scene
    removed: tuple[int, ...]
    first_player: Measurements | None
    signs: tuple[Sign, ...] = ()

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Contents":
        first = snapshot.players[PLAYER_RIG]
        person = None if first.state.is_absent else first.measurements
        return cls(snapshot.scene, first.state.removed_bodies, person, snapshot.texts.signs)


class PosedWorld(NamedTuple):
    snapshot: Snapshot
    bodies: Floats
    joints: NDArray[np.void]
    """Of every part in turn, packed."""


class Layout:
    def __init__(self, parts: list[tuple[PosedPart, Asset]], scene: ScenePrimitives) -> None:
        self.parts, self.scene = parts, scene
        self._posed: PosedWorld | None = None

    def posed(self, snapshot: Snapshot) -> PosedWorld:
        """The work is shared by all the pages that are sent this tick."""
        if self._posed is None or self._posed.snapshot is not snapshot:
            states = {name: player.state for name, player in snapshot.players.items()}
            first = snapshot.players[PLAYER_RIG]
            frame = frame_state_of(skeleton_of(first.measurements), first.state, None)
            poses = WorldPoses(self.scene.poses(frame), states)
            joints = np.concatenate([part.joint_poses(poses) for part, _ in self.parts])
            self._posed = PosedWorld(snapshot, poses.bodies, packed_poses(joints))
        return self._posed


class LayoutBuilder:
    """Slow for a large level, so the server calls it on another thread."""

    def __init__(self, scene: Scene, assets: Assets) -> None:
        self._scene_parts, self._assets = SceneParts(scene), assets
        self._written: dict[Part, Asset] = {}

    def build(self, contents: Contents) -> Layout:
        parts = self._scene_parts.parts(*contents)
        self._written = {
            part: self._written.get(part) or self._assets.add(glb_of(part), GLB)
            for part, _ in parts
        }
        with_assets = [(posed, self._written[posed.part]) for posed in parts]
        return Layout(with_assets, self._scene_parts.scene_primitives)
