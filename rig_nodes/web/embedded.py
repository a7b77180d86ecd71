"""The browsers' world without ROS. It is stepped on the thread that iterates over it."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rig_nodes.errors import InputError
from rig_nodes.files import check_new_folder
from rig_nodes.npc.role_setup import per_rig_settings
from rig_nodes.plugins.config import RigConfig
from rig_nodes.runner.embedded import Rig, Tick
from rig_nodes.runner.pacing import MAX_BEHIND_TICKS, Pacer
from rig_nodes.signals.tracking import Tracking
from rig_nodes.tracking.episode_button import EpisodeButton
from rig_nodes.web.access import Access
from rig_nodes.web.announcement import announce
from rig_nodes.web.layout import Contents
from rig_nodes.web.lobby import Lobby, PlayerState, WorldCommand, new_bag_path
from rig_nodes.web.protocol import Reset, SetStrength, Switch
from rig_nodes.web.seat import Seat
from rig_nodes.web.server import Server, serving
from rig_nodes.world.other_player import OtherPlayer

if TYPE_CHECKING:
    from rig_nodes.runner.recorder import EmbeddedRecorder


class EmbeddedWorld:
    def __init__(self, config: RigConfig, lobby: Lobby, record: Path | None = None) -> None:
        self._config, self._lobby = config, lobby
        self._recording = ExitStack()
        self._recorder: EmbeddedRecorder | None = None
        self._bag: Path | None = None
        self._resets, self._button = 0, EpisodeButton()
        if record:
            self._start_recording(record)
        self._start()

    def step(self) -> Tick | None:
        """Carries out the pages' commands, and takes a tick unless that has paused the world."""
        lobby = self._lobby
        lobby.carry_out_commands(self._obey)
        if lobby.status.paused and self._tick:
            return None
        first, *others = lobby.seats
        now_s, rig = lobby.now_s(), self.rig
        for seat in self._guests.keys() - others:
            if (gone := self._guests.pop(seat)).is_present:
                gone.leave()
        for seat in others:
            tracking = seat.calibrated(seat.sample(self._tick, now_s))
            try:
                self._drive_guest(seat, tracking)
            except InputError as error:
                seat.refusal = str(error)
        tracking = first.calibrated(first.sample(self._tick, now_s))
        if first.person != rig.measurements:
            rig.rebuild(first.person)
        if self._recorder:
            (tracking,) = self._recorder.tap([tracking])
        tick = rig.step(tracking)
        self._tick += 1
        ticks = {seat.player: rig.tick_of(seat.player) for seat in (first, *others)}
        players = {player: PlayerState.of(own) for player, own in ticks.items() if own}
        lobby.publish(players, rig.scene, tick.texts, self._resets)
        if self._button.step(tracking):
            self._restart()
        return tick

    def close(self) -> None:
        self.rig.close()
        self._recording.close()

    def _start(self) -> None:
        self.rig = Rig(self._recorder.config if self._recorder else self._config)
        if self._lobby.volume:
            self.rig.world.on_sound(self._lobby.play)
        self._guests: dict[Seat, OtherPlayer] = {}
        self._tick = 0

    def _drive_guest(self, seat: Seat, tracking: Tracking) -> None:
        if not (seat in self._guests and self._guests[seat].is_present):
            self._guests[seat] = self.rig.add_player(
                seat.player, measurements=seat.person, settings=per_rig_settings(self._config)
            )
        self._guests[seat].rebuild(seat.person)
        self._guests[seat].track(tracking)

    def _obey(self, command: WorldCommand) -> None:
        lobby = self._lobby
        match command:
            case Switch(type="pause", on=paused):
                lobby.update(paused=paused)
            case Switch(type="record", on=True) if not self._recorder:
                self._restart(new_bag_path())
            case Switch(type="record", on=False) if self._recorder:
                self._recorder.stop()
                self._recorder = None
                lobby.update(recording=False, recorded=self._bag)
                self._recording.close()
            case Reset():
                self._restart()
            case SetStrength(value=strength):
                self._config = self._config.retuned({"strength": strength})
                self.rig.retune(strength=strength)
                for player in self.rig.other_players.values():
                    player.retune(strength=strength)
                lobby.update(strength=strength)

    def _restart(self, record: Path | None = None) -> None:
        """A recording begins with a reset, because a replay begins with the scene."""
        self._config = replace(self._config, measurements=self._lobby.seats[0].person)
        if record:
            self._start_recording(record)
        elif self._recorder:
            self._recorder.restart(self._tick, self._config)
        self.rig.close()
        self._start()
        self._resets += 1
        for seat in self._lobby.seats:
            seat.restart()

    def _start_recording(self, bag: Path) -> None:
        from rig_nodes.runner.recorder import record_embedded  # rosbags is slow to import.

        check_new_folder(bag, "the recording")
        self._recorder = self._recording.enter_context(
            record_embedded(bag, self._config, live=True)
        )
        self._bag = bag
        print(f"Recording to {bag}", flush=True)
        self._lobby.update(recording=True)


class WebPlayback:
    def __init__(self, world: EmbeddedWorld, server: Server) -> None:
        self.access = server.access
        self._world, self._server = world, server
        self._pacer = Pacer(max_behind_ticks=MAX_BEHIND_TICKS)

    @property
    def late_ticks(self) -> int:
        return self._pacer.late_ticks

    @property
    def dropped_ticks(self) -> int:
        return self._pacer.dropped_ticks

    def __iter__(self) -> Iterator[Tick]:
        for _ in self._pacer.pace(itertools.count()):
            self._server.check()
            if tick := self._world.step():
                yield tick


@contextmanager
def play_web(
    config: RigConfig, access: Access, profile: Path | None = None, record: Path | None = None
) -> Iterator[WebPlayback]:
    """The first player's calibration is saved to `profile`."""
    lobby = Lobby(config, profile)
    with ExitStack() as stack:
        world = stack.enter_context(closing(EmbeddedWorld(config, lobby, record)))
        contents = Contents(world.rig.scene, (), config.measurements)
        server = stack.enter_context(serving(lobby, access, contents))
        # A full collection that walked all the imported modules would cost several ticks.
        gc.freeze()
        stack.callback(gc.unfreeze)
        announce(server.access)
        yield WebPlayback(world, server)
