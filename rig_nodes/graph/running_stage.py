"""A stage that follows the graph: its live parameters, the player's size and the clock's epoch."""

from dataclasses import replace
from typing import Any

from rig_nodes.graph import topics
from rig_nodes.graph.parameters import LiveSettings, declare_settings
from rig_nodes.graph.shell import Shell
from rig_nodes.graph.sim_clock import SimClock


class RunningStage:
    def __init__(self, shell: Shell, role: str, *, counts_ticks: bool = False) -> None:
        self._role = role
        self._config = declare_settings(shell.ros.node, shell.run.config, role)
        self._settings = LiveSettings(shell.ros, self._config, role)
        self._bodies = shell.ros.listen(topics.MEASUREMENTS)
        self.clock = SimClock(shell.ros, counts_ticks=counts_ticks)
        self.stage: Any = self._config.build_stage(role)

    def refresh(self) -> bool:
        """Call between steps. True if the clock has started again."""
        is_new_epoch = self.clock.poll()
        before = self._config
        if changes := self._settings.take():
            self._config = replace(before, settings={**before.settings, **changes})
            self.stage.retune(self._config.stage_settings(self._role))
        if body := self._bodies.newest():
            self._config = replace(self._config, measurements=body.measurements)
        if is_new_epoch or self._config.measurements != before.measurements:
            self.rebuild()
        return is_new_epoch

    def rebuild(self) -> None:
        self.stage = self._config.build_stage(self._role)
