"""A headset that stays in use while sessions and runtimes come and go."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rig_nodes.errors import RigError
from rig_nodes.xr import runtime as openxr
from rig_nodes.xr.runtime import FAILED, GONE, NoRuntimeError, Runtime
from rig_nodes.xr.session import Reading, Session
from rig_nodes.xr.stereo import Draw

_RETRY_S = 0.5
_IDLE_FRAME_S = 0.02

_log = logging.getLogger(__name__)


class Headset:
    """One thread makes it, keeps it up, draws and closes it. Another may read and vibrate.

    If it draws, that first thread's OpenGL context must be current throughout.
    """

    def __init__(self, *, draws: bool, bare_hands: bool) -> None:
        """Raises NoRuntimeError if there is none now. One that goes later is waited for."""
        self.draws, self.bare_hands = draws, bare_hands
        self.quit = False
        """The user has ended the session from the runtime's own menu."""

        self.sessions = 0
        """How many there have been. A swapchain's textures go with their session."""

        self._runtime: Runtime | None = None
        self._session: Session | None = None
        self._lost = False
        self._retry_at_s = 0.0
        self._last_refusal = ""
        self._in_use = threading.Lock()
        self._connect()
        if self._session is None:
            _log.warning("the OpenXR runtime has no headset yet; waiting for one")

    def keep_up(self) -> None:
        """Follow the session's life cycle, and start another if it is lost. Call it often."""
        if self._session and not self._lost:
            with self._watched():
                self._session.poll()
            self.quit = self._session.exiting
        if self._lost:
            _log.warning("the OpenXR session is lost; waiting for the runtime to come back")
            self.close()
        if self._session is None and time.perf_counter() >= self._retry_at_s:
            try:
                self._connect()
            except NoRuntimeError:
                return
            except RigError as error:
                # What has worked before may fail only because the runtime is still starting.
                if not self.sessions:
                    raise
                if str(error) != self._last_refusal:
                    _log.warning("%s; trying again", error)
                self._last_refusal = str(error)
            if self._session:
                _log.warning("the headset is connected")

    def read(self, at_s: float) -> Reading:
        with self._in_use, self._watched():
            if self._session and not self._lost:
                return self._session.read(at_s)
        return Reading()

    def vibrate(self, left: float, right: float) -> None:
        with self._in_use, self._watched():
            if self._session and not self._lost:
                self._session.vibrate(left, right)

    def show_frame(self, draw: Draw | None) -> bool:
        """Takes one frame's time. Whether the runtime was given a picture, and accepted it."""
        if self._session and self._session.running and not self._lost:
            with self._watched():
                return self._session.show_frame(draw)
        time.sleep(_IDLE_FRAME_S)
        return False

    def close(self) -> None:
        with self._in_use:
            runtime, self._runtime, self._session, self._lost = self._runtime, None, None, False
        if runtime:
            runtime.close()

    def _connect(self) -> None:
        self._retry_at_s = time.perf_counter() + _RETRY_S
        try:
            with self._watched():
                runtime = self._runtime = self._runtime or Runtime(self._extensions())
                if (system := runtime.find_headset()) is not None:
                    self._session = Session(
                        runtime, system, draws=self.draws, bare_hands=self.bare_hands
                    )
                    self.sessions += 1
        except BaseException:
            self.close()
            raise

    def _extensions(self) -> tuple[str, ...]:
        always = (openxr.CLOCK, openxr.LOCAL_FLOOR, openxr.USER_PRESENCE)
        display = (openxr.OPENGL, openxr.EGL) if self.draws else (openxr.HEADLESS,)
        return always + display + (openxr.HAND_TRACKING,) * self.bare_hands

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except GONE:
            self._lost = True
        except FAILED as error:
            raise RigError(f"OpenXR failed: {type(error).__name__}: {error}") from error
