"""pybullet itself: imported quietly, with the collision groups and the loader that all share."""

import enum
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element

from rig_nodes.anatomy.urdf import urdf_text
from rig_nodes.spatial.pose import Pose

_STDERR = 2


@contextmanager
def _banner_hidden() -> Iterator[None]:
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
            yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)


with _banner_hidden():
    import pybullet

__all__ = ["BASE_LINK", "Group", "load_urdf", "pybullet", "set_collision"]

BASE_LINK = -1


class Group(enum.IntFlag):
    """Two things collide when each is in the other's mask."""

    NOTHING = 0
    PROBE = 1
    """The group that Bullet gives its rays."""

    FIXED = 2
    LOOSE = 4
    RAGDOLL = 8


def load_urdf(client: int, robot: Element, pose: Pose, *, fixed: bool, articulated: bool) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "body.urdf")
        path.write_text(urdf_text(robot))
        body: int = pybullet.loadURDF(
            str(path),
            *pose,
            useMaximalCoordinates=not articulated,
            useFixedBase=fixed,
            flags=pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_IGNORE_VISUAL_SHAPES,
            physicsClientId=client,
        )
    pybullet.changeDynamics(
        body, BASE_LINK, linearDamping=0.0, angularDamping=0.0, physicsClientId=client
    )
    return body


def set_collision(client: int, body: int, link: int, group: Group, mask: Group) -> None:
    pybullet.setCollisionFilterGroupMask(body, link, int(group), int(mask), physicsClientId=client)
