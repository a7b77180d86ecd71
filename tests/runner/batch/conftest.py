import csv
import signal
import sys

import pytest

from rig_nodes.cli.main import main
from rig_nodes.tracking.rows import write_rows
from rig_nodes.tracking.script import Script


@pytest.fixture
def rig(monkeypatch, capsys, tmp_path):
    """Runs a command line in this process, for its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def invoke(line):
        monkeypatch.setattr(sys, "argv", ["rig", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return invoke


@pytest.fixture
def record(tmp_path):
    """Writes a recording into the folder `in`."""

    def write(name, seconds=0.1):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_rows(path, Script().wave(seconds, (0.1, 0.0, 0.1), 2.0))
        return path

    return write


@pytest.fixture
def summary(tmp_path):
    def read(out="out"):
        with (tmp_path / out / "summary.csv").open(newline="") as file:
            return {row["recording"]: row for row in csv.DictReader(file)}

    return read
