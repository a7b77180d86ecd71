"""The entry point. It registers the commands, and turns failures into a message and a status."""

import errno
import gc
import io
import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from rig_nodes.cli.early_fork_server import head_start
from rig_nodes.cli.stop_signals import Stopped, StopSignals
from rig_nodes.errors import InputError, RigError

if TYPE_CHECKING:
    import typer

BAD_INPUT, FAILURE = 2, 1

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_COMMANDS = (
    *("demo", "run", "vr", "desktop", "web", "host", "join", "doctor", "scene", "character"),
    *("npc", "batch", "bench", "convert", "estimate", "evaluate", "trials", "soak", "plot"),
    *("export", "urdf", "train", "settings"),
)
"""`rig NAME` is the function or the Typer called NAME in the module NAME beside this one."""


def build_app(names: Sequence[str] = _COMMANDS) -> "typer.Typer":
    # Imported here, so that Ctrl-C during start-up is handled like any other.
    import typer

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def print_version(wanted: bool) -> None:
        if wanted:
            from importlib.metadata import version

            print(f"rig {version('rig_nodes')}")
            raise typer.Exit

    version_option = typer.Option("--version", callback=print_version, help="Print the version.")

    @app.callback()
    def rig(version: Annotated[bool, version_option] = False) -> None:
        """A full-body physics player for VR."""

    for name in names:
        command = getattr(import_module(f"rig_nodes.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def main() -> None:
    signals = StopSignals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)  # Dask turns its own loggers up.
    logging.basicConfig(format="rig: %(message)s", handlers=[terminal])
    # numpy would start a thread for each core as it loads, and our arrays are far too small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    named = [name for name in sys.argv[1:2] if name in _COMMANDS]
    try:
        try:
            with head_start(sys.argv[1:]), _rare_garbage_collection():
                build_app(named or _COMMANDS)(prog_name="rig")
        finally:
            signals.ignore()
            if sys.stdout:
                sys.stdout.flush()
    except (Exception, Stopped) as error:
        if os.environ.get("RIG_TRACEBACK"):
            raise
        # A library may have turned the interruption into an error of its own.
        stopped = isinstance(error, Stopped) or (
            signals.received_s is not None and not isinstance(error, RigError)
        )
        if stopped or not isinstance(error, BrokenPipeError):
            with suppress(OSError):
                print(f"rig: {'interrupted' if stopped else _explain(error)}", file=sys.stderr)
        if isinstance(error, OSError):
            _discard_unwritten_output()
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILURE)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Imports create many objects and ticks create no cycles, so collections find little."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *before[1:])
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _explain(error: BaseException) -> str:
    if isinstance(error, RigError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        # Output files are named by their writers, which leaves only these two.
        unnamed = f"standard output, or a temporary file in {tempfile.gettempdir()}"
        name = error.filename or unnamed * (error.errno in (errno.ENOSPC, errno.EFBIG))
        return f"{name}: {error.strerror}" if name else error.strerror
    if isinstance(error, ModuleNotFoundError) and error.name == "pinocchio":
        return "Pinocchio is missing. On Windows, install with: conda env create -f environment.yml"
    return f"unexpected {type(error).__name__}: {error} (set RIG_TRACEBACK=1 to see where)"


def _discard_unwritten_output() -> None:
    """Stops Python from retrying the write at exit, and printing a traceback."""
    if sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
