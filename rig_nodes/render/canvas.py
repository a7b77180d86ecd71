"""An anti-aliased picture of the body, from a camera that follows it."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from rig_nodes.render.camera import OrbitCamera, projection_matrix, view_matrix
from rig_nodes.render.moment import Moment
from rig_nodes.render.occlusion import Fader
from rig_nodes.render.painter import Painter
from rig_nodes.render.settings import RenderSettings
from rig_nodes.spatial.pose import Pose

Image = NDArray[np.uint8]
"""Rows from the top, columns, and red, green, blue and one unused channel."""

_SAMPLES = 4


class Canvas:
    def __init__(
        self, context: moderngl.Context, painter: Painter, settings: RenderSettings, spawn: Pose
    ) -> None:
        self.camera = OrbitCamera(settings, spawn)
        self.ghosts = settings.ghosts
        self._context = context
        self._painter = painter
        self._fader = Fader()
        self._samples = min(_SAMPLES, context.max_samples) if settings.video_antialias else 0
        self._allocate((settings.video_width, settings.video_height))

    def resize(self, size: tuple[int, int]) -> None:
        if size == self._drawn.size:
            return
        for framebuffer in (self._drawn, self._resolved):
            for part in (framebuffer, framebuffer.depth_attachment, *framebuffer.color_attachments):
                if part is not None:
                    part.release()
        self._allocate(size)

    def draw(self, moment: Moment) -> moderngl.Framebuffer:
        """The result has one sample for each pixel."""
        view = view_matrix(self.camera.follow(moment))
        projection = projection_matrix(*self._drawn.size)
        self._painter.draw(
            moment, self._drawn, view, projection, ghosts=self.ghosts, fader=self._fader
        )
        if not self._samples:
            return self._drawn
        self._context.copy_framebuffer(self._resolved, self._drawn)
        return self._resolved

    def image(self, moment: Moment) -> Image:
        picture = self.draw(moment)
        rows = np.frombuffer(picture.read(components=4), dtype=np.uint8)
        return rows.reshape(picture.height, picture.width, 4)[::-1]

    def _allocate(self, size: tuple[int, int]) -> None:
        self._drawn = self._context.framebuffer(
            self._context.renderbuffer(size, samples=self._samples),
            self._context.depth_renderbuffer(size, samples=self._samples),
        )
        self._resolved = self._context.framebuffer(self._context.renderbuffer(size))
