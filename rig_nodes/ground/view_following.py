"""Moves the view while the feet are off the ground.

The view follows the hands as long as it stays near the simulated head. A weak or swinging body
drags it along, with hysteresis: returning by itself, it would shake with every sway.
"""

import math

from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

_MOST_OFFSET_M, _ARRIVED_M = 0.07, 0.025
_SLACK_M_S, _SMOOTHING_PER_TICK = 0.8, 0.2
_REGAINED_PER_M_MOVED = 2.0

# The allowed offset widens while the hands are still, so a settling body does not move the view.
_STILL_M_S, _WIDENING_M_S, _MOST_WIDENING_M = 0.1, 0.006, 0.025


class ViewFollower:
    def __init__(self) -> None:
        self._slack = self._remaining = vec.ZERO
        self._last_hands_offset: Vec3 | None = None
        self._widened_m = 0.0

    def start(self, head_offset: Vec3) -> None:
        self._slack, self._last_hands_offset = vec.scale(head_offset, -1.0), None

    def turn(self, rotation: quat.Quat) -> None:
        """After a snap turn, which has turned the body and the view together."""
        self._slack = quat.rotate(rotation, self._slack)
        self._last_hands_offset = None

    def hands_changed(self) -> None:
        self._last_hands_offset = None

    def step(self, head_offset: Vec3, hands_offset: Vec3 | None, *, rattles: bool = False) -> Vec3:
        """Offsets are from the view to the head, and to where the hands would put the view.

        Holds that can move, such as a rope's links, may rattle, and are followed smoothly.
        """
        wanted = vec.ZERO
        if hands_offset is not None:
            still = (
                self._last_hands_offset
                and math.dist(hands_offset, self._last_hands_offset) < _STILL_M_S * TICK_S
            )
            widened_m = min(self._widened_m + _WIDENING_M_S * TICK_S, _MOST_WIDENING_M)
            self._widened_m = widened_m if still else 0.0
            most_offset_m = _MOST_OFFSET_M + self._widened_m
            if (
                self._last_hands_offset is None
                or vec.norm(vec.sub(hands_offset, head_offset)) < _ARRIVED_M
            ):
                self._remaining = hands_offset
            else:
                moved = vec.sub(hands_offset, self._last_hands_offset)
                regained_m = _REGAINED_PER_M_MOVED * vec.norm(moved)
                self._remaining = vec.toward(
                    vec.add(self._remaining, moved), hands_offset, regained_m
                )
            x, y, z = (
                clamp(way, -most_offset_m, most_offset_m)
                for way in vec.sub(self._remaining, head_offset)
            )
            wanted = x, y, z
        if rattles:
            wanted = vec.lerp(self._slack, wanted, _SMOOTHING_PER_TICK)
        self._slack = vec.toward(self._slack, wanted, _SLACK_M_S * TICK_S)
        shift = vec.add(head_offset, self._slack)
        x, y, z = (
            remaining - done if remaining * done > 0.0 else 0.0
            for remaining, done in zip(self._remaining, shift, strict=True)
        )
        self._remaining = x, y, z
        self._last_hands_offset = None if hands_offset is None else vec.sub(hands_offset, shift)
        return shift
