"""Draws a table of pieces with one mesh and one program, in one instanced call."""

from typing import Any

import moderngl
import numpy as np

from rig_nodes.render.meshes import Mesh
from rig_nodes.render.shaders import Source
from rig_nodes.signals.muscle_command import Floats

_VERTEX_WIDTHS = {"corner": 3, "direction": 3}
_PIECE_WIDTHS = {"centre": 3, "rotation": 4, "core": 3, "radii": 2, "colour": 4, "grid": 4}
"""The columns of a table of pieces."""


class Batch:
    def __init__(self, context: moderngl.Context, source: Source, mesh: Mesh) -> None:
        self._program = context.program(source.vertex, source.fragment)
        self._instances = context.buffer(reserve=1, dynamic=True)
        self._array = context.vertex_array(
            self._program,
            [
                (context.buffer(mesh.vertices.tobytes()), *self._layout(_VERTEX_WIDTHS, "/v")),
                (self._instances, *self._layout(_PIECE_WIDTHS, "/i")),
            ],
            index_buffer=context.buffer(mesh.triangles.tobytes()),
        )

    def draw(self, table: Floats, matrices: dict[str, Floats]) -> None:
        if not len(table):
            return
        set_matrices(self._program, matrices)
        data = table.astype(np.float32).tobytes()
        self._instances.orphan(len(data))
        self._instances.write(data)
        self._array.render(moderngl.TRIANGLES, instances=len(table))

    def _layout(self, widths: dict[str, int], rate: str) -> tuple[str, ...]:
        # The compiler drops the inputs that a program does not use; they become padding.
        used = [name for name in widths if self._program.get(name, None) is not None]
        formats = (f"{width}{'f4' if name in used else 'x4'}" for name, width in widths.items())
        return (" ".join(formats) + rate, *used)


def set_matrices(program: moderngl.Program, matrices: dict[str, Floats]) -> None:
    """Those of them that the program uses."""
    for name, matrix in matrices.items():
        uniform: Any = program.get(name, None)
        if uniform is not None:
            uniform.write(matrix.astype(np.float32).tobytes(order="F"))
