"""How closely a run's hands followed, worked out as it goes, in bounded memory."""

import math
from collections import Counter

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.errors import RigError
from rig_nodes.runner.embedded import Tick
from rig_nodes.signals.clock import TICK_RATE_HZ

SETTLING_TICKS = TICK_RATE_HZ
"""The first second does not count."""

_SMALLEST_ERROR_M = 1e-6
_BIN_RATIO = 1.002
"""Each bin is this much wider than the last, so a quantile is right to a part in a thousand."""


class HandErrors:
    """Distances from the simulated grips to the tracked ones, both hands pooled."""

    def __init__(self, measurements: Measurements) -> None:
        self._skeleton = Skeleton(measurements)
        self._bins: Counter[int] = Counter()

    def add(self, tick: Tick) -> None:
        state = tick.state
        if state.tick < SETTLING_TICKS:
            return
        for side, tracked in enumerate(tick.tracking.hands):
            if tracked is None:
                continue
            simulated = self._skeleton.grip(state.segments, side).position
            error_m = math.dist(simulated, state.room.apply(tracked.position))
            if not math.isfinite(error_m):
                raise RigError(f"the simulation broke down: no hand position at tick {state.tick}")
            self._bins[round(math.log(max(error_m / _SMALLEST_ERROR_M, 1.0), _BIN_RATIO))] += 1

    def quantile_m(self, part: float) -> float | None:
        """None if no hand was tracked after the first second."""
        remaining = part * self._bins.total()
        for index in sorted(self._bins):
            remaining -= self._bins[index]
            if remaining <= 0:
                return _SMALLEST_ERROR_M * _BIN_RATIO**index
        return None
