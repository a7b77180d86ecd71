"""What the launch files' arguments come to."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from rig_nodes.errors import InputError
from rig_nodes.graph.launch.plan import plan_launch
from rig_nodes.graph.nodes.state_publisher import PublisherSettings
from rig_nodes.graph.runtime.parameters import given_value
from rig_nodes.graph.transport.endpoint import open_endpoint
from rig_nodes.package_data import CONFIG
from rig_nodes.plugins.config import DEFAULT_PLUGINS, RigConfig
from rig_nodes.tracking.profile import read_profile
from rig_nodes.tracking.sources.recording import Recording

SOURCES = {"vr": "openxr", "web": "web", "desktop": "desktop", "replay": ""}
LOOP = {"physics_sim", "muscle_controller", "ground_control", "true_body", "state_publisher"}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """The processes' names, and the parameters that the files come to."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))

    def make(kind, **arguments):
        made, parameters = plan_launch(kind, {"source": SOURCES[kind]} | arguments, tmp_path), {}
        for path in made.parameter_files:
            parameters |= yaml.safe_load(path.read_text())["/**"]["ros__parameters"]
        return {process.name for process in made.processes}, parameters

    return make


def test_a_vr_session_shares_one_process_and_swaps_its_source_by_one_argument(plan):
    assert plan("vr")[0] == {*LOOP, "headset"}
    names, parameters = plan("vr", source="hands", record="bag", renderer="none")
    assert names == {*LOOP, "openxr_tracker", "recorder"}
    assert (parameters["source"], parameters["record"]) == ("hands", "bag")


def test_a_stage_is_replaced_or_left_out(plan):
    names, parameters = plan("desktop", true_body="none", physics_sim="pybullet")
    assert names == {*LOOP, "desktop"} - {"true_body"}
    assert parameters["engine"] == "pybullet"
    assert "openxr_tracker" not in plan("replay", openxr_tracker="none")[0]


def test_a_replay_takes_its_body_from_the_recording(plan, recording):
    path = recording(1.0)
    _, parameters = plan("replay", input=path)
    assert read_profile(parameters["profile"]) == Recording(path).default_measurements()


def test_arguments_override_a_parameter_file_which_overrides_the_defaults(plan):
    own = {"/**": {"ros__parameters": {"strength": 3.0, "speed": 2.0, "video_fps": 20}}}
    Path("own.yaml").write_text(json.dumps(own))
    _, parameters = plan("desktop", params_file="own.yaml", settings="speed=0.5, ghosts=true")
    chosen = [parameters[name] for name in ("strength", "speed", "video_fps", "correction_hz")]
    assert chosen == [3.0, 0.5, 20, 12.0]


@pytest.mark.parametrize("section", ["/**", "muscle_controller"])
def test_in_ros_an_argument_overrides_an_integer_in_any_section(section, tmp_path, domain):
    Path("own.yaml").write_text(
        f"{section}:\n  ros__parameters:\n    strength: 2\n    speed: 1.5e0\n"
    )
    given = {"source": "desktop", "params_file": "own.yaml", "settings": "strength=3.5"}
    files = plan_launch("desktop", given, tmp_path).parameter_files
    arguments = ("--ros-args", *(word for path in files for word in ("--params-file", str(path))))
    with open_endpoint("muscle_controller", replace(domain, arguments=arguments), None) as ros:
        assert [given_value(ros.node, name, 0.0) for name in ("strength", "speed")] == [3.5, 1.5]


def test_the_frame_prefix_comes_from_its_argument_or_else_from_a_parameter_file(plan):
    Path("own.yaml").write_text(json.dumps({"/**": {"ros__parameters": {"frame_prefix": "a/"}}}))
    assert plan("vr", params_file="own.yaml")[1]["frame_prefix"] == "a/"
    assert plan("vr", params_file="own.yaml", frame_prefix="b/")[1]["frame_prefix"] == "b/"


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        ("replay", {}, "add input:=FILE"),
        ("replay", {"input": "missing.csv"}, "missing.csv"),
        ("vr", {"source": "hand"}, "did you mean hands"),
        ("vr", {"scene": "playgrund"}, "did you mean playground"),
        ("vr", {"settings": "strength=99"}, "setting strength is"),
        ("vr", {"settings": "strength"}, "expected NAME=VALUE"),
        ("vr", {"true_body": "mine"}, "unknown true_body plugin"),
        ("vr", {"openxr_tracker": "hands"}, "goes in source:="),
        ("vr", {"namespace": "rig one"}, "expected a ROS name"),
        ("vr", {"window": "maybe"}, "expected true or false"),
        ("vr", {"params_file": "missing.yaml"}, "missing.yaml"),
        ("desktop", {"renderer": "none"}, "needs the renderer"),
        ("web", {"renderer": "none"}, "needs the renderer"),
        ("web", {"port": "80a"}, "expected 0 to 65535"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_starts(plan, kind, arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan(kind, **arguments)


def test_the_parameter_file_holds_real_settings_at_their_defaults():
    defaults = PublisherSettings().model_dump()
    for role in DEFAULT_PLUGINS:
        defaults |= RigConfig().stage_settings(role).model_dump()
    given = yaml.safe_load((CONFIG / "parameters.yaml").read_text())["/**"]["ros__parameters"]
    assert given.items() <= defaults.items()
