"""The class that a game's logic derives from."""

from rig_nodes.game.game_world import GameWorld
from rig_nodes.game.players import Hand, Player, Visitor
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.collisions import Impact
from rig_nodes.signals.events import Event
from rig_nodes.signals.world import SceneEvent


class Game:
    """Override the hooks that you need. The fields are set before the first is called.

    Hooks run one at a time, after a tick: those for its events, and then `on_tick`. What they do
    to `world` takes effect in the next step.
    """

    world: GameWorld
    tick: int
    players: dict[str, Player]
    player: Player
    """The first of `players`. In a world that all have left, the last who was."""

    @property
    def time_s(self) -> float:
        """Simulated time."""
        return self.tick * TICK_S

    def on_start(self) -> None:
        """Called once, when there first is a player."""

    def on_tick(self, dt_s: float) -> None:
        """`dt_s` is 1/144 s, or a multiple of that if a live game has been too slow for a tick."""

    def on_join(self, player: Player) -> None:
        """Called for every player, the first too."""

    def on_quit(self, player: Player) -> None:
        """A player has left the world."""

    def on_impact(self, impact: Impact) -> None:
        """Any two bodies have met. `impact.other(id)` tells what hit the one that you watch."""

    def on_press(self, hand: Hand, button: str) -> None:
        """The button is trigger, grip or primary."""

    def on_unpress(self, hand: Hand, button: str) -> None:
        """A button has come up again."""

    def on_grab(self, hand: Hand, body: str) -> None:
        """A hand has taken hold of a body."""

    def on_release(self, hand: Hand, body: str) -> None:
        """A hand no longer holds a body, for whatever reason."""

    def on_enter(self, sensor: str, visitor: Visitor) -> None:
        """A player enters as a `Player`, and each of their hands also as a `Hand`."""

    def on_leave(self, sensor: str, visitor: Visitor) -> None:
        """A visitor has left a sensor, or one of the two has been removed."""

    def on_change(self, event: SceneEvent) -> None:
        """Something happened to a body, a joint or an NPC, such as `broken` or `arrived`."""

    def on_event(self, player: Player, event: Event) -> None:
        """Something happened to a player's body, such as `sit` or `respawn`."""

    def on_end(self) -> None:
        """Called once, when the session ends or is reset."""


HOOKS = tuple(name for name in vars(Game) if name.startswith("on_"))
