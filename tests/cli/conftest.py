import signal
import sys

import pytest

from rig_nodes.cli.main import main


@pytest.fixture
def rig(monkeypatch, capsys):
    """Runs a command line in this process, for its status, output and errors."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def invoke(line):
        monkeypatch.setattr(sys, "argv", ["rig", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return invoke
