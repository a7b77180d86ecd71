"""One node's process: `python -m rig_nodes.graph.node_process NAME SOCKET_DESCRIPTOR`."""

import os
import select
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing.connection import Connection

from rig_nodes.errors import RigError
from rig_nodes.graph.interfaces import load_interfaces
from rig_nodes.graph.link import NODE_NAMES, STOP_WITHIN_S, Run

_NICENESS_LIVE = dict.fromkeys(NODE_NAMES, 4) | {"physics_sim": 0, "renderer": 12}
"""When cores are short, everything gives way to physics, and the renderer to everything."""


class _Stopped(BaseException):
    """Unwinds the node's loop."""


def _watch(link: Connection, stop: threading.Event) -> None:
    """The socket closes however the supervisor ends, SIGKILL included."""
    hang_up = select.poll()
    hang_up.register(link.fileno(), select.POLLRDHUP)
    hang_up.poll()
    stop.set()
    time.sleep(STOP_WITHIN_S)
    os._exit(1)


def _serve(name: str, link: Connection, stop: threading.Event) -> None:
    def check_running() -> None:
        if stop.is_set():
            raise _Stopped

    run: Run = link.recv()
    load_interfaces()
    from rig_nodes.graph.endpoint import open_endpoint
    from rig_nodes.graph.shell import Shell

    with open_endpoint(name, run.domain, check_running) as ros, ExitStack() as cleanup:
        if run.realtime:
            # Holds for this thread and those that it starts, but not for the ones of DDS.
            os.nice(_NICENESS_LIVE[name])
        import_module(f"rig_nodes.graph.nodes.{name}").serve(Shell(run, ros, link, cleanup))
        # What it last published may still be on its way.
        stop.wait()


def main(name: str, descriptor: str) -> None:
    link = Connection(int(descriptor))
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    # The terminal's signals stay held, as the supervisor left them: it acts on those.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
    threading.Thread(target=_watch, args=(link, stop), daemon=True).start()
    with suppress(_Stopped, EOFError, ConnectionError):
        try:
            _serve(name, link, stop)
        except RigError as error:
            link.send(error)


if __name__ == "__main__":
    main(*sys.argv[1:])
