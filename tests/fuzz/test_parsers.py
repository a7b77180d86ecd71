import random
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

HARNESS = Path(__file__).with_name("parsers.py")
PARSERS = runpy.run_path(str(HARNESS))
NAMES = list(PARSERS["SEEDS"])


@pytest.mark.parametrize("name", NAMES)
def test_a_file_with_words_changed_gives_a_result_or_a_clear_refusal(tmp_path, name):
    rng, outcomes = random.Random(0), Counter()
    for _ in range(300):
        seed = rng.choice(PARSERS["SEEDS"][name])
        (tmp_path / "input").write_bytes(PARSERS["changed"](name, seed, rng))
        outcomes[PARSERS["parse"](name, tmp_path / "input")] += 1
    assert min(outcomes[True], outcomes[False]) > 10


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
def test_atheris_finds_no_other_outcome(tmp_path, name):
    pytest.importorskip("atheris", reason="`make test-long` installs atheris")
    runs = 50_000 if name in PARSERS["TEXTS"] else 15_000
    command = [sys.executable, HARNESS, name, tmp_path, "-seed=1", f"-runs={runs}", "-timeout=20"]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert f"Done {runs} runs" in done.stderr
