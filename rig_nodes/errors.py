"""Failures that the user can act on. The command line prints them with no traceback."""

import difflib
import sys
from collections.abc import Iterable


class RigError(Exception):
    """The run cannot go on, for a reason that the message gives. Exit status 1."""


class InputError(RigError):
    """A file, setting or argument is wrong. The message names place and cause. Exit status 2."""


class UnsupportedError(InputError):
    """The input is sound, but asks for something that the chosen engine cannot do."""


class RecordingStopped(RigError):
    """A run reached its end, but its bag did not. Its other outputs are good."""


def need_linux(what: str, otherwise: str = "") -> None:
    if sys.platform != "linux":
        raise RigError(f"{what} runs on Linux only" + (otherwise and f"; {otherwise}"))


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with the likeliest fix."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {close[0]}? " if close else ""
    return InputError(f'unknown {kind} "{name}"; {hint}known: {", ".join(names)}')
