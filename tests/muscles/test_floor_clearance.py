from rig_nodes import Measurements, Pose
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.muscles.floor_clearance import FloorClearance

STRAIGHT = (0.0,) * 6
LOW_HIPS = Pose((0.0, 0.0, 0.3))


def hip_out_rad(foot_z_m):
    clearance = FloorClearance(Skeleton(Measurements(1.75, 65)), 0)
    return clearance.applied(STRAIGHT, LOW_HIPS, Pose((0.0, 0.1, foot_z_m)), 0.0)[1]


def test_a_knee_splays_to_stay_on_the_floor():
    assert hip_out_rad(0.07) > 0.5


def test_a_leg_that_hangs_beside_a_ledge_does_not_splay():
    assert hip_out_rad(-0.55) == 0.0
