from dataclasses import replace

from rig_nodes import Measurements, Rig, RigConfig
from rig_nodes.anatomy.segments import HANDS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.blocking import Contacts
from rig_nodes.ground.room import Room
from rig_nodes.signals.body_state import Contact
from rig_nodes.spatial.pose import ORIGIN
from rig_nodes.tracking.sources.script import Script

AHEAD, BACK = (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)


def test_a_wall_that_the_arms_have_left_does_not_stop_the_walk():
    person = Measurements()
    with Rig(RigConfig(person)) as rig:
        tick = rig.step(next(iter(Script(person).wait(0.1))))
    contacts = Contacts(Skeleton(person))

    def press(normal, force_n):
        state = replace(tick.state, contacts=(Contact(HANDS[0], 0, AHEAD, normal, 0.0, force_n),))
        contacts.push_back(Room(ORIGIN), tick.target, state)

    press(AHEAD, 1000.0)
    assert contacts.allowed(BACK) == (0.0, 0.0, 0.0)
    press(BACK, 150.0)
    assert contacts.allowed(BACK) == BACK
