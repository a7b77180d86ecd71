"""The renderer beside an embedded run: in step with it, or in a process that cannot slow it."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from rig_nodes.errors import RigError
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.embedded import Tick
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S

Show = Callable[[Tick], bool]
"""Hands over a tick. False once the user has closed the window."""

_BACKLOG_TICKS = 10 * TICK_RATE_HZ
"""A renderer that falls further behind than this has ticks skipped."""

_NICENESS = 10
_STOP_TIMEOUT_S = 10.0
_READY, _WINDOW_CLOSED, _FINISHED = "ready", "window closed", "finished"


@contextmanager
def view_in_step(config: RigConfig, video: Path | None, window: bool) -> Iterator[Show]:
    with _opened(config, video, window) as view:

        def show(tick: Tick) -> bool:
            view.push(tick.state, tick.target)
            return bool(view.refresh())

        yield show


@contextmanager
def view_apart(config: RigConfig, video: Path | None, window: bool) -> Iterator[Show]:
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=_draw, args=(far, config, video, window), daemon=True)
    process.start()
    far.close()
    backlog: queue.Queue[Tick | None] = queue.Queue(_BACKLOG_TICKS)
    skipped: list[Tick] = []

    def show(tick: Tick) -> bool:
        skipped.clear()
        try:
            backlog.put_nowait(tick)
        except queue.Full:
            skipped.append(tick)
        return not (near.poll() and _answer(near) == _WINDOW_CLOSED)

    try:
        _answer(near)
        threading.Thread(target=_send, args=(backlog, near), daemon=True).start()
        yield show
        # The last tick must arrive, because it sets the video's length.
        for last in (*skipped, None):
            backlog.put(last)
        while _answer(near) != _FINISHED:
            pass
    except BaseException:
        process.terminate()
        with suppress(queue.Full):
            backlog.put(None, timeout=_STOP_TIMEOUT_S)
        raise
    finally:
        process.join(_STOP_TIMEOUT_S)
        process.kill()
        process.join()


@contextmanager
def _opened(config: RigConfig, video: Path | None, window: bool) -> Iterator[Any]:
    view = config.build_stage("renderer").open(video, window)
    try:
        yield view
    except BaseException:
        view.abort()
        raise
    view.close()


def _answer(connection: Connection) -> str:
    try:
        answer: str | RigError = connection.recv()
    except (EOFError, OSError):
        raise RigError("the renderer's process died") from None
    if isinstance(answer, RigError):
        raise answer
    return answer


def _send(backlog: "queue.Queue[Tick | None]", connection: Connection) -> None:
    """Keeps emptying the backlog after the renderer has gone, so that nothing waits on it."""
    while True:
        tick = backlog.get()
        with suppress(OSError):
            connection.send(tick)
        if tick is None:
            return


def _draw(connection: Connection, config: RigConfig, video: Path | None, window: bool) -> None:
    """The renderer's process. It ends on None, on SIGTERM, or with the process that feeds it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, _stop_once)
    os.nice(_NICENESS)
    outcome: str | RigError = _FINISHED
    try:
        with _opened(config, video, window) as view:
            connection.send(_READY)
            _draw_until_told(connection, view)
    except RigError as error:
        outcome = error
    except Exception as error:
        outcome = RigError(f"the renderer failed: {type(error).__name__}: {error}")
    with suppress(OSError):
        connection.send(outcome)


def _stop_once(*_: object) -> None:
    # A second signal must not cut short the removal of an unfinished video.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    raise SystemExit(1)


def _draw_until_told(connection: Connection, view: Any) -> None:
    window_open = True
    while True:
        connection.poll(TICK_S)
        # Bounded, so that the window is still served when the ticks never let up.
        for _ in range(TICK_RATE_HZ):
            if not connection.poll():
                break
            tick = connection.recv()
            if tick is None:
                return
            view.push(tick.state, tick.target)
        if window_open and not view.refresh():
            window_open = False
            connection.send(_WINDOW_CLOSED)
