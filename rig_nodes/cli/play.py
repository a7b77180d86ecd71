"""Sees a run through for the command line: progress, the trace and the closing summary."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from rig_nodes.cli.options import Request
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.playback import Playback, play_embedded
from rig_nodes.runner.sources import SourceSpec
from rig_nodes.runner.summary import HandErrors
from rig_nodes.runner.trace import open_trace
from rig_nodes.signals.clock import TICK_S
from rig_nodes.tracking.source import Source

_MM_PER_M = 1000
_PROGRESS_REDRAWS_HZ = 4


def play(spec: SourceSpec, source: Source, config: RigConfig, request: Request) -> None:
    """`source` is `spec`, opened."""
    errors = HandErrors(config.measurements)
    ticks = 0
    with ExitStack() as stack:
        # Entered first and so left last: if the run fails even as it closes, there is no trace.
        add_row = stack.enter_context(open_trace(request.trace, config)) if request.trace else None
        playback = stack.enter_context(_start(spec, source, config, request))
        advance = stack.enter_context(_progress(source.tick_count))
        first_s = last_s = time.perf_counter()
        for tick in playback:
            errors.add(tick)
            if add_row:
                add_row(tick.state)
            advance()
            last_s = time.perf_counter()
            # The graph is not under way until its first tick; a run in one process reads ahead.
            first_s = last_s if request.graph and not ticks else first_s
            ticks += 1

    played_s = max(ticks - 1, 0) * TICK_S
    closed_early = request.window and ticks < (source.tick_count or 0)
    body = config.measurements
    lines = [
        ("body", f"{body.height_m:.2f} m, {body.mass_kg:.0f} kg"),
        ("ticks", f"{ticks} ({played_s:.2f} s)" + (", until the window closed" * closed_early)),
        ("speed", f"{played_s / (last_s - first_s):.2f}x real time" if played_s else "not timed"),
        ("hand error", _describe(errors)),
    ]
    if request.realtime:
        lines.append(("pace", f"{playback.late_ticks} late, {playback.dropped_ticks} dropped"))
    written = [str(path) for path in (request.trace, request.video) if path and path.exists()]
    lines.extend(("wrote", name) for name in written or ["no files"])
    print("\n".join(f"{label:<12}{text}" for label, text in lines))


def _start(
    spec: SourceSpec, source: Source, config: RigConfig, request: Request
) -> AbstractContextManager[Playback]:
    realtime, video, window = request.realtime, request.video, request.window
    if not request.graph:
        return play_embedded(source, config, realtime=realtime, video=video, window=window)
    from rig_nodes.graph.supervisor import play_graph

    return play_graph(spec, config, realtime=realtime, video=video, window=window)


@contextmanager
def _progress(tick_count: int | None) -> Iterator[Callable[[], None]]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, refresh_per_second=_PROGRESS_REDRAWS_HZ) as bar:
        task = bar.add_task("playing", total=tick_count)
        yield lambda: bar.advance(task)


def _describe(errors: HandErrors) -> str:
    median_m, p95_m = errors.quantile_m(0.5), errors.quantile_m(0.95)
    if median_m is None or p95_m is None:
        return "not measured: no hand was tracked after the first second"
    return f"median {median_m * _MM_PER_M:.1f} mm, p95 {p95_m * _MM_PER_M:.1f} mm"
