"""A desktop window, with the mouse and keys that steer its camera."""

import math
import os
from typing import Any

import moderngl

from rig_nodes.errors import RigError
from rig_nodes.render.canvas import Canvas
from rig_nodes.render.context import OPENGL_VERSION, no_opengl
from rig_nodes.render.display import has_display
from rig_nodes.render.moment import Moment
from rig_nodes.render.settings import RenderSettings

try:
    import glfw
except ImportError as error:
    raise RigError(
        f"cannot open a window ({error}). On Debian or Ubuntu: sudo apt-get install libglfw3"
    ) from None

_TITLE = "rig_nodes - drag: orbit, scroll: zoom, G: ghosts, Esc: close"
_ORBIT_RAD_PER_PIXEL = math.radians(0.3)
_DISTANCE_FACTOR_PER_NOTCH = 0.9


class Window:
    """Owns an OpenGL context, which outlives the user's closing it, until `destroy`."""

    def __init__(self, settings: RenderSettings) -> None:
        self._handle = _create(settings.video_width, settings.video_height)
        self._cursor = glfw.get_cursor_pos(self._handle)
        self.make_current()
        # Waiting for the screen would hold up whoever calls.
        glfw.swap_interval(0)
        try:
            self.context = moderngl.create_context()
        except Exception as error:  # moderngl raises nothing narrower.
            glfw.destroy_window(self._handle)
            raise no_opengl("the window", error) from None

    def steer(self, canvas: Canvas) -> None:
        """From now on, input moves this canvas's camera."""

        def on_cursor(_: Any, x: float, y: float) -> None:
            (last_x, last_y), self._cursor = self._cursor, (x, y)
            if glfw.get_mouse_button(self._handle, glfw.MOUSE_BUTTON_LEFT) == glfw.PRESS:
                canvas.camera.orbit(
                    (last_x - x) * _ORBIT_RAD_PER_PIXEL, (y - last_y) * _ORBIT_RAD_PER_PIXEL
                )

        def on_scroll(_: Any, _sideways: float, notches: float) -> None:
            canvas.camera.zoom(_DISTANCE_FACTOR_PER_NOTCH**notches)

        def on_key(_: Any, key: int, _scancode: int, action: int, _modifiers: int) -> None:
            if action == glfw.PRESS and key == glfw.KEY_ESCAPE:
                glfw.set_window_should_close(self._handle, True)
            elif action == glfw.PRESS and key == glfw.KEY_G:
                canvas.ghosts = not canvas.ghosts

        glfw.set_cursor_pos_callback(self._handle, on_cursor)
        glfw.set_scroll_callback(self._handle, on_scroll)
        glfw.set_key_callback(self._handle, on_key)

    def make_current(self) -> None:
        glfw.make_context_current(self._handle)

    def poll(self) -> bool:
        """Take the input. False once the user has closed the window."""
        glfw.poll_events()
        if not glfw.window_should_close(self._handle):
            return True
        glfw.hide_window(self._handle)
        return False

    def show(self, canvas: Canvas, moment: Moment) -> None:
        width, height = glfw.get_framebuffer_size(self._handle)
        if not width or not height:  # Minimised.
            return
        canvas.resize((width, height))
        picture = canvas.draw(moment)
        self.context.screen.use()
        self.context.copy_framebuffer(self.context.detect_framebuffer(0), picture)
        glfw.swap_buffers(self._handle)

    def destroy(self) -> None:
        self.context.release()
        glfw.destroy_window(self._handle)


def _create(width: int, height: int) -> Any:
    if not has_display():
        raise RigError("cannot open a window: there is no display; write a video instead")
    # Failures are read from return values; by default each would also print a Python warning.
    glfw.ERROR_REPORTING = "ignore"
    if not glfw.init():
        raise RigError(f"cannot open a window ({_last_error()}); write a video instead")
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, OPENGL_VERSION[0])
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, OPENGL_VERSION[1])
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    handle = glfw.create_window(width, height, _TITLE, None, None)
    if not handle:
        raise no_opengl("the window", _last_error())
    return handle


def _last_error() -> str:
    _, description = glfw.get_error()
    return os.fsdecode(description) if description else "no reason given"
