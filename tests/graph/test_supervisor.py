import math
import os
import shutil
import signal
import subprocess
import time
from importlib.resources import files
from itertools import islice
from pathlib import Path

import av
import pytest
from geometry_msgs.msg import Point
from rcl_interfaces.srv import GetParameters
from rclpy.qos import qos_profile_sensor_data
from rig_msgs import msg
from rig_msgs.srv import Teleport
from rosgraph_msgs.msg import Clock

from rig_nodes.errors import InputError
from rig_nodes.graph.description import NODE_NAMES
from rig_nodes.graph.endpoint import open_endpoint
from rig_nodes.graph.nodes.openxr_tracker import LEAD_TICKS
from rig_nodes.graph.supervisor import play_graph
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.sources import SourceSpec

PLAYGROUND = files("rig_nodes") / "config" / "scenes" / "playground.rig"
SMALL_VIDEO = {"video_width": 64, "video_height": 48, "video_fps": 12}
SET_SMALL_VIDEO = [f"--set={name}={value}" for name, value in SMALL_VIDEO.items()]
LONG_S = 600


def play(path, realtime=False, video=None, window=False, **settings):
    source, config = SourceSpec("csv", path), RigConfig(settings=settings)
    return play_graph(source, config, realtime=realtime, video=video, window=window)


def frames(video):
    with av.open(str(video)) as container:
        return [frame.to_ndarray().tobytes() for frame in container.decode(video=0)]


def test_the_graph_equals_the_embedded_runner_though_two_share_a_domain(
    start_rig, recording, domain
):
    """The third graph, with another player, would spoil the second if either heard the other."""
    common = ("run", "--scene", PLAYGROUND, "--set", "strength=1.5", *SET_SMALL_VIDEO)
    player, other = recording(1.0), recording(1.0, reach_m=0.05)
    shared = {"ROS_DOMAIN_ID": str(domain.id)}

    def start(name, path, *flags, **variables):
        return start_rig(*common, "--input", path, "--out", f"{name}.csv", *flags, **variables)

    def finish(*runs):
        for run in runs:
            summary, noise = run.communicate(timeout=180)
            assert (run.returncode, noise) == (0, "")
            assert summary.startswith("body")

    finish(
        start("embedded", player, "--video", "embedded.mp4"),
        start("other_embedded", other),
        start("first", player, "--graph", "--video", "first.mp4"),
    )
    finish(start("second", player, "--graph", **shared), start("other", other, "--graph", **shared))

    trace = {path.stem: path.read_bytes() for path in Path().glob("*.csv")}
    assert trace["embedded"].count(b"\n") == 1 + 145
    assert trace["first"] == trace["second"] == trace["embedded"]
    assert trace["other"] == trace["other_embedded"] != trace["embedded"]
    assert len(frames("first.mp4")) == 13
    assert frames("first.mp4") == frames("embedded.mp4")


def test_lock_step_as_another_ros_node_sees_it(recording, until):
    """One graph for all of these, because starting it is what takes the time."""
    with (
        play(recording(LONG_S), strength=1.5) as graph,
        open_endpoint("onlooker", graph.domain, lambda: None) as ros,
    ):
        node, ticks = ros.node, iter(graph)
        clock, tracking = [], []
        node.create_subscription(Clock, "/clock", clock.append, qos_profile_sensor_data)
        node.create_subscription(msg.Tracking, "tracking", tracking.append, 1000)
        teleport = node.create_client(Teleport, "teleport")
        parameters = node.create_client(GetParameters, "muscle_controller/get_parameters")

        def call(client, **fields):
            until(client.service_is_ready)
            answer = client.call_async(client.srv_type.Request(**fields))
            until(answer.done)
            return answer.result()

        with ros.serving():
            # Six processes, each with its node.
            assert len(set(graph.process_ids.values()) - {os.getpid()}) == 6
            until(
                lambda: (
                    set(node.get_node_names())
                    == {*NODE_NAMES, "state_publisher", "supervisor", "onlooker"}
                )
            )
            (owner,) = node.get_publishers_info_by_topic("/clock")
            assert owner.node_name == "physics_sim"
            assert call(parameters, names=["strength"]).values[0].double_value == 1.5

            # A reader that stops holds the whole graph back.
            read = list(islice(ticks, 200))
            assert [tick.state.tick for tick in read] == list(range(200))
            assert graph.late_ticks == graph.dropped_ticks == 0
            until(lambda: clock and tracking and clock[-1].clock == tracking[-1].header.stamp)
            time.sleep(1.0)
            assert 199 <= tracking[-1].tick <= 200 + LEAD_TICKS
            stamp = clock[-1].clock
            assert stamp.sec + stamp.nanosec / 1e9 == pytest.approx(tracking[-1].tick / 144)

            refusal = call(teleport, floor_point=Point(x=math.nan))
            assert not refusal.success
            assert "floor_point" in refusal.message
            assert not call(teleport, turn_rad=math.inf).success
            assert call(teleport, floor_point=Point(x=20.0, y=-30.0), turn_rad=1.0).success
            *_, last = islice(ticks, LEAD_TICKS + 30)
            assert last.state.centre_of_mass == pytest.approx((20.0, -30.0, 1.0), abs=0.25)
    assert not [pid for pid in graph.process_ids.values() if Path(f"/proc/{pid}").exists()]


def test_live_physics_waits_for_no_node_and_the_video_is_whole(recording, tmp_path):
    video = tmp_path / "live.mp4"
    with play(recording(2.0), realtime=True, video=video, **SMALL_VIDEO) as graph:
        nodes, ticks = graph.process_ids, iter(graph)

        def send(name, number):
            os.kill(nodes[name], number)

        began_s = time.monotonic()
        states = [next(ticks).state]
        send("renderer", signal.SIGSTOP)
        send("muscle_controller", signal.SIGSTOP)
        while states[-1].tick - states[-1].command_tick < 10:
            states.append(next(ticks).state)
        send("muscle_controller", signal.SIGCONT)
        send("physics_sim", signal.SIGSTOP)
        time.sleep(0.5)
        send("physics_sim", signal.SIGCONT)
        states += [tick.state for tick in islice(ticks, 289 - len(states))]
        took_s = time.monotonic() - began_s
        send("renderer", signal.SIGCONT)
        assert not list(ticks)

    assert [state.tick for state in states] == list(range(289))
    assert graph.late_ticks == sum(state.command_tick < state.tick for state in states) >= 10
    assert graph.dropped_ticks >= 72 - 12 - 2
    assert took_s >= 2.0 + (72 - 12 - 2) / 144  # Never faster than the wall clock.
    assert len(set(frames(video))) == len(frames(video)) == 25


def test_a_node_s_input_error_is_raised_as_it_is():
    with pytest.raises(InputError, match=r"^missing\.csv"), play("missing.csv"):
        pass


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs both")
def test_closing_the_window_ends_the_run(recording, monkeypatch, tmp_path):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x48x24"]
    video = tmp_path / "watched.mp4"
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            with play(recording(60), True, video, window=True, **SMALL_VIDEO) as graph:
                for tick in graph:
                    if tick.state.tick % 144 == 143:
                        subprocess.run(["xdotool", "mousemove", "9", "9", "key", "Escape"])
        finally:
            server.terminate()
    assert 143 <= tick.state.tick < 60 * 144
    assert frames(video)
