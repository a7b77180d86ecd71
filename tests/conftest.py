import os
import signal
import sys
from pathlib import Path

import pytest

from rig_nodes.cli.main import main

DATA = Path(os.environ.get("RIG_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """Other people's recordings and motion capture, which the repository does not hold."""
    if not DATA.is_dir():
        pytest.skip(f"no recordings at {DATA}; set RIG_DATA to the folder that holds them")
    return DATA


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
