"""Plays a source through the six nodes, and leaves none of them behind."""

import select
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType

from rig_nodes.errors import RigError
from rig_nodes.files import check_outputs, written_whole
from rig_nodes.graph.domain import claim_domain
from rig_nodes.graph.interfaces import load_interfaces
from rig_nodes.graph.link import NODE_NAMES, Dropped, Notice, Run
from rig_nodes.graph.processes import NodeProcess, stop_all
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.embedded import Tick
from rig_nodes.runner.sources import SourceSpec

_READY_WITHIN_S = 90.0
_REPORT_POLL_S = 0.05
_KILLED_BY_SIGNAL = 128
"""The shell's convention: exit with this plus the signal's number."""


class _WindowClosed(Exception):
    pass


class GraphRun:
    """A running graph. Iterate over it, once, for every tick in order."""

    def __init__(self, run: Run, cleanup: ExitStack) -> None:
        self.domain = run.domain
        self.late_ticks = 0
        """Ticks that physics took with an older command, because their own had not come."""

        self.dropped_ticks = 0
        """Steps of the wall clock that physics gave up. The input waits, so none of it is lost."""

        self._nodes: list[NodeProcess] = []
        self._unready = set(NODE_NAMES)
        self._is_drawn = False
        self._ready_by_s: float | None = time.monotonic() + _READY_WITHIN_S

        cleanup.callback(stop_all, self._nodes)
        for name in NODE_NAMES:
            self._nodes.append(NodeProcess(name, run))
        for node in self._nodes:
            node.tell(run)
        self.process_ids = {node.name: node.pid for node in self._nodes}

        # These import rig_msgs, which may only just have been built.
        from rig_nodes.graph.endpoint import open_endpoint
        from rig_nodes.graph.tick_reader import TickReader

        ros = cleanup.enter_context(open_endpoint("supervisor", run.domain, self._hear_nodes))
        self._reader = TickReader(ros, holds_tracker_back=not run.realtime)
        ros.wait_until_matched()
        while self._unready:
            self._hear_nodes(_REPORT_POLL_S)
        self._ready_by_s = None

    def __iter__(self) -> Iterator[Tick]:
        for node in self._nodes:
            node.tell(Notice.START)
        try:
            for tick in self._reader:
                self.late_ticks += tick.state.command_tick < tick.state.tick
                yield tick
            self._hear_nodes()
            while not self._is_drawn:
                self._hear_nodes(_REPORT_POLL_S)
        except _WindowClosed:
            return

    def _hear_nodes(self, timeout_s: float = 0.0) -> None:
        while speaking := select.select(self._nodes, [], [], timeout_s)[0]:
            timeout_s = 0.0
            for node in speaking:
                match node.hear():
                    case Notice.READY:
                        self._unready.remove(node.name)
                    case Notice.DRAWN:
                        self._is_drawn = True
                    case Notice.WINDOW_CLOSED:
                        raise _WindowClosed
                    case Dropped(ticks):
                        self.dropped_ticks += ticks
        if self._ready_by_s is not None and time.monotonic() > self._ready_by_s:
            unready = ", ".join(sorted(self._unready)) or "supervisor"
            raise RigError(
                f"not ready after {_READY_WITHIN_S:g} s, in ROS domain {self.domain.id}: {unready}"
            )


@contextmanager
def play_graph(
    source: SourceSpec, config: RigConfig, *, realtime: bool, video: Path | None, window: bool
) -> Iterator[GraphRun]:
    """Start the nodes and wait until they are ready. The first tick is taken on iterating.

    A run that is left before its end writes no video, unless its window was closed.
    """
    config.check_settings()
    load_interfaces()
    with ExitStack() as cleanup:
        cleanup.enter_context(_unwinding_on(signal.SIGTERM))
        cleanup.enter_context(_unwinding_on(signal.SIGHUP))
        domain = cleanup.enter_context(claim_domain())
        filmed = cleanup.enter_context(_filmed_elsewhere(video)) if video else None
        yield GraphRun(Run(source, config, realtime, filmed, window, domain), cleanup)


@contextmanager
def _filmed_elsewhere(video: Path) -> Iterator[Path]:
    """A renderer that is killed cannot remove its half-written file, so we lend it a folder."""
    check_outputs({"the video": video}, {})
    with tempfile.TemporaryDirectory(prefix="rig-video-") as folder:
        filmed = Path(folder, video.name)
        yield filmed
        if filmed.exists():
            with written_whole(video) as partial:
                shutil.move(filmed, partial)


@contextmanager
def _unwinding_on(number: signal.Signals) -> Iterator[None]:
    """Have a signal that would kill the process outright exit through every `finally` instead."""

    def unwind(number: int, _: FrameType | None) -> None:
        raise SystemExit(_KILLED_BY_SIGNAL + number)

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(number) != signal.SIG_DFL:
        yield
        return
    signal.signal(number, unwind)
    try:
        yield
    finally:
        signal.signal(number, signal.SIG_DFL)
