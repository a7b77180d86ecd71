"""The nodes' processes: starting them, hearing from them, and ending them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe

from rig_nodes.errors import RigError
from rig_nodes.graph.description import Process, Run
from rig_nodes.graph.link import KILLED_BY_SIGNAL, STOP_WITHIN_S

_QUOTED_BYTES = 4096
_QUOTED_LINES = 12
_SIGNALS_THAT_END_A_RUN = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}


@contextmanager
def signals_held() -> Iterator[None]:
    """Put off Ctrl-C and its like until the end of the block."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS_THAT_END_A_RUN)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class NodeDied(RigError):
    """Killed or crashed, with no error of its own to report."""


class NodeProcess:
    def __init__(self, process: Process, run: Run) -> None:
        self.process, self.name = process, process.name
        self._link, theirs = Pipe()
        # Libraries write to the terminal from C. It is kept, to be quoted if the node dies.
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        module = "rig_nodes.graph.node_process"
        # The child inherits the held signals and never takes Ctrl-C: ending it is our job.
        with theirs, signals_held():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, self.name, "--link", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                env=os.environ | run.domain.variables(),
            )
        self.pid = self._process.pid

    def become(self, process: Process) -> bool:
        """For the spare. Returns whether it was still there to do so."""
        self.process, self.name = process, process.name
        self.tell(process.name)
        return self._process.poll() is None

    def fileno(self) -> int:
        """Readable when the node has something to say, or has died."""
        return self._link.fileno()

    def tell(self, message: object) -> None:
        # A node that has died is found out by `hear`.
        with suppress(ConnectionError):
            self._link.send(message)

    def hear(self) -> object:
        """Its next report. Raises the error that it reports, or one that says how it died."""
        try:
            report = self._link.recv()
        except (EOFError, ConnectionError):
            raise NodeDied(self._describe_death()) from None
        if isinstance(report, RigError):
            raise report
        return report

    def ask_to_stop(self) -> None:
        self._link.close()

    def reap(self, deadline_s: float) -> None:
        """Wait for its end until that time of the monotonic clock, then kill it."""
        try:
            self._process.wait(max(deadline_s - time.monotonic(), 0.0))
        except subprocess.TimeoutExpired:
            pass
        finally:
            self._process.kill()
            self._process.wait()
            self._output.close()

    def _describe_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_WITHIN_S)
        status = self._process.returncode
        if status in (None, 0, KILLED_BY_SIGNAL + signal.SIGTERM):
            return f"node {self.name} was stopped from outside"
        if status < 0:
            cause = f"signal {-status} ({signal.strsignal(-status)})"
        else:
            cause = f"exit status {status}"
        self._output.seek(max(self._output.seek(0, os.SEEK_END) - _QUOTED_BYTES, 0))
        lines = self._output.read().decode(errors="replace").splitlines()[-_QUOTED_LINES:]
        return "\n  ".join([f"node {self.name} died with {cause}", *lines])


def stop_all(nodes: list[NodeProcess]) -> None:
    for node in nodes:
        node.ask_to_stop()
    deadline_s = time.monotonic() + STOP_WITHIN_S
    for node in nodes:
        node.reap(deadline_s)
