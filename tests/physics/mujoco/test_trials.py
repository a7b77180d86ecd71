from dataclasses import replace

import pytest

from rig_nodes.tools.trials.catalogue import (
    ASSEMBLIES,
    HANDLING,
    RECORDED,
    ROUGH_PLAY,
    SCRIPTED,
    TRIALS,
)

QUICK = {
    *("hands_meet", "snap_turn", "low_ceiling", "fall"),
    *("arms_length", "mantles_ledge", "holds_with_forearms"),
    *("turns_by_wall", "hands_over", "reports_events", "opens_door"),
}


def missed(name, harness):
    figures = list(TRIALS[name](harness))
    assert figures
    return [str(figure) for figure in figures if not figure.passed]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in QUICK else pytest.mark.long)
        for name in SCRIPTED | HANDLING | ROUGH_PLAY | ASSEMBLIES
    ],
)
@pytest.mark.timeout(900)
def test_scripted_trial(name, harness):
    assert missed(name, harness) == []


@pytest.mark.long
@pytest.mark.parametrize("name", RECORDED)
def test_recorded_trial(name, harness, data):
    assert missed(name, replace(harness, data=data)) == []
