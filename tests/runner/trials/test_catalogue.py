import pytest

from rig_nodes.runner.trials.catalogue import RECORDED, SCRIPTED
from rig_nodes.runner.trials.lab import PLAYERS, Lab

# Half a minute or more of standing. `rig trials --player` runs these for the other sizes.
LONG = {"stands_still", "stands_on_slope", "moving_ground"}


def missed(trial, lab):
    figures = list(trial(lab))
    assert figures
    return [str(figure) for figure in figures if not figure.passed]


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", RECORDED)
def test_recorded_trial(name, data):
    assert missed(RECORDED[name], Lab(data=data)) == []


@pytest.mark.parametrize(
    ("name", "player"),
    [(name, player) for name in SCRIPTED for player in (["default"] if name in LONG else PLAYERS)],
)
def test_scripted_trial(name, player):
    assert missed(SCRIPTED[name], Lab(PLAYERS[player])) == []
