import math

import pytest

from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import HEAD
from rig_nodes.anatomy.skeleton import Skeleton, landmarks
from rig_nodes.errors import InputError
from rig_nodes.spatial.pose import Pose
from rig_nodes.tracking.profile import read_profile, write_profile


def standing(skeleton):
    pelvis = Pose((0.0, 0.0, skeleton.proportions.hip_height_m))
    return skeleton.segment_poses(pelvis, [0.0] * len(HINGES))


def test_an_avatar_that_gives_only_its_height_is_built_like_a_person():
    worn = Skeleton(Measurements(1.5, 45.0, avatar=Avatar(1.75)))
    person = Skeleton(Measurements())
    assert worn.fits(standing(person))
    assert [s.mass_kg for s in worn.segments] == pytest.approx([s.mass_kg for s in person.segments])
    assert (worn.cap_scale, worn.pace, worn.view_scale) == pytest.approx((1.0, 1.0, 1.75 / 1.5))


def test_the_skeleton_has_the_numbers_that_are_given_and_fills_in_the_rest():
    avatar = Avatar(
        1.0, 30.0, hip_height_m=0.3, head_height_m=0.7, shoulder_width_m=0.4, arm_length_m=0.5
    )
    skeleton = Skeleton(Measurements(avatar=avatar))
    poses = standing(skeleton)
    points = landmarks(poses)
    assert points["left_hip"][2] == pytest.approx(0.3)
    assert points["left_knee"][2] == pytest.approx(0.3 * 0.285 / 0.53)
    assert math.dist(points["left_shoulder"], points["right_shoulder"]) == pytest.approx(0.4)
    assert math.dist(points["left_shoulder"], points["left_wrist"]) == pytest.approx(0.5)
    assert poses[HEAD].position[2] == pytest.approx(0.7)
    assert skeleton.eyes(poses).position[2] == pytest.approx(skeleton.eye_height_m)
    assert sum(segment.mass_kg for segment in skeleton.segments) == pytest.approx(30.0)
    (skull,) = skeleton.segments[HEAD].colliders
    crown_m = 0.7 + skull.pose.position[2] + skull.shaft_m / 2 + skull.radius_m
    assert crown_m == pytest.approx(1.0, abs=0.01)
    assert not skeleton.fits(standing(Skeleton(Measurements())))


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ({"height_m": 170}, "height_m is 170; expected 0.5 to 3.5"),
        ({"height_m": math.nan}, "height_m is nan"),
        ({"mass_kg": 0}, "mass_kg is 0"),
        ({"speed": 0}, "speed is 0"),
        ({"hip_height_m": 0.6, "waist_height_m": 0.5}, "waist_height_m is 0.5; expected 0.608"),
        ({"hip_height_m": 0.6, "knee_height_m": 0.55}, "knee_height_m is 0.55"),
        ({"hip_height_m": 0.1}, "hip_height_m is 0.1"),
        ({"arm_length_m": 0.3, "upper_arm_m": 0.29}, "upper_arm_m is 0.29"),
    ],
)
def test_numbers_that_make_no_body_are_refused(numbers, cause):
    with pytest.raises(InputError, match=cause):
        Avatar(**{"height_m": 1.0, **numbers})


def test_a_calibration_in_an_avatar_saves_the_person(tmp_path):
    person = Measurements(1.6, 55.0, 0.52)
    write_profile(tmp_path / "me.yaml", person.wearing(Avatar(0.9, 30.0)))
    assert read_profile(tmp_path / "me.yaml") == person
