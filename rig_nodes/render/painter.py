"""Draws a moment into any framebuffer, for any eye. Knows nothing of windows or videos."""

from collections.abc import Iterator

import moderngl
import numpy as np

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.render import meshes, pieces, shaders
from rig_nodes.render.batch import Batch, set_matrices
from rig_nodes.render.mannequin import Mannequin
from rig_nodes.render.moment import Moment
from rig_nodes.render.occlusion import Fader
from rig_nodes.render.scenery import Scenery, within_sight
from rig_nodes.render.sun import SHADOW_TEXELS, casters, shadow_matrix
from rig_nodes.signals.muscle_command import Floats
from rig_nodes.signals.stages import Setup
from rig_nodes.spatial.vec import Vec3

_GL_CLIP_DISTANCE0 = 0x3000

_COARSE_STEPS, _FINE_STEPS = 4, 8
_LARGE_RADIUS_M = 0.13
"""Past this, the facets of the coarse mesh would show."""


class Painter:
    """What it allocates lasts as long as the context, which must be current when it is used."""

    def __init__(self, context: moderngl.Context, setup: Setup) -> None:
        self._context = context
        self._mannequin = Mannequin(setup.skeleton)
        self._scenery = Scenery(setup.scene)

        sharp = meshes.sharp_box()
        coarse, fine = meshes.round_box(_COARSE_STEPS), meshes.round_box(_FINE_STEPS)
        self._sharp = Batch(context, shaders.SHARP, sharp)
        self._small_round = Batch(context, shaders.ROUND, coarse)
        self._large_round = Batch(context, shaders.ROUND, fine)
        self._ghost = Batch(context, shaders.GHOST, coarse)
        self._sharp_casters = Batch(context, shaders.CASTER, sharp)
        self._round_casters = Batch(context, shaders.CASTER, coarse)
        self._sky = context.vertex_array(context.program(*shaders.SKY), [])

        self._shadow_map = context.depth_texture((SHADOW_TEXELS, SHADOW_TEXELS))
        self._shadow_map.repeat_x = self._shadow_map.repeat_y = False
        self._shadow_map.filter = (moderngl.LINEAR, moderngl.LINEAR)
        self._shadow_buffer = context.framebuffer(depth_attachment=self._shadow_map)

    def draw(
        self,
        moment: Moment,
        framebuffer: moderngl.Framebuffer,
        view: Floats,
        projection: Floats,
        *,
        ghosts: bool = False,
        fader: Fader | None = None,
    ) -> None:
        """`view` goes from the world to OpenGL's eye frame, in double precision.

        Only positions relative to the eye reach the graphics card, so a far place does not jitter.
        """
        x, y, z = -view[:3, :3].T @ view[:3, 3]
        eye = (float(x), float(y), float(z))
        turn = np.eye(4)
        turn[:3, :3] = view[:3, :3]
        matrices: dict[str, Floats] = {
            "clip_from_eye": projection @ turn,
            "eye_from_clip": np.linalg.inv(projection @ turn).astype(np.float64),
            "shadow_from_eye": shadow_matrix(moment.segments[PELVIS].position, eye),
        }

        scenery = self._scenery.posed(moment)
        if fader is not None:
            fader.fade(scenery, moment, eye)
        table = np.vstack((self._mannequin.posed(moment.segments), within_sight(scenery, eye)))
        # Small before large: what a small piece hides of a floor or a wall is then never shaded.
        table = _from_eye(table[np.argsort(table[:, pieces.CORE].sum(axis=1), kind="stable")], eye)

        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._context.depth_func = "<="
        self._cast_shadows(casters(table), matrices)

        framebuffer.use()
        framebuffer.clear(*shaders.HORIZON, 1.0)
        self._shadow_map.use()
        opaque = table[:, pieces.OPACITY] >= 1.0
        self._draw_surfaces(table[opaque], matrices)
        self._draw_sky(matrices)

        self._context.enable(moderngl.BLEND)
        for _ in _nearest_layer_only(framebuffer):
            self._draw_surfaces(table[~opaque], matrices)
        if ghosts:
            ghost = _from_eye(self._mannequin.ghost(moment.ghost), eye)
            for _ in _nearest_layer_only(framebuffer):
                self._ghost.draw(ghost, matrices)

    def _cast_shadows(self, table: Floats, matrices: dict[str, Floats]) -> None:
        self._shadow_buffer.use()
        self._shadow_buffer.clear()
        is_round = pieces.is_round(table)
        self._round_casters.draw(table[is_round], matrices)
        self._sharp_casters.draw(table[~is_round], matrices)

    def _draw_sky(self, matrices: dict[str, Floats]) -> None:
        """Only above the horizon: below it, the cleared colour is already right."""
        set_matrices(self._sky.program, matrices)
        self._context.enable_direct(_GL_CLIP_DISTANCE0)
        self._sky.render(vertices=3)
        self._context.disable_direct(_GL_CLIP_DISTANCE0)

    def _draw_surfaces(self, table: Floats, matrices: dict[str, Floats]) -> None:
        is_round = pieces.is_round(table)
        is_large = table[:, pieces.RADII.start] > _LARGE_RADIUS_M
        self._small_round.draw(table[is_round & ~is_large], matrices)
        self._large_round.draw(table[is_large], matrices)
        self._sharp.draw(table[~is_round], matrices)


def _nearest_layer_only(framebuffer: moderngl.Framebuffer) -> Iterator[None]:
    """Two passes, the first for depth alone, so that translucent layers never add up to a wall."""
    for writes in (False, True):
        framebuffer.color_mask = (writes, writes, writes, writes)
        framebuffer.use()  # moderngl applies a mask only here.
        yield


def _from_eye(table: Floats, eye: Vec3) -> Floats:
    table[:, pieces.CENTRE] -= eye
    return table
