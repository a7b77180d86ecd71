"""Decides whether the first player's body is in the world."""

from rig_nodes.scene.changes import SceneChange
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.stages import Presence

LETS_GO_AFTER_TICKS = TICK_RATE_HZ
REMOVED_AFTER_TICKS = 5 * TICK_RATE_HZ
"""Any player who has been silent this long lets go, and is removed."""


class FirstPlayer:
    """Among other players, they let go and vanish like any other. Alone, they wait for good."""

    def __init__(self, *, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self.presence: Presence = "playing" if is_wanted else "absent"
        """For the coming step."""

    def leave(self) -> None:
        self._is_wanted, self.presence = False, "absent"

    def observe(self, state: BodyState, *, is_alone: bool) -> list[SceneChange]:
        """It reads only the state, because a replay gives its commands straight to the engine."""
        before, silent_ticks = self.presence, state.tick - state.command_tick
        if self._is_wanted and silent_ticks <= LETS_GO_AFTER_TICKS:
            self.presence = "playing"
        elif before != "absent" and not is_alone:
            self.presence = "silent" if silent_ticks < REMOVED_AFTER_TICKS else "absent"
        if (before == "absent") == (self.presence == "absent"):
            return []
        return [SceneChange(PLAYER_RIG, "spawned" if before == "absent" else "vanished")]
