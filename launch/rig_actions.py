"""The arguments and actions that the launch files share.

`ros2 launch` runs the system's Python, which lacks our libraries. So this folder imports only the
standard library and ROS's launch packages, and the installed `plan_launch` checks the arguments.
"""

import atexit
import json
import signal
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, LogInfo, OpaqueFunction
from launch.events.process import ProcessExited, ShutdownProcess
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from launch import Action, LaunchContext, LaunchDescription

PACKAGE = "rig_nodes"

_PLUGIN = "A plugin in place of ours, or none to leave the node out."
_OPTIONAL = "none leaves the node out."
ARGUMENTS = {
    "source": "The tracking source: openxr, hands, desktop, topics, script, csv, bag or a plugin.",
    "input": "What the source plays, such as a tracking CSV or a bag.",
    "loop": "Repeat the input: true or false.",
    "scene": "A scene document, or a shipped scene's name.",
    "game": "A Python file with a game's logic.",
    "profile": "The player's measurements.",
    "avatar": "A model or an avatar file for the player to wear, or none.",
    "record": "A new rosbag2 folder to record to.",
    "namespace": "The namespace of every node, topic and service of this rig.",
    "frame_prefix": "Goes before the name of every TF frame, such as player/.",
    "window": "Show the run in a window: true or false.",
    "compose": "Run the nodes in one process, for a small machine: true or false.",
    "settings": "Any of `rig settings`, such as strength=2,speed=1.5.",
    "params_file": "A ROS parameter file, which overrides config/parameters.yaml.",
    "true_body": _PLUGIN,
    "ground_control": _PLUGIN,
    "muscle_controller": _PLUGIN,
    "physics_sim": _PLUGIN,
    "renderer": _PLUGIN,
    "openxr_tracker": _OPTIONAL,
    "state_publisher": _OPTIONAL,
}
_OF_A_WORLD = ("scene", "game", "record", "namespace", "physics_sim")
JOIN_ARGUMENTS = {
    "name": "The player's id, and their namespace within the world's.",
    "world": "The world's namespace.",
    "at": "Where to stand: x,y,z,heading in metres and degrees. Default: near the spawn point.",
    "controllers": "own runs the control nodes here, and world beside physics.",
    **{name: text for name, text in ARGUMENTS.items() if name not in _OF_A_WORLD},
}
_OF_A_HOST = ("scene", "game", "record", "namespace", "compose", "settings", "params_file")
HOST_ARGUMENTS = {name: ARGUMENTS[name] for name in _OF_A_HOST}
WEB_ARGUMENTS = {
    "port": "The page's port. Default: 8144.",
    "lan": "Serve other devices too, with TLS and a random token: true or false.",
    **{name: text for name, text in ARGUMENTS.items() if name not in ("input", "loop", "window")},
}

_RESPAWN_DELAY_S = 0.2
"""Time for `launch` to handle an exit that should not be followed by a restart."""

_MOST_RESTARTS = 20
_MOST_CRASHES, _CRASH_WINDOW_S = 3, 60.0
_KILLED = (-signal.SIGKILL, -signal.SIGTERM, 128 + signal.SIGTERM)


def rig_launch(kind: str, **defaults: str) -> LaunchDescription:
    """`kind` is vr, desktop, web, replay, host or join. An argument with no default is empty."""
    arguments = {"host": HOST_ARGUMENTS, "join": JOIN_ARGUMENTS, "web": WEB_ARGUMENTS}.get(
        kind, ARGUMENTS
    )
    defaults = {"loop": "false", "compose": "false", "window": "false"} | defaults
    declared = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, ""), description=text)
        for name, text in arguments.items()
    ]

    def start(context: LaunchContext) -> list[Node]:
        return RigNodes(plan_launch(context, kind, *arguments)).actions

    # Grouped, so that our defaults do not become those of a launch file that includes this one.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=start)])])


def plan_launch(context: LaunchContext, kind: str, *argument_names: str) -> dict[str, Any]:
    """Runs the executable `plan_launch`, which prints the cause if it refuses an argument."""
    folder = tempfile.TemporaryDirectory(prefix="rig-launch-")
    atexit.register(folder.cleanup)  # A restarted node reads its parameter files again.
    executable = ExecutableInPackage("plan_launch", PACKAGE).perform(context)
    arguments = [f"{name}={context.launch_configurations[name]}" for name in argument_names]
    if subprocess.run([executable, kind, folder.name, *arguments]).returncode != 0:
        raise RuntimeError(f"{kind}.launch.py started nothing; the cause is printed above")
    return json.loads(Path(folder.name, "plan.json").read_bytes())


class RigNodes:
    """Restarts a node that dies, and stops all of the rig's when one has ended for good.

    It never shuts the launch down, which may hold other nodes. `launch` exits once none is left.
    """

    def __init__(self, plan: dict[str, Any]) -> None:
        self._final_statuses = plan["final_statuses"]
        self._exits: dict[str, list[tuple[float, int]]] = {}
        """By node: when it exited on the monotonic clock, and with which status."""

        self._is_stopping = False
        self.actions = [
            Node(
                package=PACKAGE,
                executable=name,
                arguments=plan["arguments"][name],
                namespace=plan["namespace"] or None,
                parameters=plan["parameter_files"],
                output="screen",
                respawn=is_restarted,
                respawn_delay=_RESPAWN_DELAY_S,
                on_exit=partial(self._on_exit, name) if is_restarted else None,
            )
            for name, is_restarted in plan["is_restarted"].items()
        ]

    def _on_exit(self, name: str, event: ProcessExited, context: LaunchContext) -> list[Action]:
        if self._is_stopping or context.is_shutdown:
            return []
        if not (reason := self._reason_to_stop(name, event.returncode)):
            return []
        self._is_stopping = True
        return [
            LogInfo(msg=f"{name} {reason}, so the rig is stopping"),
            EmitEvent(event=ShutdownProcess(process_matcher=lambda each: each in self.actions)),
        ]

    def _reason_to_stop(self, name: str, status: int) -> str:
        """Empty if the node should be restarted."""
        if status in self._final_statuses:
            return "has failed" if status else "has finished"
        now_s, exits = time.monotonic(), self._exits.setdefault(name, [])
        exits.append((now_s, status))
        crashes = sum(now_s - at_s < _CRASH_WINDOW_S and how not in _KILLED for at_s, how in exits)
        if crashes > _MOST_CRASHES:
            return f"has crashed {crashes} times in a minute"
        return f"has died {len(exits)} times" if len(exits) > _MOST_RESTARTS else ""
