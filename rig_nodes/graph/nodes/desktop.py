"""Keyboard and mouse -> tracking, and body_state -> the window that they come from."""

from typing import Any

from rig_nodes.graph.feed import Feed
from rig_nodes.graph.link import Notice
from rig_nodes.graph.outlet import Outlet
from rig_nodes.graph.shell import Shell
from rig_nodes.signals.tracking import Tracking
from rig_nodes.tracking.desktop import DesktopPlayer

_WINDOW_POLL_S = 0.005


class _Keyboard:
    def __init__(self, player: DesktopPlayer, view: Any) -> None:
        self._player, self._view = player, view

    def sample(self, tick: int) -> Tracking:
        return self._player.step(tick, self._view.desktop_input)


def serve(tracker: Shell, renderer: Shell) -> None:
    outlet, feed = Outlet(tracker, is_person=False), Feed(renderer)
    view = renderer.build_stage("renderer").open_desktop()
    renderer.cleanup.callback(view.close)
    keyboard = _Keyboard(DesktopPlayer(tracker.run.config.measurements), view)
    tracker.join_graph()
    tracker.in_background(lambda: outlet.follow(keyboard))
    while view.refresh():
        feed.show(view)
        renderer.ros.nap(_WINDOW_POLL_S)
    renderer.report(Notice.WINDOW_CLOSED)
