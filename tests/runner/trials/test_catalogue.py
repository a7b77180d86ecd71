import pytest

from rig_nodes.runner.trials.catalogue import RECORDED, SCRIPTED
from rig_nodes.runner.trials.lab import PLAYERS, Lab


def missed(trial, lab):
    figures = list(trial(lab))
    assert figures
    return [str(figure) for figure in figures if not figure.passed]


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_trial(name, data):
    assert missed(RECORDED[name], Lab(data=data)) == []


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("name", SCRIPTED)
def test_scripted_trial(name, player):
    assert missed(SCRIPTED[name], Lab(PLAYERS[player])) == []
