import random
import re
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

HARNESS = Path(__file__).with_name("parsers.py")
PARSERS = runpy.run_path(str(HARNESS))
NAMES = list(PARSERS["SEEDS"])
AWKWARD = ["", "0", "-0", "1e-320", "1e9", "-1e308", "nan", "\n", '"', "{", "}", "\0", "é", ";"]


@pytest.mark.parametrize("name", NAMES)
def test_a_file_with_words_changed_gives_a_result_or_a_clear_refusal(tmp_path, name):
    rng, outcomes = random.Random(0), Counter()
    for _ in range(300):
        words = re.split(r"([\s,;])", rng.choice(PARSERS["SEEDS"][name]))
        for _ in range(rng.randint(1, 2)):
            words[rng.randrange(len(words))] = rng.choice([*AWKWARD, rng.choice(words)])
        (tmp_path / "input").write_text("".join(words))
        outcomes[PARSERS["parse"](name, tmp_path / "input")] += 1
    assert min(outcomes[True], outcomes[False]) > 10


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
def test_atheris_finds_no_other_outcome(tmp_path, name):
    pytest.importorskip("atheris", reason="`make test-long` installs atheris")
    command = [sys.executable, HARNESS, name, tmp_path, "-seed=1", "-runs=50000", "-timeout=20"]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    assert "Done 50000 runs" in done.stderr
