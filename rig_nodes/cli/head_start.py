"""Starts the graph's nursery before the command's own imports, so that the two go side by side."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rig_nodes.graph.processes import Nursery

NURSERY: "ContextVar[Nursery | None]" = ContextVar("nursery", default=None)

_ALWAYS_IN_THE_GRAPH = ("demo", "vr", "desktop")


@contextmanager
def head_start(arguments: Sequence[str]) -> Iterator[None]:
    """It only guesses from the command line. A wrong guess costs time and nothing else."""
    if "--graph" not in arguments and not (arguments and arguments[0] in _ALWAYS_IN_THE_GRAPH):
        yield
        return
    from rig_nodes.graph.processes import Nursery

    with closing(Nursery()) as nursery:
        before = NURSERY.set(nursery)
        try:
            yield
        finally:
            NURSERY.reset(before)
