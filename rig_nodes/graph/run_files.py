"""The files that a node's parameters name."""

import os
from pathlib import Path

from rig_nodes.scene.document import load_scene
from rig_nodes.scene.model import Scene
from rig_nodes.scene.shipped import shipped_scene


def read_scene(scene: Path) -> Scene:
    is_bare_name = str(scene) == scene.stem and not os.path.isfile(scene)
    return shipped_scene(scene.name) if is_bare_name else load_scene(scene)
