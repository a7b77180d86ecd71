"""The scenes that come with the package."""

from importlib.resources import as_file, files

from rig_nodes.errors import unknown_name
from rig_nodes.scene.document import load_scene
from rig_nodes.scene.model import Scene

_SUFFIX = ".rig"


def shipped_scene(name: str) -> Scene:
    folder = files("rig_nodes") / "config" / "scenes"
    documents = {
        entry.name.removesuffix(_SUFFIX): entry
        for entry in (folder.iterdir() if folder.is_dir() else ())
        if entry.name.endswith(_SUFFIX)
    }
    if name not in documents:
        raise unknown_name("scene", name, documents)
    with as_file(documents[name]) as path:
        return load_scene(path)
