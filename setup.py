"""What ament_python needs beyond pyproject.toml."""

from setuptools import setup

setup(
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rig_nodes"]),
        ("share/rig_nodes", ["package.xml"]),
    ],
)
