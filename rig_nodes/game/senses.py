"""Turns each tick of a world into the calls that a game's hooks get."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from rig_nodes.anatomy.joints import SIDES
from rig_nodes.game.game import HOOKS
from rig_nodes.game.players import Hand, Player, Visitor
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.collisions import Impact
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.signals.tracking import GRIP_CLOSES, GRIP_OPENS, Controls
from rig_nodes.signals.world import SceneEvent
from rig_nodes.world import World

HookCall = tuple[str, tuple[Any, ...]]

_BUTTONS = ("trigger", "grip", "primary")


class Frame(NamedTuple):
    tick: int
    players: dict[str, Player]
    calls: list[HookCall]
    """The events since the last frame."""


class Senses:
    def __init__(self, world: World, deliver: Callable[[Frame], object]) -> None:
        self._world, self._deliver = world, deliver
        self._calls: list[HookCall] = []
        self._players: dict[str, Player] = {}
        self._sensed: dict[tuple[str, str], Visitor] = {}
        self._pressed: set[tuple[str, str, str]] = set()
        self._hooks: Collection[str] = HOOKS
        world.on_event(self._on_change)
        world.steps.add(self._after_step)

    def listen_for(self, hooks: Collection[str]) -> None:
        """Leaves out the other hooks' events. Impacts are not even looked for until then."""
        self._hooks = hooks
        if "on_impact" in hooks:
            self._world.impacts.add(self._on_impact)

    def close(self) -> None:
        self._hooks = ()
        self._world.scene_events.discard(self._on_change)
        self._world.impacts.discard(self._on_impact)
        self._world.steps.discard(self._after_step)

    def _on_change(self, event: SceneEvent) -> None:
        if "on_change" in self._hooks:
            self._calls.append(("on_change", (event,)))

    def _on_impact(self, impact: Impact) -> None:
        self._calls.append(("on_impact", (impact,)))

    def _after_step(self, first_command: MuscleCommand) -> None:
        world, states = self._world, self._world.rigs.states
        tick, scene, sensed = states[PLAYER_RIG].tick, world.scene, world.sensed()
        commands = {} if states[PLAYER_RIG].is_absent else {PLAYER_RIG: first_command}
        commands |= {rig: driver.command(tick) for rig, driver in world.rigs.players.items()}
        players = {r: self._player(r, states[r], c, scene, sensed) for r, c in commands.items()}
        calls, self._calls = self._calls, []
        for player in players.values():
            if not (before := self._players.get(player.id)):
                calls.append(("on_join", (player,)))
            calls += [
                ("on_event", (player, e.named(tick, scene))) for e in states[player.id].events
            ]
            for at, hand in enumerate(player.hands):
                calls += _grabs(before.hands[at].holding if before else None, hand)
                calls += self._presses(hand)
        for gone in (player for player in self._players.values() if player.id not in players):
            for hand in gone.hands:
                empty = hand._replace(controls=Controls(), holding=None)
                calls += [*_grabs(hand.holding, empty), *self._presses(empty)]
            calls.append(("on_quit", (gone,)))
        calls += self._visits(sensed, players)
        self._players = players
        self._deliver(Frame(tick, players, [c for c in calls if c[0] in self._hooks]))

    def _player(
        self,
        rig: str,
        state: BodyState,
        command: MuscleCommand,
        scene: Scene,
        sensed: list[tuple[str, str]],
    ) -> Player:
        def sensors(visitor: str) -> frozenset[str]:
            return frozenset([sensor for sensor, other in sensed if other == visitor])

        skeleton = self._world.skeleton(rig)
        left, right = (
            Hand(
                rig,
                side,
                skeleton.grip(state.segments, at),
                command.hands[at],
                command.controls[at],
                None if (held := state.hands[at].holding) == NO_BODY else scene.bodies[held].id,
                sensors(f"{rig}/{side}_hand"),
            )
            for at, side in enumerate(SIDES)
        )
        return Player(rig, skeleton.eyes(state.segments), left, right, sensors(rig))

    def _presses(self, hand: Hand) -> Iterator[HookCall]:
        for button in _BUTTONS:
            was_down = (key := (hand.player, hand.side, button)) in self._pressed
            if _is_down(hand.controls, button, was_down) != was_down:
                self._pressed ^= {key}
                yield "on_unpress" if was_down else "on_press", (hand, button)

    def _visits(self, sensed: list[tuple[str, str]], players: dict[str, Player]) -> list[HookCall]:
        if not (sensed or self._sensed):
            return []
        known: dict[str, Visitor] = {**players}
        known |= {f"{h.player}/{h.side}_hand": h for p in players.values() for h in p.hands}
        before = self._sensed
        now = self._sensed = {pair: known.get(pair[1], pair[1]) for pair in sensed}
        left = (pair for pair in reversed(before) if pair not in now)
        return [
            *(("on_leave", (pair[0], known.get(pair[1], before[pair]))) for pair in left),
            *(("on_enter", (pair[0], now[pair])) for pair in now if pair not in before),
        ]


def _is_down(controls: Controls, button: str, was_down: bool) -> bool:
    """Has the grip's hysteresis, so that a trembling finger presses once."""
    return bool(getattr(controls, button) >= (GRIP_OPENS if was_down else GRIP_CLOSES))


def _grabs(held_before: str | None, hand: Hand) -> Iterator[HookCall]:
    if held_before != hand.holding:
        if held_before is not None:
            yield "on_release", (hand, held_before)
        if hand.holding is not None:
            yield "on_grab", (hand, hand.holding)
