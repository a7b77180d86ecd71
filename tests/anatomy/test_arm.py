import math
import random
from itertools import pairwise

import pytest

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.joints import ARMS, HINGES, UPPER_BODY
from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.anatomy.wrist import Wrist
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose

SKELETON = Skeleton(Measurements())


def forward(side, arm_angles):
    """The grip, and the direction of the upper arm, in the chest's frame."""
    angles = [0.0] * UPPER_BODY.stop
    angles[ARMS[side]] = arm_angles
    segments = SKELETON.segment_poses(ORIGIN, angles)
    shoulder, elbow = (segments[index].position for index in ARM_SEGMENTS[side][1:3])
    return segments[CHEST].relative(SKELETON.grip(segments, side)), vec.sub(elbow, shoulder)


def random_angles(draw, side, margin):
    parts = (draw.uniform(margin, 1 - margin) for _ in range(9))
    hinges = zip(HINGES[ARMS[side]], parts, strict=True)
    return [h.lower_rad + part * (h.upper_rad - h.lower_rad) for h, part in hinges]


@pytest.mark.parametrize("side", [0, 1])
def test_it_inverts_forward_kinematics(side):
    draw, arm = random.Random(1), Arm(SKELETON.proportions, side)
    for _ in range(200):
        angles = random_angles(draw, side, 0.01)
        grip, toward = forward(side, angles)
        assert arm.angles(grip, *angles[:2], toward) == pytest.approx(angles, abs=1e-6)


@pytest.mark.parametrize("side", [0, 1])
def test_position_is_kept_whatever_rotation_is_asked_for(side):
    draw, arm = random.Random(2), Arm(SKELETON.proportions, side)
    for _ in range(300):
        angles = random_angles(draw, side, 0.3)
        grip, toward = forward(side, angles)
        asked = Pose(grip.position, quat.normalised(tuple(draw.gauss(0, 1) for _ in range(4))))
        reached, _ = forward(side, arm.angles(asked, *angles[:2], toward))
        assert math.dist(reached.position, asked.position) < 1e-4


def test_a_bent_wrist_straightens_to_reach():
    arm = Arm(SKELETON.proportions, 0)
    goal = vec.add(arm.clavicle(0, 0).position, (arm.straight_m + 0.04, 0.0, 0.0))
    reached, _ = forward(0, arm.angles(Pose(goal), 0, 0, (0.0, 0.0, -1.0)))
    assert math.dist(reached.position, goal) < 1e-6


def test_the_elbow_swivels_where_the_shoulder_cannot():
    arm = Arm(SKELETON.proportions, 0)
    grip, toward = forward(0, [0, 0, 1.0, 1.2, 0, 1.6, 0, 0, 0])
    for turn_rad in range(6):
        line = vec.unit(vec.sub(grip.position, arm.clavicle(0, 0).position))
        reached, _ = forward(
            0, arm.angles(grip, 0, 0, quat.rotate(quat.about(line, turn_rad), toward))
        )
        assert math.dist(reached.position, grip.position) < 1e-4


@pytest.mark.parametrize("swing", [(0.0, 0.0, 0.0), (0.8, 0.3, 0.0), (0.2, 1.6, 0.0)])
def test_the_wrist_does_not_jump_as_the_hand_turns_right_round(swing):
    wrist, bent = Wrist("left_forearm_twist"), quat.from_rotation_vector(swing)
    turns = (quat.multiply(bent, quat.about(vec.Z, math.radians(d))) for d in range(361))
    angles = [wrist.nearest(turn)[0] for turn in turns]
    assert max(math.dist(*pair) for pair in pairwise(angles)) < math.radians(12)
