"""Reads glTF's node tree and its rest pose."""

import math

import numpy as np
import pygltflib

from rig_nodes.models.axes import Numbers, as_vec3, check_positions, rotation_of
from rig_nodes.models.data import Bone, parents_first
from rig_nodes.models.gltf.document import Document
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose


class Nodes:
    def __init__(self, document: Document, axes: Numbers, scales: Numbers) -> None:
        self._document, self._axes = document, axes
        count = document.count("nodes")
        document.budget.spend(count, "bones", document.name("nodes"))
        self.parts = [document.part(pygltflib.Node, "nodes", at, "nodes") for at in range(count)]
        self._parents = self._read_parents()
        self._order = parents_first(self._parents)
        if len(self._order) < count:
            lost = min(set(range(count)) - set(self._order))
            raise document.error(f"nodes[{lost}]", "its parents form a cycle")
        self.model_from_file = model_from_file = np.eye(4)
        model_from_file[:3, :3] = axes * scales
        self.model_from_node = np.empty((count, 4, 4))
        for index in self._order:
            parent = self._parents[index]
            above = model_from_file if parent is None else self.model_from_node[parent]
            self.model_from_node[index] = matrix = above @ self._parent_from_node(index)
            place = f"nodes[{index}]"
            check_positions(matrix[:3, 3], document.name(place))
            if not np.isfinite(np.linalg.norm(matrix)):
                raise document.error(place, "its scale is too large")

    def bones(self) -> tuple[Bone, ...]:
        return tuple(
            Bone(
                part.name or "",
                parent,
                Pose(as_vec3(matrix[:3, 3]), rotation_of(matrix[:3, :3] @ self._axes.T)),
            )
            for part, parent, matrix in zip(
                self.parts, self._parents, self.model_from_node, strict=True
            )
        )

    def shown(self) -> list[int]:
        """The nodes of the default scene, or all of them if the file has no scene."""
        document = self._document
        if not document.count("scenes"):
            return list(range(len(self.parts)))
        index = document.checked(int, document.root.get("scene") or 0, "scene")
        roots = document.part(pygltflib.Scene, "scenes", index, "scene").nodes or []
        shown = {document.check_index("nodes", root, f"scenes[{index}].nodes") for root in roots}
        for node in self._order:
            if self._parents[node] in shown:
                shown.add(node)
        return sorted(shown)

    def _read_parents(self) -> list[int | None]:
        parents: list[int | None] = [None] * len(self.parts)
        for index, part in enumerate(self.parts):
            place = f"nodes[{index}].children"
            for child in part.children or ():
                if parents[self._document.check_index("nodes", child, place)] not in (None, index):
                    cause = f"node {child} is already a child of node {parents[child]}"
                    raise self._document.error(place, cause)
                parents[child] = index
        return parents

    def _parent_from_node(self, index: int) -> Numbers:
        part, place, numbers = self.parts[index], f"nodes[{index}]", self._document.numbers
        matrix = np.eye(4)
        if part.matrix:
            matrix[:3] = numbers(part.matrix, 16, f"{place}.matrix").reshape(4, 4).T[:3]
            return matrix
        x, y, z, w = numbers(part.rotation or quat.IDENTITY, 4, f"{place}.rotation").tolist()
        if not 0.0 < x * x + y * y + z * z + w * w < math.inf:
            raise self._document.error(f"{place}.rotation", "should be a unit quaternion")
        rotation = quat.normalised((x, y, z, w))
        turned = np.array([quat.rotate(rotation, axis) for axis in (vec.X, vec.Y, vec.Z)]).T
        matrix[:3, :3] = turned * numbers(part.scale or (1.0, 1.0, 1.0), 3, f"{place}.scale")
        matrix[:3, 3] = numbers(part.translation or vec.ZERO, 3, f"{place}.translation")
        return matrix
