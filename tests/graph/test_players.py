"""Players who join a live world: by `rig join`, by a launch file's plan, and from a program."""

import csv
import re
import signal
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from rig_msgs import msg, srv
from std_srvs.srv import SetBool, Trigger

from rig_nodes import Avatar, InputError, Measurements, Pose
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.graph.players.client import PlayerClient
from rig_nodes.graph.players.protocol import LINK_TRACKING
from rig_nodes.graph.supervisor.graph_run import play_graph
from rig_nodes.graph.transport.endpoint import open_endpoint
from rig_nodes.plugins.config import RigConfig
from rig_nodes.plugins.sources import SourceSpec
from rig_nodes.signals.clock import TICK_S
from rig_nodes.tracking.sources.script import Script

PATIENCE_S = 120.0
SMALL = Measurements(1.5, 45.0)


class LiveWorld:
    """Its first player stands. Its clients send a sample for each tick that the world takes."""

    def __init__(self, stack, source, until, record=None):
        options = {"video": None, "window": False, "without": ["renderer", "state_publisher"]}
        self.graph = stack.enter_context(
            play_graph(
                source, RigConfig(), realtime=True, record=record, is_composed=True, **options
            )
        )
        self.ros = stack.enter_context(open_endpoint("tester", self.graph.domain, lambda: None))
        stack.enter_context(self.ros.serving())
        self._ticks, self._wait, self._count = iter(self.graph), until, count()
        self.sending, self.seen = {}, {}
        self.tick = next(self._ticks)

    def client(self, name, **options):
        client = PlayerClient(self.ros, name, **options)
        self.sending[client] = next(iter(Script(client.request.measurements)))
        return client

    def leave(self, client):
        self.sending.pop(client, None)
        client.close()

    def call(self, kind, service, **fields):
        client = self.ros.client(kind, service)
        self._wait(client.service_is_ready)
        answer = client.call_async(kind.Request(**fields))
        self._wait(answer.done)
        return answer.result()

    def until(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline_s, "it never came about"
            self.tick, number = next(self._ticks), next(self._count)
            for client, sample in self.sending.items():
                client.send(replace(sample, tick=number, time_s=number * TICK_S))
                if tick := client.poll():
                    self.seen[client.request.name] = tick

    @property
    def players(self):
        """Those whom the first player sees."""
        present = (self.tick.scene.bodies[at] for at, _ in self.tick.state.bodies)
        return {body.member.rig: body.member.person for body in present if body.shapes}


@pytest.mark.parametrize("controllers", ["own", pytest.param("world", marks=pytest.mark.long)])
def test_rig_join_plays_in_the_world_whose_bag_replays_exactly(
    controllers, recording, until, start_rig, rig
):
    with ExitStack() as stack:
        world = LiveWorld(stack, SourceSpec("csv", recording(0.1), loop=True), until, Path("bag"))
        world.call(SetBool, "pause", data=True)
        joined = start_rig(
            *("join", "bob", "--input", recording(0.5 if controllers == "own" else 3.0)),
            *("--at", 0, 3, 0, "--heading", 90, "--controllers", controllers, "--out", "bob.csv"),
            "--compose",
            ROS_DOMAIN_ID=str(world.graph.domain.id),
        )
        until(lambda: world.ros.node.count_publishers("/bob/tracking") or joined.poll() is not None)
        world.call(SetBool, "pause", data=False)
        world.until(lambda: world.players or joined.poll() is not None)
        assert list(world.players) == ["bob"], joined.communicate()
        world.until(lambda: joined.poll() is not None and not world.players)
    assert joined.returncode == 0, joined.communicate()
    rows = list(csv.DictReader(Path("bob.csv").read_text().splitlines()))
    assert (rows[0]["tick"], float(rows[0]["room_y"])) == ("0", 3.0)
    assert float(rows[-1]["room_y"]) > 3.01
    assert "replay      exact" in rig("run --input bag")[1]


def test_a_hosted_world_outlives_its_players_and_replays_exactly(recording, start_rig, rig):
    host = start_rig("host", "--scene", "playground", "--record", "bag", "--compose")
    assert "is open" in host.stdout.readline(), host.communicate()
    for name in ("ann", "bob"):
        player = start_rig("join", name, "--input", recording(0.3), "--compose")
        assert player.wait() == 0, player.communicate()
    host.send_signal(signal.SIGINT)
    _, errors = host.communicate()
    assert host.returncode == 0, errors
    assert re.findall(r'"(\w+)" has (\w+)', errors) == [
        (name, what) for name in ("ann", "bob") for what in ("joined", "left")
    ]
    summary = rig("run --input bag")[1]
    assert "replay      exact" in summary
    assert "hand error  not measured" in summary


@pytest.fixture(scope="module")
def world(recording, until):
    with ExitStack() as stack:
        yield LiveWorld(stack, SourceSpec("csv", recording(0.1), loop=True), until)


def test_a_program_joins_with_its_own_body_changes_it_and_leaves(world):
    bob = world.client("bob", measurements=SMALL, place=Pose((0.0, 4.0, 0.0)))
    world.until(lambda: "bob" in world.seen and world.players == {"bob": SMALL})
    tick = world.seen["bob"]
    assert tick.state.segments[PELVIS].position == pytest.approx((0, 4, 0.8), abs=0.1)
    drawn = {
        tick.scene.bodies[at].member.rig
        for at, _ in tick.state.bodies
        if tick.scene.bodies[at].shapes
    }
    assert (drawn, len(tick.state.bodies)) == ({"player"}, 2 * len(tick.state.segments))
    bob.rebuild(SMALL.wearing(Avatar(2.2)))
    world.until(lambda: world.seen["bob"].state.segments[PELVIS].position[2] > 1.1)
    world.leave(bob)
    world.until(lambda: not world.players)


def test_bad_requests_and_messages_harm_nobody_else(world):
    ann = world.client("ann")
    world.until(lambda: "ann" in world.seen)
    body = msg.Measurements(height_m=1.7, mass_kg=60.0)
    for fields, cause in [
        ({"name": "ann"}, "another player has that name"),
        ({"name": "floor"}, "floor"),
        ({"name": "a/b"}, "letters and digits"),
        ({"measurements": msg.Measurements()}, "height_m is 0"),
        ({"avatar": "{"}, "the avatar"),
        ({"settings": '{"max_props": 1}'}, "max_props"),
        ({"settings": "[]"}, "an object"),
        ({"has_place": True, "place": _far_away()}, "position"),
    ]:
        answer = world.call(srv.Join, "join", **{"name": "eve", "measurements": body, **fields})
        assert (answer.success, cause in answer.message) == (False, True), answer.message
    assert not world.call(srv.Leave, "leave", name="ann", token="a guess").success

    eve = world.client("eve")
    world.until(lambda: "eve" in world.seen)
    good, send = world.sending.pop(eve), eve.membership.ros.publisher(LINK_TRACKING)
    nowhere = Pose((float("nan"), 0.0, 0.0))
    for bad in 20 * [
        replace(good, head=nowhere),
        replace(good, tick=2**36),
        replace(good, time_s=1e9),
    ]:
        send(bad)
    before = world.seen["ann"].state
    world.until(lambda: world.seen["ann"].state.tick > before.tick + 30)
    assert world.seen["ann"].state.centre_of_mass == pytest.approx(before.centre_of_mass, abs=0.02)
    world.leave(eve)

    edit = msg.SceneEdit(action="remove", id="ann")
    assert world.call(srv.EditScene, "edit_scene", edits=[edit]).success
    with pytest.raises(InputError, match="was removed"):
        world.until(lambda: False)
    world.leave(ann)


def _far_away():
    place = srv.Join.Request().place
    place.position.x = 1e30
    return place


@pytest.mark.long
def test_a_player_comes_back_after_a_reset_and_one_who_vanishes_is_removed(world):
    kim = world.client("kim")
    world.until(lambda: "kim" in world.players and world.tick.state.tick > 100)
    assert world.call(Trigger, "reset").success
    world.until(lambda: not world.players)
    world.until(lambda: "kim" in world.players)
    del world.sending[kim]
    world.until(lambda: not world.players)
    world.leave(kim)
