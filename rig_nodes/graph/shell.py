"""What every node has round its stage."""

import gc
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from rig_nodes.graph.endpoint import Endpoint
from rig_nodes.graph.link import Notice, Run
from rig_nodes.graph.parameters import declare_settings


class Shell:
    def __init__(self, run: Run, ros: Endpoint, link: Connection, cleanup: ExitStack) -> None:
        self.run = run
        self.ros = ros
        self.report = link.send
        self.cleanup = cleanup
        self._link = link

    def build_stage(self, role: str) -> Any:
        """The role's stage, with its settings declared as the node's parameters."""
        config = self.run.config
        values = declare_settings(self.ros.node, config.stage_settings(role))
        return replace(config, settings={**config.settings, **values}).build_stage(role)

    def join_graph(self) -> None:
        """Call once every topic and service is made. Returns when the whole graph is ready."""
        self.cleanup.enter_context(self.ros.serving())
        self.ros.wait_until_matched()
        # A full collection that walked all the imported modules would cost several ticks.
        gc.freeze()
        self.report(Notice.READY)
        self._link.recv()
