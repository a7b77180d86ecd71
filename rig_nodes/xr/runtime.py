"""An OpenXR instance: which runtime answers, what it offers, and its clock."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rig_nodes.errors import RigError

try:
    import xr
except Exception as error:  # It loads OpenGL and the loader, and each fails in its own way.
    raise RigError(
        f"cannot load OpenXR ({error}).\nOn Debian or Ubuntu: sudo apt-get install libgl1 libegl1"
    ) from None

OPENGL = "XR_KHR_opengl_enable"
EGL = "XR_MNDX_egl_enable"
HEADLESS = "XR_MND_headless"
HAND_TRACKING = "XR_EXT_hand_tracking"
LOCAL_FLOOR = "XR_EXT_local_floor"
USER_PRESENCE = "XR_EXT_user_presence"
CLOCK = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)

NS_PER_S = 1_000_000_000
_STDERR = 2

GONE = (xr.InstanceLostError, xr.SessionLostError, xr.SessionLossPending, xr.RuntimeFailureError)
"""What calls raise once the runtime or the headset has gone away."""

FAILED = xr.XrException


class NoRuntimeError(RigError):
    def __init__(self) -> None:
        super().__init__(
            "no OpenXR runtime answers, so there is no headset to use.\n"
            "Start one (SteamVR, WiVRn, Monado) or type `rig desktop`; `rig doctor` says more."
        )


class Runtime:
    def __init__(self, wanted: tuple[str, ...] = ()) -> None:
        """Enables those of the wanted extensions that the runtime offers."""
        if sys.platform != "win32":
            # Monado does not retry a read that a signal cuts short, and then misreads every reply.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.siginterrupt(number, False)
        try:
            with _quietly():
                found = xr.enumerate_instance_extension_properties()
                self.offered = {each.extension_name.decode() for each in found}
                self.enabled = self.offered.intersection(wanted)
                self.handle = xr.create_instance(
                    xr.InstanceCreateInfo(
                        # Every runtime speaks 1.0, and nothing here needs more.
                        application_info=xr.ApplicationInfo(
                            "rig_nodes", api_version=xr.Version(1, 0, 0)
                        ),
                        enabled_extension_names=sorted(self.enabled),
                    )
                )
        except xr.XrException:
            raise NoRuntimeError from None
        properties = xr.get_instance_properties(self.handle)
        self.name: str = properties.runtime_name.decode(errors="replace")
        self.version = str(xr.Version(properties.runtime_version))

    def require(self, extension: str, purpose: str) -> None:
        if extension not in self.enabled:
            raise RigError(f"the OpenXR runtime, {self.name}, lacks {extension}, {purpose}")

    def find_headset(self) -> Any:
        """Its system id, or None while none is connected."""
        try:
            return xr.get_system(self.handle, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))
        except xr.FormFactorUnavailableError:
            return None

    def headset_name(self, system: Any) -> str:
        name: bytes = xr.get_system_properties(self.handle, system).system_name
        return name.decode(errors="replace")

    def tracks_hands(self, system: Any) -> bool:
        """A runtime may offer the extension for a headset that cannot do it."""
        if HAND_TRACKING not in self.enabled:
            return False
        hands = xr.SystemHandTrackingPropertiesEXT()
        properties = xr.SystemProperties(next=hands)
        check(xr.raw_functions.xrGetSystemProperties(self.handle, system, ctypes.byref(properties)))
        return bool(hands.supports_hand_tracking)

    def path(self, text: str) -> Any:
        return xr.string_to_path(self.handle, text)

    def function(self, name: str) -> Any:
        """An extension's function, as C has it."""
        address = xr.get_instance_proc_addr(self.handle, name)
        return ctypes.cast(address, getattr(xr, f"PFN_{name}"))

    def now_ns(self) -> int:
        """In the runtime's own time, which is no clock of the system's. Needs `CLOCK`."""
        if sys.platform == "win32":
            counter = ctypes.c_int64()
            ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(counter))
            now = xr.convert_win32_performance_counter_to_time_khr(self.handle, counter)
        else:
            moment = xr.timespec(*divmod(time.monotonic_ns(), NS_PER_S))
            now = xr.convert_timespec_time_to_time_khr(self.handle, moment)
        return int(now.value)

    def close(self) -> None:
        """Destroys every handle that was made from this one, too."""
        with _quietly(), suppress(xr.XrException):
            xr.destroy_instance(self.handle)


def check(result: int) -> None:
    """For the C functions, which each tick calls with structures that it keeps: that is faster."""
    if result and (outcome := xr.check_result(xr.Result(result))).is_exception():
        raise outcome


@contextmanager
def _quietly() -> Iterator[None]:
    """The loader and the runtimes write a page to stderr for each failure to connect."""
    if "XR_LOADER_DEBUG" in os.environ or sys.stderr is None:
        yield
        return
    kept = os.dup(_STDERR)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), _STDERR)
    try:
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
