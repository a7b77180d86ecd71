"""How high a person's eyes are when they stand, from a recording in which they do much else."""

import math
from collections import defaultdict

from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial.scalar import clamp

_BINS_PER_M = 1000
_FURTHEST_M = 4.0
"""Heights are clamped to this, which bounds the histogram."""

_STEADY_M, _STEADY_S = 0.05, 0.3
"""The head is steady once it has kept this near one height for this long. No jump's top does."""

_PASSING_WEIGHT = 0.02
"""What the rest of the time counts for."""

_INSTANT_S = 1e-6
_TOP_HELD_S, _TOP_HELD_PART = 0.5, 0.1
"""The top is the height above which the head spends the lesser of this time and this part."""

_STANDING_BAND_M = 0.3
_STANDING_PART = 0.1
"""People slouch, so full height is the upper tenth of the time spent in that band under the top."""


class EyeHeights:
    """The time spent at each height. Its size does not depend on the recording's length."""

    def __init__(self) -> None:
        self._seconds: defaultdict[int, float] = defaultdict(float)
        self._before: tuple[float, float] | None = None
        self._settled_s, self._settled_m = 0.0, math.inf

    def add(self, sample: Tracking) -> None:
        if sample.head is None:
            self._before = None
            return
        height_m = sample.head.position[2]
        before_s, before_m = self._before or (sample.time_s, height_m)
        self._before = (sample.time_s, height_m)
        span_s = max(sample.time_s - before_s, _INSTANT_S)
        if abs(height_m - self._settled_m) > _STEADY_M:
            self._settled_s, self._settled_m = sample.time_s, height_m
        steady = sample.time_s - self._settled_s >= _STEADY_S
        for end_m in (before_m, height_m):
            level = round(clamp(end_m, -_FURTHEST_M, _FURTHEST_M) * _BINS_PER_M)
            self._seconds[level] += 0.5 * span_s * (1.0 if steady else _PASSING_WEIGHT)

    def standing_m(self) -> float | None:
        """None if the head was never tracked."""
        if not self._seconds:
            return None
        total_s = sum(self._seconds.values())
        top = self._level_with_above(min(_TOP_HELD_S, _TOP_HELD_PART * total_s))
        lowest = top - _STANDING_BAND_M * _BINS_PER_M
        standing_s = sum(seconds for level, seconds in self._seconds.items() if level >= lowest)
        return self._level_with_above(_STANDING_PART * standing_s) / _BINS_PER_M

    def _level_with_above(self, seconds: float) -> int:
        for level in sorted(self._seconds, reverse=True):
            seconds -= self._seconds[level]
            if seconds <= 0.0:
                break
        return level
