"""A run as an animated glTF: an armature for each figure, and an object for each other body."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.models.data import RigidMesh
from rig_nodes.render.gl.primitives import CENTRE, ROTATION, pose_table, transformed
from rig_nodes.render.gltf.bodies import body_meshes
from rig_nodes.render.gltf.part import Part
from rig_nodes.render.gltf.scene import PosedPart, SceneParts, WorldPoses, appearance
from rig_nodes.render.gltf.writer import GLTF_FROM_WORLD, GltfWriter
from rig_nodes.runner.motion.hierarchy import PARENTS, in_parents
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial.pose import Pose

_DECIMALS = 6
"""Keys are rounded, so that what only trembles in its last bits counts as still."""

_SAME_KEY = 3 * 10.0**-_DECIMALS


class _Track:
    """The poses of a figure's joints, or of one body, and the frames in which it exists."""

    def __init__(self) -> None:
        self.frames = array("q")
        self._poses = array("f")
        self._last = b""
        self._is_still = False
        self.shown: list[list[int]] = []
        """The first and last frame of each spell."""

    def add(self, frame: int, table: Floats) -> None:
        """Of a run of equal poses, only the first and the last are kept."""
        if not self.shown or self.shown[-1][1] != frame - 1:
            self.shown.append([frame, frame])
        self.shown[-1][1] = frame
        content = table.astype(np.float32).tobytes()
        if content == self._last and self._is_still:
            self.frames[-1] = frame
            return
        self._is_still, self._last = content == self._last, content
        self.frames.append(frame)
        self._poses.frombytes(content)

    def poses(self) -> Floats:
        """A pose table for each of `frames`."""
        return np.array(self._poses, np.float64).reshape(len(self.frames), -1, ROTATION.stop)


class _Object(_Track):
    def __init__(self, body: SceneBody, meshes: list[RigidMesh]) -> None:
        super().__init__()
        self.name, self.appearance, self.meshes = body.id, appearance(body), meshes


class GlbMotion:
    def __init__(self, scene: Scene) -> None:
        self._parts = SceneParts(scene)
        self._contents: tuple[object, ...] = (None,)
        self._first_poses = pose_table([])
        self._frame_count = 0
        self._figures: dict[Part, _Track] = {}
        self._objects: dict[str, list[_Object]] = {}
        """By body id. An id has several if it has been given to bodies that look different."""

        self._present_figures: list[PosedPart] = []
        self._present_objects: dict[int, _Object] = {}

    def add(self, state: BodyState, scene: Scene, body: Measurements) -> None:
        player = None if state.is_absent else body
        if scene is not self._contents[0] or (state.removed_bodies, player) != self._contents[1:]:
            self._contents = (scene, state.removed_bodies, player)
            self._follow(scene, set(state.removed_bodies), player)
        bodies = self._first_poses.copy()
        moving = {at: pose for at, pose in state.bodies if at < len(bodies)}
        bodies[list(moving)] = pose_table(list(moving.values()))
        frame, poses = self._frame_count, WorldPoses(bodies, {PLAYER_RIG: state})
        for part, joint_poses in self._present_figures:
            self._figures[part].add(frame, joint_poses(poses))
        for at, track in self._present_objects.items():
            track.add(frame, bodies[at])
        self._frame_count += 1

    def _follow(self, scene: Scene, gone: set[int], player: Measurements | None) -> None:
        self._first_poses = pose_table([body.pose for body in scene.bodies])
        self._present_figures, plain = self._parts.figures(scene, gone, player)
        for part, _ in self._present_figures:
            self._figures.setdefault(part, _Track())
        self._present_objects = {
            at: self._object(at, body) for at, body in plain.items() if at not in gone
        }

    def _object(self, index: int, body: SceneBody) -> _Object:
        known = self._objects.setdefault(body.id, [])
        for track in known:
            if track.appearance == appearance(body):
                return track
        known.append(_Object(body, body_meshes(self._parts.scene_primitives, index)))
        return known[-1]

    def write(self, path: Path) -> None:
        writer = GltfWriter()
        animation = _Animation(writer, self._frame_count)
        for part, track in self._figures.items():
            poses, root = track.poses(), len(writer.document.get("nodes", ()))
            if part.name.startswith("rig "):
                part, poses = _with_joint_tree(part), in_parents(poses)
            for joint, node in enumerate(writer.add(part)):
                animation.move(node, track.frames, poses[:, joint])
            animation.show(root, track.shown)
        for each in (each for same_id in self._objects.values() for each in same_id):
            node, in_world = writer.add_object(each.name, each.meshes), each.poses()[:, 0]
            axes = pose_table([Pose(rotation=GLTF_FROM_WORLD)]).repeat(len(in_world), axis=0)
            poses = transformed(in_world, axes)
            placed = writer.document["nodes"][node]
            placed.update((name, keys[0].tolist()) for name, keys in _pose_keys(poses))
            animation.move(node, each.frames, poses)
            animation.show(node, each.shown)
        animation.finish()
        path.write_bytes(writer.glb())


def _with_joint_tree(rig: Part) -> Part:
    """An animator expects each segment's bone to be the child of its parent's."""
    segments = (joint._replace(parent=at) for joint, at in zip(rig.joints, PARENTS, strict=False))
    return replace(rig, joints=(*segments, *rig.joints[len(PARENTS) :]))


def _pose_keys(poses: Floats) -> Iterator[tuple[str, Floats]]:
    yield "translation", poses[:, CENTRE].round(_DECIMALS)
    rotations = poses[:, ROTATION] / np.linalg.norm(poses[:, ROTATION], axis=1, keepdims=True)
    # Blender interpolates each component, so neighbours must be on the same side of the sphere.
    flips = np.cumsum((rotations[1:] * rotations[:-1]).sum(axis=1) < 0.0) % 2 == 1
    rotations[1:][flips] *= -1.0
    yield "rotation", rotations.round(_DECIMALS)


class _Animation:
    def __init__(self, writer: GltfWriter, frame_count: int) -> None:
        self._writer, self._frame_count = writer, frame_count
        self._samplers: list[dict[str, Any]] = []
        self._channels: list[dict[str, Any]] = []
        self._times: dict[bytes, int] = {}

    def move(self, node: int, frames: Sequence[int], poses: Floats) -> None:
        """Leaves out a channel that never leaves the node's own value."""
        for name, keys in _pose_keys(poses):
            if np.abs(keys - self._writer.document["nodes"][node][name]).max() > _SAME_KEY:
                changes = (keys[1:] != keys[:-1]).any(axis=1)
                kept = np.r_[True, changes] | np.r_[changes, True]
                self._add(node, name, np.array(frames)[kept], keys[kept], "LINEAR")

    def show(self, node: int, spells: list[list[int]]) -> None:
        """Core glTF has no visibility, so outside its spells a node has no size."""
        sizes = {0: 0.0}
        for first, last in spells:
            sizes |= {first: 1.0, last + 1: 0.0}
        sizes.pop(self._frame_count, None)
        if sizes != {0: 1.0}:
            keys = np.outer(list(sizes.values()), np.ones(3))
            self._add(node, "scale", np.array(list(sizes)), keys, "STEP")

    def finish(self) -> None:
        if self._channels:
            animation = {"name": "motion", "samplers": self._samplers, "channels": self._channels}
            self._writer.append("animations", animation)

    def _add(self, node: int, name: str, frames: NDArray[Any], keys: Floats, kind: str) -> None:
        if (key := frames.tobytes()) not in self._times:
            self._times[key] = self._writer.accessor(frames[:, None] * TICK_S)
        target = {"node": node, "path": name}
        self._channels.append({"sampler": len(self._samplers), "target": target})
        output = self._writer.accessor(keys)
        self._samplers.append({"input": self._times[key], "output": output, "interpolation": kind})
