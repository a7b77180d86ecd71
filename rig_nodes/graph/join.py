"""Pairs up the signals of one tick from several topics."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rig_nodes.graph.endpoint import Endpoint, Inbox
from rig_nodes.signals.body_state import BodyState


class Join:
    """Keeps the signals that have come until the rest of their tick has.

    A tick that one of the topics has lost is passed over.
    """

    def __init__(self, ticks_behind: Mapping[Inbox[Any], int]) -> None:
        """With tick k goes each inbox's signal of tick k minus its number."""
        self._ticks_behind = ticks_behind
        self._heads: dict[Inbox[Any], Any] = {}

    def take(self) -> list[Any] | Inbox[Any]:
        """The next tick's signals, or else the inbox to wait for."""
        while True:
            for inbox in self._ticks_behind:
                if inbox not in self._heads:
                    if (signal := inbox.take()) is None:
                        return inbox
                    self._heads[inbox] = signal
            ticks = {i: self._heads[i].tick + behind for i, behind in self._ticks_behind.items()}
            newest = max(ticks.values())
            passed_over = [inbox for inbox, tick in ticks.items() if tick < newest]
            if not passed_over:
                return [self._heads.pop(inbox) for inbox in self._ticks_behind]
            for inbox in passed_over:
                del self._heads[inbox]

    def receive(self, wait: Callable[[Inbox[Any]], None]) -> list[Any]:
        while isinstance(taken := self.take(), Inbox):
            wait(taken)
        return taken


def with_previous_state(
    ros: Endpoint, states: Inbox[BodyState], *inboxes: Inbox[Any]
) -> Iterator[list[Any]]:
    """Each inbox's signal of a tick, then the state of the tick before (None at first)."""
    same_tick = dict.fromkeys(inboxes, 0)
    yield [*Join(same_tick).receive(ros.wait), None]
    # In the order of arrival, so that little is left to decode when the last one comes.
    first, *later = inboxes
    join = Join({first: 0, states: 1} | dict.fromkeys(later, 0))
    while True:
        signal, state, *others = join.receive(ros.wait)
        yield [signal, *others, state]
