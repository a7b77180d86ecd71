import math

import pytest

from rig_nodes.spatial.scalar import soft_clamp
from rig_nodes.true_body.smoothing import Smoothed


@pytest.mark.parametrize("steps", [1, 7, 300])
def test_a_ramp_gives_the_analytic_response_at_any_rate(steps):
    smoothed, lag_s, end_s = Smoothed(0.2), 0.1, 0.3
    smoothed.step(0.0, 0.0)
    for step in range(1, steps + 1):
        value = smoothed.step(end_s * step / steps, end_s / steps)
    assert value == pytest.approx(end_s - 2 * lag_s + (2 * lag_s + end_s) * math.exp(-3))


def test_a_soft_clamp_leaves_the_middle_alone_and_reaches_its_limits():
    values = [soft_clamp(value, -1.0, 1.0, 0.2) for value in (-5.0, 0.7, 1.0, 1.2)]
    assert values == pytest.approx([-1.0, 0.7, 0.95, 1.0])
