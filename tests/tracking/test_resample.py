import math

import pytest

from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.tracking import Controls, Tracking
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.tracking.resample import count_ticks, to_ticks


def sample(time_s, head_x=0.0, hand_x=0.0, rotation=quat.IDENTITY, stick=0.0):
    hand = None if hand_x is None else Pose((hand_x, 0.0, 1.0))
    controls = (Controls(stick_y=stick), Controls())
    return Tracking(0, time_s, Pose((head_x, 0.0, 1.6), rotation), (hand, hand), controls)


def hand_xs(samples):
    return [tick.hands[1] and tick.hands[1].position[0] for tick in to_ticks(samples)]


def test_uneven_samples_of_a_steady_walk_become_even_ticks():
    ticks = list(to_ticks(sample(100 + t, head_x=t) for t in (0, 0.002, 0.05, 0.051, 0.7, 1)))
    assert [tick.tick for tick in ticks] == list(range(145))
    assert ticks[-1].time_s == pytest.approx(1)
    assert [t.head.position[0] for t in ticks] == pytest.approx([t.time_s for t in ticks])


@pytest.mark.parametrize("count", [1, 2, 3, 100, 145])
def test_rounded_times_at_the_tick_rate_neither_lose_nor_delay_a_tick(count):
    samples = [sample(round(n * TICK_S, 4), stick=n % 2) for n in range(count)]
    assert [tick.controls for tick in to_ticks(samples)] == [one.controls for one in samples]
    assert count_ticks(samples[-1].time_s) == count


def test_controls_hold_their_last_value():
    ticks = to_ticks([sample(0, stick=0.5), sample(3 * TICK_S, stick=1)])
    assert [tick.controls[0].stick_y for tick in ticks] == [0.5, 0.5, 0.5, 1]


def test_the_last_of_samples_that_share_a_time_counts():
    samples = [sample(0, hand_x=0.05), sample(0), sample(2 * TICK_S, hand_x=0.1)]
    assert hand_xs(samples) == pytest.approx([0, 0.05, 0.1])


def test_a_quaternion_that_changes_sign_does_not_spin():
    turned = tuple(-part for part in quat.about(vec.Z, 0.1))
    middle = list(to_ticks([sample(0), sample(2 * TICK_S, rotation=turned)]))[1]
    assert quat.heading_rad(middle.head.rotation) == pytest.approx(0.05)


def test_nothing_is_interpolated_to_or_from_a_lost_pose():
    samples = [sample(2 * n * TICK_S, hand_x=x) for n, x in enumerate((0.1, None, 0.2))]
    assert hand_xs(samples) == [0.1, 0.1, None, None, 0.2]


@pytest.mark.parametrize("rate_hz", [30, 60, 72, 90, 120])
@pytest.mark.parametrize(
    "jump",
    [{"head_x": 1.0}, {"rotation": quat.about(vec.Z, math.radians(45))}, {"hand_x": 1.0}],
    ids=["head moves", "head turns", "hand moves"],
)
def test_a_jump_is_held_and_the_hands_with_it(rate_hz, jump):
    before = sample(0)
    after = sample(1 / rate_hz, **{"hand_x": 0.1} | jump)
    held = [tick for tick in to_ticks([before, after]) if tick.time_s < after.time_s - 1e-9]
    assert len(held) > 1
    assert {(tick.head, tick.hands) for tick in held} == {(before.head, before.hands)}


@pytest.mark.parametrize("rate_hz", [30, 90, 120])
def test_a_hand_at_fifteen_metres_a_second_is_interpolated(rate_hz):
    xs = hand_xs(sample(n / rate_hz, hand_x=15 * n / rate_hz) for n in range(10))
    assert xs == pytest.approx([15 * n * TICK_S for n in range(len(xs))])


def test_no_samples_make_no_ticks():
    assert list(to_ticks([])) == []
