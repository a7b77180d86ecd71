import math
from types import SimpleNamespace

import pytest

from rig_nodes import Measurements, Pose, RigError, Tick, Tracking
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.summary import HandErrors
from rig_nodes.spatial import quat, vec

SKELETON = Skeleton(Measurements())
SEGMENTS = SKELETON.segment_poses(Pose((5, 1, 1)), [0.0] * len(HINGES))
ROOM = Pose((4, 2, 0), quat.about(vec.Z, 1.0))


def errors_of(misses_m, first_tick):
    """The right hand misses by these distances, in a turned room. The left is not tracked."""
    errors = HandErrors(Measurements())
    for tick, miss_m in enumerate(misses_m, first_tick):
        tracked = ROOM.relative(SKELETON.grip(SEGMENTS, 1).moved((0, miss_m, 0)))
        state = SimpleNamespace(tick=tick, room=ROOM, segments=SEGMENTS, is_absent=False)
        errors.add(Tick(Tracking(tick, 0, None, (None, tracked)), None, state))
    return errors


def test_quantiles_are_right_to_a_part_in_a_thousand():
    errors = errors_of([n / 10_000 for n in range(1000, 0, -1)], first_tick=144)
    assert errors.quantile_m(0.5) == pytest.approx(0.05, rel=1e-3)
    assert errors.quantile_m(0.95) == pytest.approx(0.095, rel=1e-3)


def test_the_first_second_does_not_count():
    assert errors_of([1.0] * 144, first_tick=0).quantile_m(0.5) is None
    assert errors_of([1.0] * 144 + [0.0], first_tick=0).quantile_m(0.95) < 1e-5


def test_a_nan_hand_position_is_an_error():
    with pytest.raises(RigError, match="tick 200"):
        errors_of([math.nan], first_tick=200)
