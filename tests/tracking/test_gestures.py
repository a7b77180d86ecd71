import math

import pytest

from rig_nodes.signals.tracking import Controls
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.tracking.gestures import Gestures
from rig_nodes.tracking.hand_shape import FINGERS, JOINT, JOINT_NAMES

HEAD = Pose((0.0, 0.0, 1.6))


def hand(closed=(), thumb_on=None, at=(0.3, 0.0, 1.1)):
    """Palm down, with the fingers along x."""
    points = dict.fromkeys(JOINT_NAMES, vec.ZERO) | {"thumb_tip": (0.05, 0.1, 0.0)}
    for row, finger in enumerate(FINGERS):
        bend_rad = math.radians(70 if finger in closed else 15)
        first, point = JOINT[f"{finger}_metacarpal"], (0.03, 0.03 - 0.022 * row, 0.0)
        for step, name in enumerate(JOINT_NAMES[first : first + 5]):
            points[name] = point
            bone = quat.rotate(quat.about(vec.Y, step * bend_rad), vec.X)
            point = vec.add_scaled(point, bone, 0.035)
    if thumb_on:
        points["thumb_tip"] = points[f"{thumb_on}_tip"]
    return tuple(Pose(vec.add(at, points[name])) for name in JOINT_NAMES)


@pytest.mark.parametrize(
    ("joints", "controls"),
    [
        (hand(), Controls()),
        (hand(FINGERS[1:]), Controls(grip=1.0)),
        (hand(["index"]), Controls(trigger=1.0)),
        (hand(FINGERS), Controls(grip=1.0, trigger=1.0)),
        (hand(thumb_on="index"), Controls(trigger=1.0)),
        (hand(["ring", "little"], thumb_on="little"), Controls(primary=True)),
        (hand(FINGERS, thumb_on="little"), Controls(grip=1.0, trigger=1.0)),
    ],
)
def test_a_hands_shape_is_read_as_controls(joints, controls):
    assert Gestures().step(0.0, HEAD, joints) == controls


@pytest.mark.parametrize(
    ("yaw_deg", "push_m", "stick"),
    [
        (0, (0.05, 0.0, 0.0), (0.0, 0.5)),
        (0, (0.0, -0.3, 0.0), (1.0, 0.0)),
        (90, (0.0, 0.1, 0.0), (0.0, 1.0)),
        (0, (0.0, 0.0, 0.2), (0.0, 0.0)),
    ],
)
def test_pinching_the_middle_finger_makes_the_hand_a_stick(yaw_deg, push_m, stick):
    gestures, head = Gestures(), Pose(HEAD.position, quat.about(vec.Z, math.radians(yaw_deg)))
    assert gestures.step(0.0, head, hand(thumb_on="middle", at=vec.ZERO)) == Controls()
    pushed = gestures.step(0.1, head, hand(thumb_on="middle", at=push_m))
    assert pushed[:2] == pytest.approx(stick)
    assert gestures.step(0.2, head, hand(at=push_m)) == Controls()


def test_stepping_across_the_room_does_not_push_the_stick():
    gestures, step = Gestures(), (0.5, 0.25, 0.0)
    gestures.step(0.0, HEAD, hand(thumb_on="middle", at=vec.ZERO))
    assert gestures.step(0.1, HEAD.moved(step), hand(thumb_on="middle", at=step)) == Controls()


def test_the_primary_button_lasts_until_a_fist_has_closed_on_a_holster():
    gestures = Gestures()
    gestures.step(0.0, HEAD, hand(thumb_on="little"))
    assert gestures.step(1.0, HEAD, hand(FINGERS[1:])) == Controls(grip=1.0, primary=True)
    assert not gestures.step(1.6, HEAD, hand()).primary


def test_a_hand_that_is_lost_holds_on_and_stops_walking():
    gestures = Gestures()
    gestures.step(0.0, HEAD, hand(FINGERS))
    assert gestures.step(9.0, HEAD, ()) == Controls(grip=1.0)
    for joints in (hand(), hand(thumb_on="middle"), hand(thumb_on="middle", at=(0.5, 0.0, 1.1))):
        walking = gestures.step(9.1, HEAD, joints)
    assert walking.stick_y == 1.0
    assert gestures.step(9.2, HEAD, ()) == Controls()
