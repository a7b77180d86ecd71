"""A tracking source by name, so that another process can open it."""

from dataclasses import dataclass

from rig_nodes.runner.config import load_plugin
from rig_nodes.tracking.source import Source


@dataclass(frozen=True)
class SourceSpec:
    plugin: str
    """A name in the entry-point group `rig_nodes.source`."""

    argument: str
    """A path for `csv`, a script's name for `script`."""

    def open(self) -> Source:
        source: Source = load_plugin("source", self.plugin)(self.argument)
        return source
