"""What ament_python needs beyond pyproject.toml."""

from glob import glob

from setuptools import setup

setup(
    # Not in pyproject.toml, from where it reaches colcon as an object that colcon cannot read.
    python_requires=">=3.11",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rig_nodes"]),
        ("share/rig_nodes", ["package.xml"]),
        ("share/rig_nodes/launch", sorted(glob("launch/*.launch.py"))),
        ("share/rig_nodes/config", sorted(glob("config/*.*"))),
    ],
)
