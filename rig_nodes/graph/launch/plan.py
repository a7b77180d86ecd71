"""Checks a launch file's arguments, and turns them into processes and parameter files."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.character.avatar.document import avatar_document
from rig_nodes.character.avatar.file import load_avatar
from rig_nodes.errors import InputError
from rig_nodes.files import check_new_folder, quoted
from rig_nodes.game.loading import compile_game
from rig_nodes.graph.description import NODE_NAMES, ROLES, Process, compose, processes_of
from rig_nodes.graph.hosting import HOST_SETTINGS, HOST_SOURCE, NOT_HOSTED
from rig_nodes.graph.joining import OWN, WORLD, Joining, player_namespace
from rig_nodes.graph.launch.parameter_files import parameter_file, without_parameters
from rig_nodes.graph.transport.domain import checked_namespace
from rig_nodes.graph.transport.frame_names import checked_frame_prefix
from rig_nodes.package_data import CONFIG
from rig_nodes.plugins.config import DEFAULT_PLUGINS, TOPICS_SOURCE, RigConfig, load_plugin
from rig_nodes.runner.desktop import DESKTOP_SETTINGS
from rig_nodes.runner.engine_wrapper import wraps_of
from rig_nodes.runner.replay_config import replay_config
from rig_nodes.scene.document.saving import document_text
from rig_nodes.scene.model import ENDLESS_FLOOR
from rig_nodes.scene.shipped import scene_from
from rig_nodes.tracking.profile import read_profile, user_profile_path, write_profile
from rig_nodes.tracking.sources.recording import open_recording
from rig_nodes.web.access import access_argument
from rig_nodes.web.assets import read_page

LEFT_OUT = "none"

_NODES = (*NODE_NAMES, "state_publisher")
_RECORDINGS = ("csv", "bag")
_KINDS_BY_SOURCE = {"desktop": "desktop", "openxr": "vr", "hands": "vr"}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    processes: list[Process]
    namespace: str
    parameter_files: list[Path]
    """Each overrides those before it."""


def plan_launch(kind: str, given: Mapping[str, str], folder: Path) -> Plan:
    """`kind` is vr, desktop, web, replay, host or join. `folder` must outlive the nodes.

    launch/rig_actions.py declares the arguments. One that is not given is empty.
    """
    arguments = defaultdict(str, given)
    joining = _prepare_joining(arguments) if kind == "join" else None
    if joining:
        kind = (
            _KINDS_BY_SOURCE.get(arguments["source"], "replay")
            if not arguments["input"]
            else "replay"
        )
    if kind == "host":
        arguments |= dict.fromkeys(NOT_HOSTED, LEFT_OUT)
        arguments |= {"source": HOST_SOURCE.plugin, "input": HOST_SOURCE.argument, "loop": "true"}
    without = [node for node in _NODES if arguments[node] == LEFT_OUT]
    run: dict[str, object] = {name: _boolean(name, arguments[name]) for name in ("loop", "window")}
    shared = _shared_process(kind, arguments["source"])
    processes = processes_of(shared, without, records=bool(arguments["record"]), joining=joining)
    if _boolean("compose", arguments["compose"]):
        processes = compose(processes)
    settings = _settings(arguments) | (HOST_SETTINGS if kind == "host" else {})
    RigConfig(settings=settings).check_settings()

    base_settings: Mapping[str, object] = DESKTOP_SETTINGS if kind == "desktop" else {}
    run |= _source(arguments, [name for each in processes for name in each.parts or [each.name]])
    run |= _checked_files(kind, arguments)
    run["checkpoint_folder"] = str(folder)
    if arguments["frame_prefix"]:
        run["frame_prefix"] = checked_frame_prefix(arguments["frame_prefix"])
    if joining:
        run |= {"controllers": OWN if joining.has_controllers else WORLD, "token": joining.token}
        run["at"] = arguments["at"]
        if run["source"] in _RECORDINGS and not run["profile"]:
            person = open_recording(arguments["input"]).default_measurements()
            write_profile(folder / "profile.yaml", person)
            run["profile"] = str(folder / "profile.yaml")
    elif run["source"] in _RECORDINGS:
        base_settings = _apply_recording(run, folder)
    run["avatar"] = _avatar_file(arguments["avatar"], run.get("avatar"), folder)
    own = [Path(arguments["params_file"])] if arguments["params_file"] else []
    parameter_files = [
        CONFIG / "parameters.yaml",
        parameter_file(folder / "base.yaml", _typed(base_settings)),
        *(without_parameters(path, settings, folder / "params_file.yaml") for path in own),
        parameter_file(folder / "arguments.yaml", run | _typed(settings)),
    ]
    return Plan(processes, checked_namespace(arguments["namespace"]), parameter_files)


def _prepare_joining(arguments: dict[str, str]) -> Joining:
    """Also puts the nodes in the player's namespace, and gives the source its default."""
    arguments["namespace"] = player_namespace(arguments["world"], arguments["name"])
    if not (arguments["source"] or arguments["input"] or arguments["openxr_tracker"] == LEFT_OUT):
        arguments["source"], arguments["window"] = "desktop", "true"
    return Joining.of(
        arguments["controllers"], arguments["at"].split(",") if arguments["at"] else None
    )


def _boolean(name: str, text: str) -> bool:
    if text.lower() not in ("true", "false", ""):
        raise InputError(f"{name} is {quoted(text)}; expected true or false")
    return text.lower() == "true"


def _shared_process(kind: str, source: str) -> str:
    if source in ("desktop", "web"):
        return source
    return "headset" if kind == "vr" else ""


def _settings(arguments: Mapping[str, str]) -> dict[str, object]:
    settings: dict[str, object] = {}
    for assignment in filter(None, re.split(r"[,\s]+", arguments["settings"])):
        name, _, value = assignment.partition("=")
        if not (name and value):
            raise InputError(f"settings has {quoted(assignment)}; expected NAME=VALUE")
        settings[name] = value
    for node in _NODES:
        if (plugin := arguments[node]) not in ("", LEFT_OUT):
            if node not in ROLES:
                hint = " (a tracking plugin goes in source:=)" if node == "openxr_tracker" else ""
                raise InputError(f"{node} is {quoted(plugin)}; expected {LEFT_OUT}{hint}")
            settings[ROLES[node]] = plugin
    return settings


def _typed(settings: Mapping[str, object]) -> dict[str, object]:
    """ROS ignores a value given as text if an earlier file has that parameter as a number."""
    config, typed = RigConfig(settings=settings), dict(settings)
    for role in DEFAULT_PLUGINS:
        values = config.stage_settings(role).model_dump(mode="json", exclude_none=True)
        typed |= {name: values[name] for name in values.keys() & settings.keys()}
    return typed


def _source(arguments: Mapping[str, str], processes: list[str]) -> dict[str, object]:
    source, argument = arguments["source"] or "csv", arguments["input"]
    if arguments["openxr_tracker"] == LEFT_OUT and not argument:
        source = TOPICS_SOURCE  # A placeholder: only the tracker opens the source.
    elif source == "desktop":
        if "desktop" not in processes:
            raise InputError("source desktop needs the renderer's window")
    elif source == "web":
        if "web" not in processes or "controllers" in arguments:
            raise InputError("source web needs the renderer, and a world of its own")
        argument = access_argument(arguments["port"], _boolean("lan", arguments["lan"]))
        read_page()
    elif source != TOPICS_SOURCE:
        load_plugin("source", source)
    if source in _RECORDINGS and not argument:
        raise InputError("there is nothing to play; add input:=FILE, or source:=NAME")
    return {"source": source, "source_argument": argument}


def _checked_files(kind: str, arguments: Mapping[str, str]) -> dict[str, object]:
    scene, profile, record = (arguments[name] for name in ("scene", "profile", "record"))
    if not profile and kind != "replay" and user_profile_path().exists():
        profile = str(user_profile_path())
    if scene:
        scene_from(Path(scene))
    if profile:
        read_profile(profile)
    if record:
        check_new_folder(Path(record), "record")
    if game := arguments["game"]:
        compile_game(Path(game))
    return {"game": game, "scene": scene, "profile": profile, "record": record}


def _apply_recording(run: dict[str, object], folder: Path) -> Mapping[str, object]:
    """Takes the profile and scene from the recording unless given. Returns its settings."""
    profile = read_profile(str(run["profile"])) if run["profile"] else None
    recording = open_recording(str(run["source_argument"]))
    if recording.episode_count > 1:
        message = (
            "%s: a launch file does not repeat its resets. Play it with `rig run`, or choose one "
            "of its %d episodes, as in input:=BAG?episode=2"
        )
        _log.warning(message, recording.path, recording.episode_count)
    config = replay_config(recording, measurements=profile, exact=False)
    if profile is None:
        write_profile(folder / "profile.yaml", config.measurements)
        run["profile"] = str(folder / "profile.yaml")
    run["avatar"] = config.measurements.avatar
    if not run["scene"] and wraps_of(config):
        run["other_rigs"] = run["source_argument"]
    if not run["scene"] and config.scene != ENDLESS_FLOOR:
        (folder / "scene.rig").write_text(document_text(config.scene), encoding="utf-8")
        run["scene"] = str(folder / "scene.rig")
    return config.settings


def _avatar_file(given: str, recorded: object, folder: Path) -> str:
    """Saves the avatar's measurements, so that no node has to measure the model again."""
    avatar = recorded if not given else None if given == LEFT_OUT else load_avatar(given)
    if not isinstance(avatar, Avatar):
        return ""
    (folder / "avatar.json").write_text(avatar_document(avatar), encoding="utf-8")
    return str(folder / "avatar.json")
