"""The stick crouch, and seated play."""

from dataclasses import replace

import numpy as np
import pytest

from rig_nodes.signals.clock import TICK_S
from rig_nodes.tracking.sources.script import Script

DOWN, UP = (0.0, -1.0), (0.0, 1.0)
STANDING_M = 1.638


def eyes_m(run):
    return np.array([each.target.head.position[2] - each.target.floor_z_m for each in run])


def double_flick(second_s=0.1):
    return Script().sticks(0.1, right=DOWN).wait(0.1).sticks(second_s, right=DOWN)


def test_the_crouch_is_in_proportion_and_ends_with_the_pull(posed):
    half, full = (eyes_m(posed(Script().sticks(1.5, right=(0, y)).wait(2))) for y in (-0.6, -1))
    assert STANDING_M - full.min() == pytest.approx(0.62, abs=0.01)
    assert STANDING_M - half.min() == pytest.approx(0.31, abs=0.01)
    assert full[-1] == pytest.approx(STANDING_M, abs=1e-4)


def test_a_stick_crouch_leans_the_torso(posed):
    assert posed(Script().sticks(1.5, right=DOWN))[-1].lean_deg > 15


def test_turning_does_not_crouch(posed):
    assert np.ptp(eyes_m(posed(Script().sticks(0.5, right=(0.85, -0.5))))) == 0


def test_slow_pulls_do_not_lock(posed):
    script = Script().sticks(0.1, right=DOWN).wait(0.6).sticks(0.6, right=DOWN).wait(0.1)
    run = posed(script.sticks(0.1, right=DOWN).wait(1.5))
    assert eyes_m(run)[-1] == pytest.approx(STANDING_M, abs=1e-3)


def test_a_double_flick_locks_then_crawls_then_lies_down_and_up_unlocks(posed):
    script = double_flick().wait(1.2)
    ends = [script.tick_count]
    for seconds, stick in ((0.2, DOWN), (1.3, DOWN), (0.1, UP)):
        ends.append(script.sticks(seconds, right=stick).wait(2.3).tick_count)
    eyes = eyes_m(posed(script))
    assert eyes[np.array(ends) - 1] == pytest.approx([1.016, 0.557, 0.2, STANDING_M], abs=0.005)
    assert eyes.min() >= 0.2 - 1e-9
    assert np.abs(np.diff(eyes)).max() / TICK_S < 1.5
    assert np.abs(np.diff(eyes, 2)).max() / TICK_S**2 < 6


def test_really_ducking_while_prone_keeps_the_eyes_off_the_floor(posed):
    script = double_flick(2.5)
    eyes = eyes_m(posed(script.move(0.5, script.head((0.09, 0, 1.0))).wait(0.3)))
    assert eyes.min() == pytest.approx(0.2)
    assert eyes[-1] == pytest.approx(0.2, abs=1e-3)


def test_a_seated_player_stands_and_can_still_duck(posed):
    script = Script()
    script.move(1, script.head((0.09, 0, STANDING_M - 0.2)))
    down = (0.0, 0.0, -0.45)
    sitting = [
        replace(s, head=s.head.moved(down), hands=tuple(h.moved(down) for h in s.hands))
        for s in script
    ]
    run = posed(sitting, seated=True)
    assert eyes_m(run)[[0, -1]] == pytest.approx([STANDING_M, STANDING_M - 0.2])
    assert run[0].target.angles_rad == pytest.approx(posed(script)[0].target.angles_rad, abs=1e-6)
    found_late = posed(
        [replace(sitting[0], head=None)] + [replace(sitting[0], time_s=t) for t in (0.1, 2, 4)],
        seated=True,
    )
    assert eyes_m(found_late)[-1] == pytest.approx(STANDING_M)
    not_lifted = posed([replace(sitting[0], time_s=t) for t in (0, 1)])
    assert not_lifted[-1].target.posture == "sitting_on_chair"
