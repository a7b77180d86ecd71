from dataclasses import replace

import pytest

from rig_nodes import Measurements, Rig, RigConfig
from rig_nodes.anatomy.segments import CHEST, HANDS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.blocking import Contacts
from rig_nodes.ground.room import Room
from rig_nodes.signals.body_state import Contact
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.tracking.sources.script import Script

AHEAD, BACK = (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)


@pytest.fixture(scope="module")
def tick():
    with Rig(RigConfig(Measurements())) as rig:
        return rig.step(next(iter(Script(Measurements()).wait(0.1))))


def test_a_wall_that_the_arms_have_left_does_not_stop_the_walk(tick):
    contacts = Contacts(Skeleton(Measurements()))

    def press(normal, force_n):
        state = replace(tick.state, contacts=(Contact(HANDS[0], 0, AHEAD, normal, 0.0, force_n),))
        contacts.push_back(Room(ORIGIN), tick.target, state)

    press(AHEAD, 1000.0)
    assert contacts.allowed(BACK) == (0.0, 0.0, 0.0)
    press(BACK, 150.0)
    assert contacts.allowed(BACK) == BACK


@pytest.mark.parametrize(("chest_n", "moves"), [(0.0, True), (900.0, False)])
def test_a_loose_thing_that_is_clasped_does_not_move_the_room(tick, chest_n, moves):
    arm = Contact(HANDS[0], 1, AHEAD, AHEAD, 0.0, 1000.0, static=False)
    chest = Contact(CHEST, 1, AHEAD, BACK, 0.0, chest_n, static=False)
    room = Room(Pose((-0.1, 0.0, 0.0)))
    state = replace(tick.state, contacts=(arm, chest))
    Contacts(Skeleton(Measurements())).push_back(room, tick.target, state)
    assert (room.pose.position[0] > -0.1) == moves
