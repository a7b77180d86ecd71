"""The room, and where things are in it."""

import logging
import math
from typing import Any

import xr

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.signals.devices import ABSENT, DeviceState
from rig_nodes.spatial.pose import Pose
from rig_nodes.xr.axes import pose_from_openxr, vector_from_openxr
from rig_nodes.xr.runtime import NS_PER_S

VALID = xr.SPACE_LOCATION_POSITION_VALID_BIT | xr.SPACE_LOCATION_ORIENTATION_VALID_BIT
_TRACKED = xr.SPACE_LOCATION_POSITION_TRACKED_BIT | xr.SPACE_LOCATION_ORIENTATION_TRACKED_BIT
_MOVING = xr.SPACE_VELOCITY_LINEAR_VALID_BIT | xr.SPACE_VELOCITY_ANGULAR_VALID_BIT

_Kind = xr.ReferenceSpaceType
_BEST_FIRST = (_Kind.STAGE, _Kind.LOCAL_FLOOR, _Kind.LOCAL)
_CHOOSE_EVERY_NS = NS_PER_S
_SETTLING_NS = NS_PER_S // 10
"""After the room's origin jumps, the rig has taken that up within this time."""

_log = logging.getLogger(__name__)


def read_pose(pose: Any) -> Pose | None:
    at, turn = pose.position, pose.orientation
    return pose_from_openxr((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))


def read_device(location: Any, velocity: Any) -> DeviceState:
    """From the location and the velocity of a space, or of a joint."""
    flags = location.location_flags
    if flags & VALID != VALID or (pose := read_pose(location.pose)) is None:
        return ABSENT
    tracked = flags & _TRACKED == _TRACKED
    linear, angular = (
        vector_from_openxr((each.x, each.y, each.z))
        for each in (velocity.linear_velocity, velocity.angular_velocity)
    )
    if velocity.velocity_flags & _MOVING != _MOVING or not math.isfinite(sum(linear + angular)):
        return DeviceState(True, tracked, pose)
    return DeviceState(True, tracked, pose, True, linear, angular)


class Room:
    """Stage space. Until the user has defined one, the nearest that the runtime has."""

    def __init__(self, session: Any) -> None:
        offered = set(xr.enumerate_reference_spaces(session))
        self._spaces = {kind: _create(session, kind) for kind in _BEST_FIRST if kind in offered}
        self._kind = next(iter(self._spaces))
        self._choose_at_ns = 0
        self._changed_ns: int | None = None
        self.head = _create(session, _Kind.VIEW)

    @property
    def space(self) -> Any:
        return self._spaces[self._kind]

    def locate(self, space: Any, time_ns: int) -> DeviceState:
        return read_device(*xr.locate_space_with_velocity(space, self.space, time_ns))

    def choose(self, time_ns: int) -> None:
        """Now and then, move to the best space in which the head can be found."""
        if time_ns < self._choose_at_ns:
            return
        self._choose_at_ns = time_ns + _CHOOSE_EVERY_NS
        for kind, space in self._spaces.items():
            if xr.locate_space(self.head, space, time_ns).location_flags & VALID == VALID:
                if kind != self._kind:
                    _log.warning("the room is now OpenXR's %s space", kind.name)
                    self._kind, self._changed_ns = kind, time_ns
                return

    def change(self, kind: int, time_ns: int) -> None:
        """The runtime is about to move a space's origin. The True Body takes up such a jump."""
        self._choose_at_ns = 0
        if kind == self._kind:
            self._changed_ns = time_ns

    def is_settling(self, time_ns: int) -> bool:
        """The head is in the new room while physics still has the old, so the view would jump."""
        return self._changed_ns is not None and 0 <= time_ns - self._changed_ns < _SETTLING_NS


def _create(session: Any, kind: Any) -> Any:
    # Local space starts at the eyes, with no floor. Calibration puts this guess right.
    down_m = Measurements().eye_height_m if kind == _Kind.LOCAL else 0.0
    origin = xr.Posef(position=xr.Vector3f(0.0, -down_m, 0.0))
    return xr.create_reference_space(session, xr.ReferenceSpaceCreateInfo(kind, origin))
