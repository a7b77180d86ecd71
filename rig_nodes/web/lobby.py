"""Who is playing, and what the server's thread and the simulation's thread pass to each other."""

import itertools
import logging
import queue
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.errors import RigError
from rig_nodes.plugins.config import RigConfig
from rig_nodes.runner.embedded import Tick
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.sound import Cue
from rig_nodes.signals.texts import Texts
from rig_nodes.web.protocol import Reset, SetStrength, Switch
from rig_nodes.web.seat import Seat

MAX_PLAYERS = 8
SEAT_KEPT_S = 10.0
"""A visitor whose connection is lost has this long to get their player back."""

MAX_WAITING_CUES = 32
_MAX_WAITING_COMMANDS = 16

_log = logging.getLogger(__name__)

WorldCommand = Switch | Reset | SetStrength


class PlayerState(NamedTuple):
    state: BodyState
    target: BodyTarget | None
    measurements: Measurements
    followed_tick: int
    """That of the tracking which the state followed."""

    @classmethod
    def of(cls, tick: Tick) -> "PlayerState":
        assert tick.measurements is not None
        return cls(tick.state, tick.target, tick.measurements, tick.tracking.tick)


class Snapshot(NamedTuple):
    """The world after a tick."""

    players: Mapping[str, PlayerState]
    """The first player's state has the scene's bodies."""

    scene: Scene
    texts: Texts
    epoch: int
    """It changes with each reset."""

    at_s: float


class WorldStatus(NamedTuple):
    paused: bool = False
    strength: float = 1.0
    recording: bool = False
    recorded: Path | None = None
    """The last bag that was finished."""

    problem: str = ""
    """Why the last command failed."""


class Lobby:
    def __init__(
        self,
        config: RigConfig,
        profile: Path | None,
        now_s: Callable[[], float] = time.perf_counter,
    ) -> None:
        """The first player is in the world even if undriven. They calibrate to `profile`."""
        self.now_s = now_s
        self.seats: tuple[Seat, ...] = (Seat(PLAYER_RIG, config.measurements, profile),)
        """It is replaced and never changed, so any thread may read it."""

        muscles, renderer = map(config.stage_settings, ("muscle_controller", "renderer"))
        self.status = WorldStatus(strength=getattr(muscles, "strength", 1.0))
        self.volume: float = getattr(renderer, "volume", 1.0)
        self._cues: deque[Cue] = deque(maxlen=MAX_WAITING_CUES)
        self.snapshot: Snapshot | None = None
        self.on_snapshot: Callable[[], object] = lambda: None
        self.commands: queue.Queue[WorldCommand] = queue.Queue(_MAX_WAITING_COMMANDS)
        self._numbers = itertools.count(2)
        self._lost_s: dict[Seat, float] = {}

    def publish(
        self, players: Mapping[str, PlayerState], scene: Scene, texts: Texts, epoch: int
    ) -> None:
        """The simulation calls it after each tick."""
        for seat in self.seats:
            if player := players.get(seat.player):
                seat.vibrate(*(hand.vibration for hand in player.state.hands))
        self.snapshot = Snapshot(players, scene, texts, epoch, self.now_s())
        self.on_snapshot()

    def play(self, cue: Cue) -> None:
        self._cues.append(replace(cue, volume=cue.volume * self.volume))

    def take_cues(self) -> list[Cue]:
        return [self._cues.popleft() for _ in range(len(self._cues))]

    def carry_out_commands(self, obey: Callable[[WorldCommand], None]) -> None:
        """A command that fails is reported in the panel, and the world goes on."""
        for _ in range(self.commands.qsize()):
            try:
                self.update(problem="")
                obey(self.commands.get_nowait())
            except RigError as error:
                self.report(error)

    def update(self, **changes: Any) -> None:
        self.status = self.status._replace(**changes)

    def report(self, error: RigError) -> None:
        _log.warning("%s", error)
        self.update(problem=str(error))

    @property
    def playable_seats(self) -> tuple[Seat, ...]:
        """Without the first player's, while that player has no body."""
        is_absent = self.snapshot and self.snapshot.players[PLAYER_RIG].state.is_absent
        return self.seats[1:] if is_absent else self.seats

    def seat_for(self, visitor: str) -> Seat | None:
        """The visitor's own seat, or else a free one. None if the world is full."""
        seats = self.playable_seats
        seat = next(
            (it for wanted in (visitor, None) for it in seats if it.visitor == wanted), None
        )
        if seat is None and len(seats) < MAX_PLAYERS:
            seat = Seat(f"browser_{next(self._numbers)}", Measurements())
            self.seats += (seat,)
        if seat:
            seat.visitor = visitor
            self._lost_s.pop(seat, None)
        return seat

    def keep(self, seat: Seat) -> None:
        """Keeps a seat for a while, for a visitor whose connection was lost."""
        seat.arrival, self._lost_s[seat] = None, self.now_s()

    def vacate(self, seat: Seat) -> None:
        self._lost_s.pop(seat, None)
        seat.visitor, seat.name = None, ""
        seat.let_go()
        self.seats = (self.seats[0], *(other for other in self.seats[1:] if other is not seat))

    def vacate_expired(self) -> None:
        for seat, lost_s in list(self._lost_s.items()):
            if self.now_s() - lost_s > SEAT_KEPT_S:
                self.vacate(seat)


def new_bag_path() -> Path:
    """In the working folder, named after the time as `ros2 bag record` does it."""
    stem = time.strftime("rig_web_%Y_%m_%d-%H_%M_%S")
    paths = (Path.cwd() / (f"{stem}_{n}" if n > 1 else stem) for n in itertools.count(1))
    return next(path for path in paths if not path.exists())
