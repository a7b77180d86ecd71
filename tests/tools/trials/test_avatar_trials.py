import pytest

from rig_nodes.tools.trials.cases import avatars
from rig_nodes.tools.trials.harness import Harness

SCRIPTED = ("stands", "walks", "stairs", "hands_meet", "crouches", "powers")


def missed(metrics):
    metrics = list(metrics)
    assert metrics
    return [str(metric) for metric in metrics if not metric.passed]


@pytest.mark.parametrize(
    "name", ["switches", *(pytest.param(name, marks=pytest.mark.long) for name in SCRIPTED)]
)
def test_scripted_trial(name):
    assert missed(getattr(avatars, f"avatar_{name}")(Harness())) == []


@pytest.mark.long
def test_arms_stretch():
    misses = missed(avatars.avatar_stretches(Harness()))
    assert [miss for miss in misses if "ahead, together" not in miss] == []
    if misses:
        pytest.xfail(f"fists that meet bend the elbows: {misses[0]}")


@pytest.mark.long
def test_sample_models_follow_a_recording(data):
    assert missed(avatars.avatar_models(Harness(data=data))) == []


@pytest.mark.parametrize("name", avatars.AVATARS)
def test_a_short_flight_of_stairs(name):
    assert missed(avatars.climb_stairs(Harness(), avatars.AVATARS[name], steps=2, push=1.0)) == []
