"""Desktop mode in one rig's process, with its window in another so that drawing never slows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.embedded import Rig
from rig_nodes.runner.pacing import Pacer
from rig_nodes.runner.playback import EmbeddedPlayback, Playback
from rig_nodes.runner.viewer import view_apart
from rig_nodes.tracking.desktop import DesktopPlayer


@contextmanager
def play_desktop(config: RigConfig) -> Iterator[Playback]:
    """Until the window is closed."""
    player, pacer = DesktopPlayer(config.measurements), Pacer()
    with Rig(config) as rig, view_apart(config, None, True, rig, desktop=True) as show:
        tracking = (player.step(tick, show.desktop_input) for tick in count())
        yield EmbeddedPlayback(rig.play(pacer.pace(tracking)), pacer, show)
