"""Stands in for a slow machine with a live player: extra work in each stage, and a timed source."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rig_nodes.plugins.config import RigConfig
from rig_nodes.plugins.sources import SourceSpec
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.tracking import Tracking
from rig_nodes.tools.bench.interleaved_timing import (
    BARE_STEP,
    WHOLE,
    WrappedStage,
    instrumented_rig,
    time_interleaved,
)

_JITTER_TICKS = 3


def _with_extra_work(step: Callable[..., Any], extra_s: float) -> Callable[..., Any]:
    def slowed(*arguments: Any) -> Any:
        until_s = time.thread_time() + extra_s
        while time.thread_time() < until_s:
            pass
        return step(*arguments)

    return slowed


@dataclass(frozen=True, kw_only=True)
class _SlowedConfig(RigConfig):
    extra_s: Mapping[str, float] = field(default_factory=dict)

    def build_stage(self, role: str) -> Any:
        stage = super().build_stage(role)
        if role not in self.extra_s:
            return stage
        return WrappedStage(stage, _with_extra_work(stage.step, self.extra_s[role]))


def slowed_to(tick_s: float, config: RigConfig, ticks: list[Tracking]) -> RigConfig:
    """Adds CPU time to each stage, in proportion, until an embedded tick takes that long."""
    parts = time_interleaved({"rig": instrumented_rig(config)}, ticks, rounds=1)["rig"]
    stages_s = {role: each for role, each in parts.items() if role not in (WHOLE, BARE_STEP)}
    factor = max(tick_s - parts[WHOLE], 0.0) / sum(stages_s.values())
    extra_s = {role: factor * each for role, each in stages_s.items()}
    return _SlowedConfig(config.measurements, config.scene, config.settings, extra_s=extra_s)


class _LivePlayer:
    """Like a person, it moves on by the wall clock while physics drops steps."""

    def __init__(self, ticks: list[Tracking]) -> None:
        self._ticks, self._start_s, self._skipped = ticks, 0.0, 0

    def sample(self, tick: int) -> Tracking:
        if tick and not self._start_s:
            self._start_s = time.monotonic() - tick * TICK_S
        if tick:
            behind = int((time.monotonic() - self._start_s) / TICK_S) - tick
            self._skipped = max(self._skipped, behind - _JITTER_TICKS)
        played = self._ticks[min(tick + self._skipped, len(self._ticks) - 1)]
        return Tracking(tick, tick * TICK_S, played.head, played.hands, played.controls)


@dataclass(frozen=True)
class LiveRecording(SourceSpec):
    """A recording that the tracker samples on each tick, as it does a headset."""

    def open(self) -> Any:
        return _LivePlayer(list(super().open()))
