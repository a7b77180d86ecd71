import pytest

from rig_nodes.tools.trials.cases.blows import npc_hit_with_hammer
from rig_nodes.tools.trials.cases.npcs import drags_fallen_rig, npc_falls_and_gets_up
from rig_nodes.tools.trials.catalogue import NPCS
from rig_nodes.tools.trials.harness import PLAYERS, Harness

QUICK = {"npc_resists_push", "npc_obeys_commands"}
FOR_EVERY_SIZE = ("npc_falls_and_gets_up", "npc_obeys_commands")


def missed(metrics):
    metrics = list(metrics)
    assert metrics
    return [str(metric) for metric in metrics if not metric.passed]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.long) for name in NPCS]
)
def test_trial(name):
    assert missed(NPCS[name](Harness())) == []


def test_a_short_drag():
    assert missed(drags_fallen_rig(Harness(), seconds=0.9)) == []


def test_two_blows_of_a_hammer():
    assert missed(npc_hit_with_hammer(Harness(), blows=2)) == []


def test_one_hard_shove():
    assert missed(npc_falls_and_gets_up(Harness(), (180,))) == []


@pytest.mark.long
@pytest.mark.parametrize("player", ["small", "large"])
@pytest.mark.parametrize("name", FOR_EVERY_SIZE)
def test_trial_at_another_size(name, player):
    assert missed(NPCS[name](Harness(PLAYERS[player]))) == []
