"""Calls a game's hooks, and reports what they raise."""

import difflib
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rig_nodes.game.game import HOOKS, Game
from rig_nodes.game.game_world import GameWorld
from rig_nodes.game.loading import described, place_in
from rig_nodes.game.senses import Frame
from rig_nodes.signals.clock import TICK_S

_TYPO_SIMILARITY = 0.85


class Hooks:
    def __init__(
        self, game: Game, path: Path, call: Callable[..., Any], report: Callable[[str], object]
    ) -> None:
        """`call` reaches the world. `report` gets each line of the game that fails, once."""
        self._game, self._path, self._report = game, path, report
        self._failed: set[tuple[str, type]] = set()
        self._tick: int | None = None
        game.world = GameWorld(call, path.absolute())
        for name in (name for name in dir(type(game)) if name not in HOOKS):
            for hook in difflib.get_close_matches(name, HOOKS, 1, _TYPO_SIMILARITY):
                report(f"{path}: {name} is not a hook; did you mean {hook}?")

    @property
    def overridden(self) -> frozenset[str]:
        kind = type(self._game)
        return frozenset(name for name in HOOKS if getattr(kind, name) is not getattr(Game, name))

    def play(self, frame: Frame) -> None:
        if self._tick is None and not frame.players:
            return
        game, last_tick, self._tick = self._game, self._tick, frame.tick
        game.tick, game.players = frame.tick, frame.players
        game.player = next(iter(frame.players.values()), None) or game.player
        if last_tick is None:
            self._call("on_start")
        for hook, arguments in frame.calls:
            self._call(hook, *arguments)
        self._call("on_tick", TICK_S * (1 if last_tick is None else frame.tick - last_tick))

    def end(self) -> None:
        if self._tick is not None:
            self._tick = None
            self._call("on_end")

    def _call(self, hook: str, *arguments: object) -> None:
        try:
            getattr(self._game, hook)(*arguments)
        except (Exception, SystemExit) as error:
            stack = traceback.extract_tb(error.__traceback__)
            if len(stack) == 1 and (code := getattr(getattr(self._game, hook), "__code__", None)):
                # The hook's own parameters are wrong, so none of its lines has run.
                stack.append(traceback.FrameSummary(code.co_filename, code.co_firstlineno, hook))
            if (key := (place_in(stack, self._path), type(error))) not in self._failed:
                self._failed.add(key)
                self._report(f"{described(error, self._path, stack)} (tick {self._game.tick})")
