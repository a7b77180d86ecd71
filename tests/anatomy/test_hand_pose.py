import pytest

from rig_nodes.anatomy.hand_pose import OPEN, finger_curls

INDEX, MIDDLE = 1, 2


def test_the_trigger_curls_the_index_and_the_grip_the_rest():
    grip, trigger = finger_curls(1, 0), finger_curls(0, 1)
    assert finger_curls(0, 0) == OPEN
    assert grip[INDEX] < 0.2 < 0.9 < grip[MIDDLE]
    assert trigger[MIDDLE] < 0.2 < 0.9 < trigger[INDEX]
    assert finger_curls(1, 1) == (1, 1, 1, 1, 1)
    assert finger_curls(0.5, 0) == pytest.approx([curl / 2 for curl in grip])


def test_fingers_close_less_round_a_thicker_thing():
    thin, thick, flat = (finger_curls(1, 0, radius)[MIDDLE] for radius in (0.01, 0.04, 0.2))
    assert 1 == thin > thick > flat > 0
