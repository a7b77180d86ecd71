"""Runs a world with no player of its own, for others to join. --show-args lists the arguments."""

from pathlib import Path

from launch.launch_description_sources import load_python_launch_file_as_module

from launch import LaunchDescription

rig_actions = load_python_launch_file_as_module(str(Path(__file__).with_name("rig_actions.py")))


def generate_launch_description() -> LaunchDescription:
    return rig_actions.rig_launch("host", scene="playground")
