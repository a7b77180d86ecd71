"""A scene's bodies as pieces."""

import numpy as np
from numpy.typing import NDArray

from rig_nodes.render import pieces
from rig_nodes.render.moment import Moment
from rig_nodes.render.pieces import CENTRE, CORE, ROTATION
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.spatial.shapes import Box, Plane, Shape
from rig_nodes.spatial.vec import Vec3

SIGHT_M = 150.0
"""The fog hides all that is further."""

GRID_PERIOD_M = 2.0
"""Two squares: the grid repeats after a light one and a dark one."""

_FLOOR: Vec3 = (0.83, 0.83, 0.83)
_STATIC: Vec3 = (0.72, 0.80, 0.87)
_KINEMATIC: Vec3 = (0.66, 0.62, 0.90)
_PROPS: tuple[Vec3, ...] = ((0.93, 0.74, 0.30), (0.45, 0.72, 0.48), (0.36, 0.62, 0.88))

_LEAST_FLOOR_HALF_WIDTH_M = 4.0


class Scenery:
    def __init__(self, scene: Scene) -> None:
        owned = [
            (index, body, shape) for index, body in enumerate(scene.bodies) for shape in body.shapes
        ]
        self._owners = np.array([index for index, _, _ in owned], dtype=np.intp)
        self._table = pieces.table_of(
            [pieces.piece_of(shape, _colour(index, body, shape)) for index, body, shape in owned]
        )
        self._table[:, pieces.GRID_STRENGTH] = [body.kind != "dynamic" for _, body, _ in owned]
        self.mirror_rows = [
            next(row for row, one in enumerate(owned) if one[0] == index and type(one[2]) is Box)
            for index, body in enumerate(scene.bodies)
            if body.mirror and any(isinstance(shape, Box) for shape in body.shapes)
        ]
        self._first_poses = pieces.pose_table([body.pose for body in scene.bodies])

    def posed(self, moment: Moment) -> Floats:
        """The same row for a piece every time. Those of removed bodies have no opacity."""
        poses = self._first_poses.copy()
        poses[list(moment.bodies)] = pieces.pose_table(list(moment.bodies.values()))
        table = pieces.placed(self._table, poses[self._owners])
        table[np.isin(self._owners, moment.removed_bodies), pieces.OPACITY] = 0.0
        return table


def within_sight(table: Floats, eye: Vec3) -> Floats:
    """Without what cannot be seen, and with boxes cropped to the rest.

    That gives an endless plane its corners, and keeps a vast floor within single precision.
    """
    eyes = pieces.in_own_frames(table, eye)
    reach = pieces.reach_m(table)
    low, high = np.maximum(-reach, eyes - SIGHT_M), np.minimum(reach, eyes + SIGHT_M)
    seen: NDArray[np.bool_] = (low <= high).all(axis=1) & (table[:, pieces.OPACITY] > 0.0)
    table, low, high = table[seen], low[seen], high[seen]

    boxes = ~pieces.is_round(table)
    middle = 0.5 * (low + high)[boxes]
    table[boxes, CENTRE] += pieces.rotate(table[boxes, ROTATION], middle)
    table[boxes, CORE] = 0.5 * (high - low)[boxes]
    table[boxes, pieces.GRID_ORIGIN] = middle % GRID_PERIOD_M
    return table


def _colour(index: int, body: SceneBody, shape: Shape) -> Vec3:
    if body.colour is not None:
        return body.colour
    if body.kind == "dynamic":
        return _PROPS[index % len(_PROPS)]
    if body.kind == "kinematic":
        return _KINEMATIC
    is_wide = isinstance(shape, Box) and min(shape.half_extents_m[:2]) >= _LEAST_FLOOR_HALF_WIDTH_M
    return _FLOOR if is_wide or isinstance(shape, Plane) else _STATIC
