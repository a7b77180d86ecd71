"""A world with no player of its own, for `rig host` and its launch file alike.

The first player's loop still runs, with no body, because its topics carry the clock and the scene.
"""

from rig_nodes.plugins.sources import SourceSpec

HOST_SETTINGS: dict[str, object] = {"first_player": False}
HOST_SOURCE = SourceSpec("script", "stand", loop=True)
NOT_HOSTED = ("renderer", "state_publisher")
