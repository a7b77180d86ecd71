import pytest

from rig_nodes.runner.pacing import MAX_CATCH_UP_TICKS, Pacer
from rig_nodes.signals.clock import TICK_S


def paced(work_ticks):
    """The pacer, and when each tick began, if each takes this many ticks of wall time."""
    now_s = 0.0

    def sleep(seconds):
        nonlocal now_s
        now_s += seconds

    pacer = Pacer(lambda: now_s, sleep)
    starts = []
    for work in pacer.pace(work_ticks):
        starts.append(now_s / TICK_S)
        sleep(work * TICK_S)
    return pacer, starts


def test_quick_ticks_wait_for_the_clock_which_starts_after_the_first():
    pacer, starts = paced([100, 0.3, 0.9, 0.1])
    assert starts == pytest.approx([0, 101, 102, 103])
    assert (pacer.late_ticks, pacer.dropped_ticks) == (0, 0)


def test_a_short_stall_is_caught_up():
    pacer, starts = paced([0, 5.5, *[0] * 10])
    assert starts[-1] == pytest.approx(11)
    assert (pacer.late_ticks, pacer.dropped_ticks) == (4, 0)


def test_a_long_stall_gives_up_wall_time_and_no_sample():
    pacer, starts = paced([0, 101.5, *[0] * 20])
    assert pacer.dropped_ticks == 100 - MAX_CATCH_UP_TICKS
    assert starts[-1] == pytest.approx(21 + pacer.dropped_ticks)
