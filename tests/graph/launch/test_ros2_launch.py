"""The launch files under the real `ros2 launch`, which runs on the system's Python."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest

from rig_nodes.graph.description import NODE_NAMES, PROCESSES
from rig_nodes.graph.transport import topics
from rig_nodes.graph.transport.domain import Domain
from rig_nodes.graph.transport.endpoint import open_endpoint
from rig_nodes.tracking.sources.recording import Recording

pytestmark = pytest.mark.skipif(
    not (os.environ.get("AMENT_PREFIX_PATH") and shutil.which("ros2")),
    reason="needs a sourced ROS 2 install: `launch` has no wheel",
)

LAUNCH = Path(__file__).parents[3] / "launch"
REPLAY = LAUNCH / "replay.launch.py"
ENDS_WITHIN_S, STOPS_WITHIN_S = 240, 30
IDLE = "exec sleep 600"
USERS_FILE = """
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument, ExecuteProcess, GroupAction, IncludeLaunchDescription, LogInfo
)
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace

def generate_launch_description():
    def rig(namespace, **arguments):
        included = IncludeLaunchDescription({replay!r}, launch_arguments=arguments.items())
        return GroupAction([PushRosNamespace(namespace), included])

    return LaunchDescription([
        ExecuteProcess(cmd=["sleep", "600"], name="robot"),
        {rigs},
        DeclareLaunchArgument("params_file", default_value="robot.yaml"),
        LogInfo(msg=["the robot reads ", LaunchConfiguration("params_file")]),
    ])
"""


class Launch:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def output(self):
        return self._log.read_text()

    def pids(self, name):
        """Of each start of the process."""
        pattern = rf"\[{name}-\d+\]: process started with pid \[(\d+)"
        return [int(pid) for pid in re.findall(pattern, self.output)]

    def children(self):
        return {child.pid for child in psutil.Process(self.process.pid).children()}

    def wait(self):
        status = self.process.wait(ENDS_WITHIN_S)
        assert "Traceback" not in self.output
        return status


@pytest.fixture
def launch(install_prefix, domain, monkeypatch, tmp_path):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(install_prefix), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    numbers = count()
    with ExitStack() as stack:

        def start(*arguments):
            log = tmp_path / f"launch_{next(numbers)}.log"
            variables = {"PYTHONUNBUFFERED": "1", "ROS_LOG_DIR": str(tmp_path / "log")}
            process = subprocess.Popen(
                ["ros2", "launch", "--noninteractive", *arguments],
                env=os.environ | domain.variables() | variables,
                stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            stack.callback(process.wait, STOPS_WITHIN_S)
            stack.callback(process.send_signal, signal.SIGINT)
            return Launch(process, log)

        yield start


@pytest.fixture
def fake_package(launch, monkeypatch, tmp_path):
    """Installs a package whose executables are the given lines of shell."""
    prefix = tmp_path / "prefix"
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)

    def install(package, scripts):
        index = prefix / "share" / "ament_index" / "resource_index" / "packages"
        for folder in (index, prefix / "lib" / package):
            folder.mkdir(parents=True, exist_ok=True)
        (index / package).touch()
        for name, line in scripts.items():
            (prefix / "lib" / package / name).write_text(f"#!/bin/sh\n{line}\n")
            (prefix / "lib" / package / name).chmod(0o755)

    return install


@pytest.fixture
def fake_nodes(fake_package, install_prefix):
    """The real `plan_launch`, with nodes that do nothing, or what they are given to do."""
    real = {"plan_launch": f'exec "{install_prefix}/lib/rig_nodes/plan_launch" "$@"'}
    return lambda **own: fake_package("rig_nodes", dict.fromkeys(PROCESSES, IDLE) | real | own)


def users_file(rigs):
    Path("robot.launch.py").write_text(USERS_FILE.format(replay=str(REPLAY), rigs=rigs))
    return "./robot.launch.py"


def test_a_recording_plays_through_a_restart_and_the_launch_ends(launch, recording, domain, until):
    arguments = ("namespace:=one", "settings:=strength=2", "record:=bag")
    with open_endpoint("tester", Domain(domain.id, "/one"), lambda: None) as ros:
        states = ros.subscribe(topics.BODY_STATE, topics.NEWEST_ONLY)
        rig = launch(REPLAY, f"input:={recording(20.0)}", *arguments)
        until(lambda: (state := states.take()) and state.centre_of_mass[0] > 0.3)
        nodes = ros.node.get_node_names_and_namespaces()
        assert {name for name, space in nodes if space == "/one"} >= {*NODE_NAMES[1:], "recorder"}
        os.kill(rig.pids("muscle_controller")[0], signal.SIGKILL)
        held = until(lambda: (s := states.take()) and s.tick - s.command_tick > 50 and s)
        until(lambda: (state := states.take()) and state.command_tick > held.tick)
    assert rig.wait() == 0
    assert (len(rig.pids("muscle_controller")), len(rig.pids("physics_sim"))) == (2, 1)
    assert Recording("bag").tick_count > 19 * 144


def test_the_end_of_a_recording_leaves_the_users_nodes_running(launch, recording, until):
    robot = launch(users_file(f"rig('player', input={recording(1.0)!r})"))
    until(lambda: "physics_sim has finished" in robot.output)
    until(lambda: robot.children() == set(robot.pids("robot")))
    assert robot.process.poll() is None
    assert "[robot-1]: sending signal" not in robot.output


def test_two_included_rigs_end_separately(launch, fake_nodes, until):
    fake_nodes(physics_sim=f'case "$*" in *__ns:=/short*) exit 0;; esac; {IDLE}')
    robot = launch(users_file("rig('short', source='topics'), rig('long', source='topics')"))
    until(lambda: "physics_sim has finished" in robot.output and len(robot.pids("true_body")) == 2)
    short, long = robot.pids("true_body")
    until(lambda: short not in robot.children())
    assert {long, *robot.pids("robot")} <= robot.children()


def test_our_defaults_do_not_reach_the_file_that_includes_ours(launch, fake_nodes, until):
    fake_nodes()
    included = f"IncludeLaunchDescription({str(REPLAY)!r})"
    robot = launch(users_file(included), "source:=topics")
    # `launch` can hang if it is interrupted while it is starting processes.
    until(lambda: robot.pids("openxr_tracker"))
    assert "the robot reads robot.yaml" in robot.output


@pytest.mark.parametrize(
    ("script", "starts", "reason"),
    [
        ("exit 2", 1, "has failed"),
        ("exit 1", 4, "has crashed 4 times in a minute"),
        ("kill -KILL $$", 21, "has died 21 times"),
    ],
)
def test_a_node_that_cannot_run_ends_the_rig(launch, fake_nodes, script, starts, reason):
    fake_nodes(true_body=script)
    rig = launch(REPLAY, "source:=topics")
    rig.wait()
    assert len(rig.pids("true_body")) == starts
    assert f"true_body {reason}" in rig.output


def test_a_failed_recorder_is_not_restarted_and_ends_nothing(launch, fake_nodes):
    fake_nodes(recorder="exit 3", physics_sim="sleep 2")
    rig = launch(REPLAY, "source:=topics", "record:=bag")
    assert rig.wait() == 0
    assert len(rig.pids("recorder")) == 1
    assert "physics_sim has finished, so the rig is stopping" in rig.output


def test_a_bad_argument_is_explained_and_nothing_starts(launch):
    rig = launch(LAUNCH / "vr.launch.py", "scene:=playgrund")
    assert rig.wait() == 1
    assert "did you mean playground" in rig.output
    assert "process started" not in rig.output


@pytest.mark.parametrize(
    ("kind", "shared", "source", "window"),
    [
        ("vr", "headset", "openxr", False),
        ("desktop", "desktop", "desktop", True),
        ("web", "web", "web", False),
    ],
)
def test_a_session_starts_in_the_playground(launch, fake_nodes, kind, shared, source, window):
    fake_nodes(**{shared: 'for last; do :; done; cp "$last" parameters.json'})
    assert launch(LAUNCH / f"{kind}.launch.py").wait() == 0
    given = json.loads(Path("parameters.json").read_text())["/**"]["ros__parameters"]
    assert (given["source"], given["scene"], given["window"]) == (source, "playground", window)


def test_the_page_is_served_and_a_second_launch_joins_its_world(launch, recording, until):
    world = launch(LAUNCH / "web.launch.py", "port:=0")
    address = until(lambda: re.search(r"http://localhost:\d+/", world.output))[0]
    assert b"Enter VR" in urlopen(address).read()
    bob = launch(LAUNCH / "join.launch.py", "name:=bob", f"input:={recording(2.0)}")
    assert bob.wait() == 0
    until(lambda: re.search(r"bob.* joined(.|\n)*bob.* left", world.output))


def test_a_hosted_world_is_joined(launch, recording, until):
    world = launch(LAUNCH / "host.launch.py", "compose:=true")
    bob = launch(LAUNCH / "join.launch.py", "name:=bob", f"input:={recording(2.0)}")
    assert bob.wait() == 0
    until(lambda: re.search(r"bob.* joined(.|\n)*bob.* left", world.output))


def test_show_args_lists_the_arguments(launch):
    listing = launch("--show-args", LAUNCH / "vr.launch.py")
    assert listing.wait() == 0
    assert re.search(r"'scene':\s+A scene document.*\s+\(default: 'playground'\)", listing.output)


def test_rviz_is_given_the_rigs_namespace_and_our_configuration(launch, fake_package):
    fake_package("rviz2", {"rviz2": 'echo "$@" > arguments'})
    assert launch(LAUNCH / "rviz.launch.py", "namespace:=one").wait() == 0
    arguments = Path("arguments").read_text().split()
    assert {"__ns:=/one", "/tf:=tf"} <= set(arguments)
    assert "Visualization Manager" in Path(arguments[arguments.index("-d") + 1]).read_text()
