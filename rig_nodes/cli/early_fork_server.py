"""Starts the fork server before the command's own imports, so that the two run in parallel."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from rig_nodes.cli.ros_detection import can_run_graph

if TYPE_CHECKING:
    from rig_nodes.graph.supervisor.processes import ForkServer

FORK_SERVER: "ContextVar[ForkServer | None]" = ContextVar("fork_server", default=None)

_USUALLY_IN_THE_GRAPH = ("demo", "vr", "desktop", "web", "host", "join")
_NO_GRAPH = frozenset(("--embedded", "--help", "-h"))


@contextmanager
def head_start(arguments: Sequence[str]) -> Iterator[None]:
    """It only guesses from the command line. A wrong guess costs time and nothing else."""
    in_graph = "--graph" in arguments or (arguments and arguments[0] in _USUALLY_IN_THE_GRAPH)
    if not in_graph or not _NO_GRAPH.isdisjoint(arguments) or not can_run_graph():
        yield
        return
    from rig_nodes.graph.supervisor.processes import ForkServer

    with closing(ForkServer()) as fork_server:
        before = FORK_SERVER.set(fork_server)
        try:
            yield
        finally:
            FORK_SERVER.reset(before)
