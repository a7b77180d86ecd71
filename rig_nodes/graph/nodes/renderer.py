"""body_state and body_target -> a window, a video, both or neither."""

import math
from collections.abc import Callable
from itertools import islice
from typing import Any

from rig_nodes.graph import topics
from rig_nodes.graph.backlog import Backlog
from rig_nodes.graph.endpoint import Inbox
from rig_nodes.graph.join import Join
from rig_nodes.graph.link import Notice
from rig_nodes.graph.shell import Shell

_WINDOW_POLL_S = 0.015
_MOST_TICKS_AT_ONCE = 256
"""So that a renderer short of time still gets round to drawing, and to its window."""


def serve(shell: Shell) -> None:
    run, ros = shell.run, shell.ros
    stage = shell.build_stage("renderer")
    states = ros.listen(topics.BODY_STATE, None if run.video else topics.NEWEST_FEW)
    ticks = Join({states: 0, ros.listen(topics.BODY_TARGET): 0})
    tick_count = ros.listen(topics.TICK_COUNT)
    send_drawn = ros.sender(topics.TICKS_DRAWN)
    view = stage.open(run.video, run.window)
    try:
        shell.join_graph()
        ending = _draw(shell, view, ticks, tick_count, send_drawn)
    except BaseException:
        view.abort()
        raise
    view.close()
    shell.report(ending)


def _draw(
    shell: Shell, view: Any, ticks: Join, tick_count: Inbox[int], send_drawn: Callable[[int], None]
) -> Notice:
    backlog: Backlog[list[Any]] = Backlog()
    shell.cleanup.callback(backlog.close)
    drawn, total = 0, math.inf
    while drawn < total:
        arrived = list(islice(iter(ticks.take, None), _MOST_TICKS_AT_ONCE))
        if shell.run.video:
            for signals in arrived:
                backlog.append(signals)
            arrived = [backlog.pop_oldest()] if backlog else []
        for state, target in arrived:
            view.push(state, target)
            drawn = state.tick + 1
        if arrived and not shell.run.realtime:
            send_drawn(drawn)
        if not view.refresh():
            return Notice.WINDOW_CLOSED
        if (count := tick_count.take()) is not None:
            total = count
        shell.ros.nap(0.0 if backlog else _WINDOW_POLL_S)
    return Notice.DRAWN
