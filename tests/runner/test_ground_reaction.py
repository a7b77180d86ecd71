"""Poses are given, and the pelvis's wrench and the joint torques for them come from Pinocchio."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rig_nodes import Measurements, Pose, Rig
from rig_nodes.anatomy.dynamics import STILL, Dynamics
from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.segments import LEG_SEGMENTS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.ground_reaction import ground_reaction
from rig_nodes.runner.trace_groups import GROUPS, Sample
from rig_nodes.scene.model import ENDLESS_FLOOR
from rig_nodes.signals.contact_forces import ContactForceRow
from rig_nodes.spatial import quat, vec
from rig_nodes.tracking.sources.script import Script

SKELETON = Skeleton(Measurements(1.68, 62.6))
WEIGHT_N = 62.6 * 9.81


@pytest.fixture(scope="module")
def posed():
    with Rig() as rig:
        standing = list(rig.play(Script().wait(0.02)))[-1].state

    def state(tilt_deg=0.0, acceleration=vec.ZERO, planted=(True, True), **angles_deg):
        """An angle's name may leave out the side, for both."""
        angles = np.radians(
            [angles_deg.get(h.name, angles_deg.get(h.name.partition("_")[2], 0)) for h in HINGES]
        )
        pelvis = Pose((1.0, 2.0, 1.0), quat.about(vec.Y, math.radians(tilt_deg)))
        dynamics = Dynamics(SKELETON, (0.0, 0.0, -9.81))
        dynamics.set_pose(pelvis.rotation, angles)
        effort = dynamics.effort(STILL, STILL._replace(linear=acceleration))
        return replace(
            standing,
            segments=tuple(SKELETON.segment_poses(pelvis, angles.tolist())),
            angles_rad=angles,
            torques_nm=effort.hinges,
            support_force_n=effort.linear,
            support_torque_nm=effort.angular,
            planted=planted,
        )

    return state


def in_the_published_squat(posed, **more):
    """docs/reference/forces.md has the source. The values are the means of the two sides."""
    trunk = {"waist_bend": 24.1, "shoulder_raise": 112, "elbow": 91}
    legs = {"hip_forward": 106.4, "knee": 101.1, "ankle_down": -21.5}
    state = posed(26.8, (0.0, 0.0, 1.7), **trunk, **legs, **more)
    return ground_reaction(state, SKELETON).weight_bearing_torques_nm


def test_hip_and_knee_sum_to_the_measured_torque_for_the_subject_s_thigh(posed):
    """The sum is the load times the thigh's length, wherever the trunk's mass lies."""
    torques_nm = in_the_published_squat(posed, hip_out=13.4)
    sum_nm = -(torques_nm["left_hip_forward"] + torques_nm["left_knee"])
    assert sum_nm * 0.3825 / SKELETON.proportions.thigh_m == pytest.approx(47.8 + 55.9, rel=0.03)


def test_the_pose_of_a_published_squat_gives_its_measured_torques(posed):
    torques_nm = in_the_published_squat(posed)
    assert -torques_nm["left_knee"] == pytest.approx(55.9, abs=5)
    assert -torques_nm["left_ankle_down"] == pytest.approx(4.4, abs=5)
    assert -torques_nm["left_hip_forward"] == pytest.approx(47.8, abs=15)


@pytest.mark.parametrize("planted", [(True, True), (True, False), (False, True)])
def test_the_feet_give_the_pelvis_s_wrench_on_uneven_footing(posed, planted):
    angles = {"left_hip_forward": 60, "left_knee": 70, "right_hip_out": 10, "waist_side": 9}
    state = posed(10, (1.5, -0.8, 2.0), planted, **angles)
    feet, hips = ground_reaction(state, SKELETON).feet, np.array(state.segments[0].position)
    moments_nm = [
        np.cross(foot.centre_of_pressure - hips, foot.force_n) + foot.free_moment_nm
        for foot in feet
    ]
    assert np.sum([foot.force_n for foot in feet], axis=0) == pytest.approx(state.support_force_n)
    assert np.sum(moments_nm, axis=0) == pytest.approx(state.support_torque_nm)
    assert tuple(foot.force_n[2] > 0 for foot in feet) == planted
    assert all(foot.free_moment_nm[:2] == pytest.approx((0, 0), abs=1e-9) for foot in feet)


def test_on_one_leg_the_ankle_bears_the_weight_s_moment_and_a_person_would_tip(posed):
    state = posed(planted=(True, False))
    reaction = ground_reaction(state, SKELETON)
    out_m = state.segments[LEG_SEGMENTS[0][-1]].position[1] - 2.0
    assert reaction.weight_bearing_torques_nm["left_ankle_roll"] == pytest.approx(
        WEIGHT_N * out_m, rel=0.001
    )
    assert reaction.feet[0].beyond_sole_m == pytest.approx(out_m - 0.5 * 0.055 * 1.68)
    assert reaction.weight_bearing_torques_nm["right_ankle_roll"] == pytest.approx(0, abs=1e-9)


def test_there_is_none_unless_the_feet_give_the_support_and_it_is_zero_in_the_air(posed):
    assert ground_reaction(posed(planted=(False, False)), SKELETON) is None
    assert ground_reaction(posed(knee=90), SKELETON) is None
    flying = replace(posed(0, (0, 0, -9.81), (False, False), knee=30), grounded=False)
    reaction = ground_reaction(flying, SKELETON)
    assert [foot.force_n for foot in reaction.feet] == [pytest.approx((0, 0, 0))] * 2
    assert list(reaction.weight_bearing_torques_nm.values()) == pytest.approx([0] * 12)


def columns(group, state):
    values = GROUPS[group].values(Sample(state, ENDLESS_FLOOR, SKELETON))
    return dict(zip(GROUPS[group].columns, values, strict=True))


def test_each_value_is_in_the_column_of_its_name(posed):
    state = posed(planted=(False, True))
    ground = columns("ground_reaction", state)
    assert (ground["left_ground_force_z"], ground["right_cop_y"]) == pytest.approx((0, 2))
    assert ground["right_ground_force_z"] == pytest.approx(WEIGHT_N, abs=0.1)
    assert ground["weight_bearing_torque_right_ankle_roll"] > 40
    head = ContactForceRow(4, 0, -1, vec.ZERO, vec.Z, 5.0, (1.0, 0.0, 0.0))
    rows = (head, head, head._replace(segment=12, through=2), head._replace(segment=19))
    values = columns("contacts", replace(state, contact_forces=rows))
    assert {name: each for name, each in values.items() if each} == {
        **{"other_normal_z": 10, "right_held_normal_z": 5, "left_hand_normal_z": 5},
        **{f"{part}_touching": "floor" for part in ("other", "right_held", "left_hand")},
        **{"other_friction_x": 2, "right_held_friction_x": 1, "left_hand_friction_x": 1},
    }
