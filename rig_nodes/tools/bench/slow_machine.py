"""Measures the live graph's delay when its stages are slowed, and when they are overloaded."""

import logging
import math
import time
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.errors import RigError
from rig_nodes.plugins.config import RigConfig
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.bench.interleaved_timing import WHOLE, plain_rig, time_interleaved
from rig_nodes.tools.bench.live import LAYOUTS, MARGIN_S, live_graph, require_ros
from rig_nodes.tools.bench.measurement import Measurement, measured
from rig_nodes.tools.bench.slowed import LiveRecording, slowed_to
from rig_nodes.tools.bench.subprocesses import in_subprocess
from rig_nodes.tools.bench.workload import Workload

_SLOWED_TICK_S, _OVERLOADED_TICK_S = 3.5e-3, 2 * TICK_S
_MAX_SLOWED_TICKS = {False: 3, True: 2}
"""By whether the nodes are composed."""

_MAX_OVERLOADED_TICKS = 4
_MAX_SPEED_RATIO = 1.5
_CALIBRATION_S = 2.0
_SETTLING_TICKS = TICK_RATE_HZ // 2
_MAX_WARNINGS = 1000


class _Run(NamedTuple):
    delays_ticks: list[float]
    ticks: int
    late_ticks: int
    dropped_ticks: int
    speed_ratio: float
    """The highest speed of a simulated hand, over that of a hand's target."""

    ungrounded_ticks: int
    overload_warnings: int


def _longest_move_m(hands: Sequence[Sequence[Vec3]]) -> float:
    return max(max(map(math.dist, before, after)) for before, after in pairwise(hands))


def _play(
    path: Path, config: RigConfig, seconds: float, is_composed: bool
) -> Generator[_Run, None, None]:
    skeleton, warnings = Skeleton(config.measurements), BufferingHandler(_MAX_WARNINGS)
    logging.getLogger("rig_nodes").addHandler(warnings)
    hands, targets, ungrounded = [], [], 0
    with live_graph(LiveRecording("csv", str(path)), config, is_composed=is_composed) as graph:
        from rig_nodes.tools.bench.sample_delays import SampleDelays  # It imports rig_msgs.

        delays, end_s = SampleDelays(graph.ros), math.inf
        for _, target, state, *_ in graph:
            if state.tick % _SETTLING_TICKS == 0:
                delays.collect()
            if state.tick >= _SETTLING_TICKS:
                end_s = min(end_s, time.monotonic() + seconds)
                hands.append([skeleton.grip(state.segments, side).position for side in (0, 1)])
                targets.append([state.room.apply(hand.position) for hand in target.hands])
                ungrounded += not state.grounded
            if time.monotonic() > end_s and len(hands) > _SETTLING_TICKS:
                break
        if graph.restarts:
            raise RigError("a node died during the live run")
        delays_ticks = [each / TICK_S for each in delays.since_s(_SETTLING_TICKS)]
    yield _Run(
        delays_ticks,
        state.tick,
        graph.late_ticks,
        graph.dropped_ticks,
        _longest_move_m(hands) / _longest_move_m(targets),
        ungrounded,
        sum("cannot keep up" in record.getMessage() for record in warnings.buffer),
    )


def _slow_down(work: Workload, tick_s: float) -> tuple[RigConfig, Measurement]:
    require_ros()
    config = slowed_to(tick_s, work.config, work.ticks(_CALIBRATION_S))
    times = time_interleaved({"rig": plain_rig(config)}, work.ticks(_CALIBRATION_S), rounds=1)
    return config, measured("an embedded tick, with the extra work", times["rig"][WHOLE], "ms")


def _run(work: Workload, config: RigConfig, seconds: float, is_composed: bool) -> _Run:
    path = work.file(seconds + 2 * MARGIN_S)
    with in_subprocess(_play, path, config, seconds, is_composed) as run:
        return run.advance()


def _delays(layout: str, run: _Run, max_ticks: float) -> Iterator[Measurement]:
    median, p99 = np.percentile(run.delays_ticks, (50, 99))
    yield measured(f"{layout}: from a sample to its state, median", median, "ticks")
    yield measured(f"{layout}: from a sample to its state, p99", p99, "ticks", most=max_ticks)


def slowed(work: Workload) -> Iterator[Measurement]:
    config, tick = _slow_down(work, _SLOWED_TICK_S)
    yield tick
    for layout, is_composed in LAYOUTS.items():
        run = _run(work, config, work.durations.slowed_s, is_composed)
        yield from _delays(layout, run, _MAX_SLOWED_TICKS[is_composed])
        yield measured(f"{layout}: late ticks", run.late_ticks / run.ticks, "%")
        yield measured(f"{layout}: dropped steps", run.dropped_ticks, "", most=0)


def overloaded(work: Workload) -> Iterator[Measurement]:
    config, tick = _slow_down(work, _OVERLOADED_TICK_S)
    yield tick
    for layout, is_composed in LAYOUTS.items():
        run = _run(work, config, work.durations.overloaded_s, is_composed)
        yield from _delays(layout, run, _MAX_OVERLOADED_TICKS)
        speed = run.ticks / (run.ticks + run.dropped_ticks)
        yield measured(f"{layout}: speed, of real time", speed, "%")
        what = f"{layout}: the fastest hand over the fastest target"
        yield measured(what, run.speed_ratio, "x", most=_MAX_SPEED_RATIO)
        yield measured(f"{layout}: ticks off the ground", run.ungrounded_ticks, "", most=0)
        yield measured(f"{layout}: warnings that say so", run.overload_warnings, "", least=1)
