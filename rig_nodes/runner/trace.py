"""The Trace CSV: one row for each tick, in the world frame, read from the simulation."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rig_nodes.anatomy.joints import HINGES, SIDES
from rig_nodes.anatomy.skeleton import LANDMARK_NAMES, Skeleton, landmarks
from rig_nodes.files import written_whole
from rig_nodes.runner.config import RigConfig
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial.pose import Pose
from rig_nodes.tracking.rows import POSE_FIELDS

# A row is some 160 numbers. One format for each group is several times quicker than a CSV writer.
_POINT = "%.6f,%.6f,%.6f"
_POSE = _POINT + ",%.8f,%.8f,%.8f,%.8f"
_NO_POSE = "," * (len(POSE_FIELDS) - 1)
_NOTHING_HELD = "," * (len(SIDES) - 1)
_PER_HINGE = ",".join(["%.4f"] * len(HINGES))


class TraceFormat:
    def __init__(self, config: RigConfig) -> None:
        self._skeleton = Skeleton(config.measurements)
        self._body_ids = {
            index: body.id
            for index, body in enumerate(config.scene.bodies)
            if body.kind != "static"
        }

    def header(self) -> str:
        names = [
            "tick",
            "t",
            *(f"{frame}_{field}" for frame in ("room", "head", *SIDES) for field in POSE_FIELDS),
            *(f"{point}_{axis}" for point in (*LANDMARK_NAMES, "com") for axis in "xyz"),
            "grounded",
            "support_force",
            *(f"{side}_holding" for side in SIDES),
            *(f"{kind}_{hinge.name}" for kind in ("torque", "cap") for hinge in HINGES),
            *(f"body_{id_}_{field}" for id_ in self._body_ids.values() for field in POSE_FIELDS),
        ]
        # The writer quotes only the line breaks that its own line ending is made of.
        text = io.StringIO()
        csv.writer(text, lineterminator="\r\n").writerow(names)
        return text.getvalue().removesuffix("\r\n") + "\n"

    def row(self, state: BodyState) -> str:
        points = landmarks(state.segments)
        bodies = {body: pose for body, pose in state.bodies if body not in state.removed_bodies}
        cells = [
            f"{state.tick},{state.tick * TICK_S:.9f}",
            _pose_cells(state.room),
            _pose_cells(self._skeleton.eyes(state.segments)),
            *(_pose_cells(self._skeleton.grip(state.segments, side)) for side in range(len(SIDES))),
            *(_POINT % tuple(points[name]) for name in LANDMARK_NAMES),
            _POINT % tuple(state.centre_of_mass),
            f"{int(state.grounded)},{state.support_force_n[2]:.3f}",
            _NOTHING_HELD,
            _PER_HINGE % tuple(state.torques_nm.tolist()),
            _PER_HINGE % tuple(state.caps_nm.tolist()),
            *(_pose_cells(bodies.get(index)) for index in self._body_ids),
        ]
        return ",".join(cells) + "\n"


@contextmanager
def open_trace(path: Path, config: RigConfig) -> Iterator[Callable[[BodyState], object]]:
    """Yields a function that adds a row. The file appears only if the block ends well."""
    layout = TraceFormat(config)
    with (
        written_whole(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.write(layout.header())
        yield lambda state: file.write(layout.row(state))


def _pose_cells(pose: Pose | None) -> str:
    return _POSE % (*pose.position, *pose.rotation) if pose else _NO_POSE
