"""The elbow's swivel: the predicted direction, within the shoulder's range and rate-limited."""

import math

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.scalar import smoothstep, soft_clamp, soft_positive
from rig_nodes.spatial.vec import Vec3

_EASIEST_REACH: Vec3 = vec.unit((0.65, 0.75, 0.0))
"""For the left arm. Every swivel rule has a singular direction. This rule's is opposite to this
vector, through the base of the neck.
"""

_DOWN: Vec3 = (0.0, 0.0, -1.0)

# The swivel, out from hanging down, that keeps the shoulder in range and off its gimbal lock.
_LEAST_OUT_RAD, _LEAST_OUT_BEHIND_RIBS_RAD = math.radians(-35), math.radians(35)
_BEHIND_RIBS: Vec3 = vec.unit((-0.5, -0.8, -0.3))
_FAR_FROM_RIBS, _NEAR_RIBS = 0.2, 0.9
_MOST_OUT_RAD = math.radians(105)
_MOST_OUT_SLOPE_RAD: Vec3 = (math.radians(25), math.radians(-40), math.radians(-38))
_BEHIND_HEAD: Vec3 = vec.unit((-0.7, 0.25, 0.65))
_FAR_FROM_HEAD, _NEAR_HEAD = 0.4, 0.95
_TUCK_RAD = math.radians(50)
_KNEE_RAD = math.radians(12)

_MIDDLE_OUT_RAD = math.radians(40)
_UNSURE = 0.3
"""A predicted direction that is shorter than this counts for less than the middle swivel."""

_SWIVEL_LAG_S = 0.07
_SETTLED_RAD = 1e-9
_MAX_SWIVEL_RAD_S = 4.0


class Elbow:
    """Directions are in the chest's frame."""

    def __init__(self, side: int) -> None:
        self._sign = SIDE_SIGNS[side]
        self._easiest = on_side(_EASIEST_REACH, self._sign)
        self._last: tuple[Vec3, Vec3] | None = None

    def step(self, along: Vec3, predicted: Vec3, dt_s: float) -> Vec3:
        """A unit vector at right angles to `along`, the direction from shoulder to wrist."""
        toward = self._wanted(along, predicted)
        if self._last is not None:
            last_along, last_toward = self._last
            carried = quat.rotate(quat.shortest_arc(last_along, along), last_toward)
            behind = math.atan2(
                vec.dot(vec.cross(toward, carried), along), vec.dot(toward, carried)
            )
            most = _MAX_SWIVEL_RAD_S * dt_s
            if most > 0.0:
                behind -= most * math.tanh(-behind * math.expm1(-dt_s / _SWIVEL_LAG_S) / most)
            if abs(behind) > _SETTLED_RAD:
                toward = _swivelled(toward, along, behind)
        self._last = (along, toward)
        return toward

    def _wanted(self, along: Vec3, predicted: Vec3) -> Vec3:
        sign = self._sign
        down = quat.rotate(quat.shortest_arc(self._easiest, along), _DOWN)
        middle = _swivelled(down, along, sign * _MIDDLE_OUT_RAD)
        # The prediction never cancels the middle direction, so the elbow cannot flip.
        agreed = _UNSURE + soft_positive(vec.dot(predicted, middle) - _UNSURE, _UNSURE)
        turn_rad = math.atan2(vec.dot(predicted, vec.cross(along, middle)), agreed)
        as_left = on_side(along, sign)
        behind_ribs = smoothstep(_FAR_FROM_RIBS, _NEAR_RIBS, vec.dot(as_left, _BEHIND_RIBS))
        least_rad = _LEAST_OUT_RAD + behind_ribs * (_LEAST_OUT_BEHIND_RIBS_RAD - _LEAST_OUT_RAD)
        most_rad = _MOST_OUT_RAD + vec.dot(as_left, _MOST_OUT_SLOPE_RAD)
        most_rad -= _TUCK_RAD * smoothstep(
            _FAR_FROM_HEAD, _NEAR_HEAD, vec.dot(as_left, _BEHIND_HEAD)
        )
        out_rad = soft_clamp(_MIDDLE_OUT_RAD + sign * turn_rad, least_rad, most_rad, _KNEE_RAD)
        return _swivelled(down, along, sign * out_rad)


def _swivelled(toward: Vec3, along: Vec3, angle_rad: float) -> Vec3:
    return vec.add_scaled(
        vec.scale(toward, math.cos(angle_rad)), vec.cross(along, toward), math.sin(angle_rad)
    )
