"""A player whose nodes are started from the plan of join.launch.py."""

from functools import partial

import pytest
from rig_msgs import msg, srv

from rig_nodes.anatomy.segments import PELVIS, SEGMENT_NAMES


@pytest.mark.long
def test_a_player_survives_crashes_and_is_removed_when_all_their_nodes_die(
    launch_rig, recording, tmp_path
):
    def is_controlled(state):
        return state.tick - state.command_tick < 4

    def is_back(name, state):
        return bob.value(name, "pid") == str(bob.processes[name].pid) and is_controlled(state)

    avatar = tmp_path / "giant.json"
    avatar.write_text('{"version": 1, "height_m": 2.4}')
    standing = {"input": recording(600), "renderer": "none", "state_publisher": "none"}
    with (
        launch_rig(**standing, namespace="lab", compose="true") as world,
        launch_rig("join", **standing, world="lab", name="bob", at="0,3,0,0") as bob,
    ):
        bob.until(is_controlled)
        assert bob.state.room.position[1] == pytest.approx(3, abs=0.2)
        assert bob.call(srv.SetAvatar, "set_avatar", model=str(avatar)).success
        bob.until(lambda state: state.segments[PELVIS].position[2] > 1.2)

        edit = msg.SceneEdit(action="move", id="bob", keep_rotation=True)
        edit.pose.position.x = -9.0
        assert world.call(srv.EditScene, "edit_scene", edits=[edit]).success
        bob.until(lambda state: state.centre_of_mass[0] < -8)

        for name in ("ground_control", "world_link"):
            bob.kill(name)
            bob.start(name)
            bob.until(partial(is_back, name))

        assert len(world.ticks(1)[-1].bodies) == 2 * len(SEGMENT_NAMES)
        for name in list(bob.processes):
            bob.kill(name)
        states = world.until(lambda state: not state.bodies)
        assert all(state.grounded for state in states)


@pytest.mark.long
def test_a_first_player_whose_controller_dies_vanishes_and_comes_back(launch_rig, recording):
    standing = {"input": recording(600), "renderer": "none", "state_publisher": "none"}
    with (
        launch_rig(**standing, namespace="lab") as world,
        launch_rig("join", **standing, world="lab", name="bob", compose="true") as bob,
    ):
        bob.until(lambda state: len(state.bodies) == 2 * len(SEGMENT_NAMES))
        world.kill("muscle_controller")
        left_at = world.until(lambda state: state.is_absent)[-1].segments[PELVIS].position
        states = bob.until(lambda state: len(state.bodies) == len(SEGMENT_NAMES))
        assert all(state.grounded for state in states[1:])

        world.start("muscle_controller")
        back = world.until(lambda state: state.grounded and not state.is_absent)[-1]
        assert back.segments[PELVIS].position == pytest.approx(left_at, abs=0.1)
        bob.until(lambda state: len(state.bodies) == 2 * len(SEGMENT_NAMES))
