"""One page's side of the world, apart from its socket."""

import queue
from collections import deque
from contextlib import suppress
from typing import Any

from rig_nodes.render.views.body_controls import BUTTONS
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.sound import Cue
from rig_nodes.signals.tick_times import TickTimes
from rig_nodes.web.assets import Assets
from rig_nodes.web.layout import Layout
from rig_nodes.web.lobby import MAX_PLAYERS, MAX_WAITING_CUES, Lobby
from rig_nodes.web.protocol import FrameHeader, Hello, Look, Press, Scroll, read_command, read_input
from rig_nodes.web.rate_limit import RateLimit
from rig_nodes.web.seat import Arrival, Sampled, Seat
from rig_nodes.web.status import WELCOME, status_of
from rig_nodes.web.view import View

MAX_MESSAGES_PER_S, MAX_BURST = 400, 400
MAX_COSTLY_PER_S, MAX_COSTLY_BURST = 2, 12
MAX_UNREAD_FRAMES = 128

_COSTLY_COMMANDS = ("hello", "reset", "record")
_MAX_KEYS_DOWN = 32
_STATUS_RATE_HZ = 4
_STILL_AFTER_S = 0.1
"""With no tick for this long, as when paused, an input is answered with the last state."""

Message = dict[str, Any] | bytes


class Client:
    """A frame is sent only in answer to an input, and shows the newest tick. So no queue grows."""

    def __init__(self, lobby: Lobby, assets: Assets) -> None:
        self.seat: Seat | None = None
        self._lobby, self._view = lobby, View(assets)
        self.cues: deque[Cue] = deque(maxlen=MAX_WAITING_CUES)
        self._sounds = assets.sounds
        self._limit = RateLimit(MAX_MESSAGES_PER_S, MAX_BURST, lobby.now_s)
        self._costly_limit = RateLimit(MAX_COSTLY_PER_S, MAX_COSTLY_BURST, lobby.now_s)
        self._notices: dict[str, dict[str, Any]] = {"welcome": WELCOME}
        """By type, since the newest replaces one that has not been sent."""

        self._times = TickTimes()
        self._arrival: Arrival | None = None
        self._answered: Arrival | None = None
        self._used: Arrival | None = None
        self._frames_sent = self._epoch = 0
        self._keys_down: set[str] = set()
        self._status_limit = RateLimit(_STATUS_RATE_HZ, 1)

    def count_message(self) -> None:
        if not self._limit.allows():
            raise ValueError(f"it sent over {MAX_MESSAGES_PER_S} messages a second")

    def on_input(self, data: bytes) -> None:
        """Raises a ValueError if the client should be dropped, as does `on_command`."""
        given = read_input(data)
        if not 0 <= self._frames_sent - given.frames_read <= MAX_UNREAD_FRAMES:
            raise ValueError("it has stopped reading")
        at_s = self._times.time_s(given.stamp_s / TICK_S, self._lobby.now_s())
        self._arrival = Arrival(given, at_s)
        if self.seat:
            if isinstance(look := given.devices, Look):
                self.seat.controls.look(look.yaw_rad, look.pitch_rad)
            self.seat.arrival = self._arrival

    def on_command(self, text: str) -> None:
        command = read_command(text)
        if command.type in _COSTLY_COMMANDS and not self._costly_limit.allows():
            raise ValueError(f"it joined, reset or recorded over {MAX_COSTLY_PER_S} times a second")
        match command:
            case Hello():
                self._on_hello(command)
            case Press(key=key, down=down):
                if self.seat and (not down or len(self._keys_down) < _MAX_KEYS_DOWN):
                    (self._keys_down.add if down else self._keys_down.discard)(key)
                    self.seat.controls.on_press(key, down)
            case Scroll(notches=notches):
                if self.seat:
                    self.seat.controls.on_scroll(notches)
            case _:
                with suppress(queue.Full):
                    self._lobby.commands.put_nowait(command)

    def unseat(self, reason: str = "") -> None:
        self.seat = None
        self._notices["seat"] = {"type": "seat", "plays": False, "reason": reason}

    def close(self) -> None:
        """The hands keep their hold, and the keys are released."""
        if self.seat:
            for key in self._keys_down.difference(BUTTONS):
                self.seat.controls.on_press(key, False)
            self._lobby.keep(self.seat)

    def take_messages(self, layout: Layout, watchers: int) -> list[Message]:
        """Everything that is due now."""
        lobby, now_s = self._lobby, self._lobby.now_s()
        if lobby.snapshot and lobby.snapshot.epoch != self._epoch:
            self._epoch = lobby.snapshot.epoch
            self._announce_seat()
        if (seat := self.seat) is lobby.seats[0] and seat not in lobby.playable_seats:
            self._leave_absent_body(lobby.seats[0])
        if (seat := self.seat) and seat.refusal:
            lobby.vacate(seat)
            self.unseat(f"You are watching, because the world refused a player: {seat.refusal}")
        if self._status_limit.allows():
            self._notices["status"] = status_of(lobby, self.seat, watchers)
        if self.cues:
            self._notices["sounds"] = self._sounds.message(self.cues)
            self.cues.clear()
        notices, self._notices = self._notices, {}
        return [*notices.values(), *self._frame(layout, now_s)]

    def _frame(self, layout: Layout, now_s: float) -> list[Message]:
        snapshot, newest = self._lobby.snapshot, self._arrival
        if snapshot is None or newest is None:
            return []
        seat = self.seat if self.seat and self.seat.player in snapshot.players else None
        state, *_, followed_tick = snapshot.players[seat.player if seat else PLAYER_RIG]
        is_moving = now_s - snapshot.at_s < _STILL_AFTER_S
        sampled = seat.sampled_for(followed_tick) if seat and is_moving else None
        sampled = sampled or Sampled(newest, snapshot.at_s)
        if sampled.arrival is self._used or (not is_moving and newest is self._answered):
            return []
        self._used, self._answered = sampled.arrival if is_moving else self._used, newest
        self._frames_sent += 1
        used = sampled.arrival
        time_s = used.input.stamp_s + sampled.at_s - used.at_s
        header = FrameHeader(
            newest.input.number, used.input.number, state.tick, 0, time_s, is_moving=is_moving
        )
        return self._view.messages(layout, snapshot, seat, sampled, header)

    def _on_hello(self, hello: Hello) -> None:
        if self.seat and not (hello.plays and hello.visitor == self.seat.visitor):
            self._lobby.vacate(self.seat)
            self.unseat()
        if not hello.plays:
            return
        if (seat := self._lobby.seat_for(hello.visitor)) is None:
            self.unseat(f"The world already has {MAX_PLAYERS} players, so you are watching.")
            return
        seat.name = "".join(filter(str.isprintable, hello.name)).strip()
        if seat is not self.seat:
            self.seat = seat
            self._announce_seat()

    def _leave_absent_body(self, first: Seat) -> None:
        """Joins as a guest instead. A page may connect before the world's first tick."""
        visitor, name = first.visitor, first.name
        self._lobby.vacate(first)
        self.seat = self._lobby.seat_for(visitor) if visitor else None
        if self.seat:
            self.seat.name = name
        self._announce_seat()

    def _announce_seat(self) -> None:
        """A keyboard player's page goes on from where the body is looking."""
        if self.seat:
            look = self.seat.controls.input
            angles = {"yawRad": look.yaw_rad, "pitchRad": look.pitch_rad}
            self._notices["seat"] = {"type": "seat", "plays": True, "reason": "", **angles}
