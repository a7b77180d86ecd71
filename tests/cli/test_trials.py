import subprocess
import sys
from pathlib import Path

import av


def trials(*arguments):
    command = [Path(sys.executable).with_name("rig"), "trials", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_prints_figures_and_films(tmp_path):
    done = trials("snap_turn", "--film", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "turned right by" in done.stdout
    assert done.stdout.endswith("1 passed, 0 failed, 0 skipped\n")
    with av.open(tmp_path / "snap_turn_1.mp4") as film:
        assert film.streams.video[0].frames >= 45


def test_a_trial_without_its_recordings_is_skipped(tmp_path):
    done = trials("follows_vr", "--data", tmp_path)
    assert done.stdout.endswith("0 passed, 0 failed, 1 skipped\n")


def test_an_unknown_trial_is_bad_usage():
    done = trials("stair")
    assert done.returncode == 2
    assert "did you mean stairs" in done.stderr
