import pytest

from rig_nodes.anatomy.measurements import Measurements, default_mass_kg
from rig_nodes.tools.trials.cases.random_handling import random_handling
from rig_nodes.tools.trials.catalogue import (
    ASSEMBLIES,
    FORCES,
    HANDLING,
    RECORDED,
    ROUGH_PLAY,
    SCRIPTED,
    SELF_CONTACT,
    TRIALS,
)
from rig_nodes.tools.trials.harness import PLAYERS, Harness

# `make test-long` runs these, and the rest for the other sizes.
LONG = {
    *("squats_like_a_person", "walks_on_its_feet"),
    *("follows_hard_vr", "follows_mocap", "follows_late_vr"),
    *("stands_still", "stands_on_slope", "moving_ground"),
    *("touches_itself", "never_traps_itself"),
    *("crawls", "swings_on_rope", "settles_on_rope", "stick_crouch", "sits_down"),
    *("falls_far", "runs_into_wall", "walks_holding_ledge", "clears_stair_edges"),
    *("gets_up_under_shelf", "jumps_up", "holds_wall_with_rail", "falls_past_ladder"),
    *("heaves_too_much", "wedged_in_gap", "rests_hand_in_wall", "parts_from_hold"),
}
QUICK_FOR_EVERY_SIZE = {"lean_over_table", "hands_meet"}


def case(name, player="default"):
    is_quick = name not in LONG and (player == "default" or name in QUICK_FOR_EVERY_SIZE)
    marks = [] if is_quick else [pytest.mark.long]
    return pytest.param(name, player, marks=marks)


def missed(metrics):
    metrics = list(metrics)
    assert metrics
    return [str(metric) for metric in metrics if not metric.passed]


@pytest.mark.parametrize(("name", "player"), [case(name) for name in RECORDED])
def test_recorded_trial(name, player, data):
    assert missed(TRIALS[name](Harness(PLAYERS[player], data=data))) == []


@pytest.mark.parametrize(
    ("name", "player"),
    [
        *(
            case(name, player)
            for name in SCRIPTED | HANDLING | ROUGH_PLAY | ASSEMBLIES | FORCES | SELF_CONTACT
            for player in PLAYERS
            if name != "random_handling" and (name != "random_play" or player == "default")
        ),
    ],
)
def test_scripted_trial(name, player):
    assert missed(TRIALS[name](Harness(PLAYERS[player]))) == []


@pytest.mark.parametrize("name", ["hands_meet", "two_hands_on_pole"])
def test_thick_forearms_let_the_hands_meet(name):
    assert missed(TRIALS[name](Harness(Measurements(1.55, 60.0)))) == []


@pytest.mark.long
def test_ten_minutes_of_random_handling():
    assert missed(random_handling(Harness())) == []


def test_one_run_of_random_handling():
    assert missed(random_handling(Harness(), seconds=1.0, seed=1)) == []


@pytest.mark.long
@pytest.mark.parametrize("height_m", [1.35, 1.42, 1.62, 1.8, 1.98, 2.02])
def test_feet_clear_stair_edges_however_the_stride_meets_them(height_m):
    person = Measurements(height_m, default_mass_kg(height_m))
    assert missed(TRIALS["clears_stair_edges"](Harness(person))) == []
