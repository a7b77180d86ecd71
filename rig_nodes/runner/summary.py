"""Measures how closely a run's hands followed the tracking, in bounded memory."""

import math

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.errors import RigError
from rig_nodes.runner.embedded import Tick
from rig_nodes.runner.quantiles import Quantiles
from rig_nodes.signals.clock import TICK_RATE_HZ

SETTLING_TICKS = TICK_RATE_HZ
"""The first second does not count."""


class HandErrors:
    """Distances from the simulated grips to the tracked ones, with both hands pooled.

    With an avatar, the distance is to the retargeted grips.
    """

    def __init__(self, measurements: Measurements) -> None:
        self._skeleton = Skeleton(measurements)
        self._errors_m = Quantiles()

    def add(self, tick: Tick) -> None:
        state = tick.state
        if state.tick < SETTLING_TICKS or state.is_absent:
            return
        for side, tracked in enumerate(tick.tracking.hands):
            if tracked is None:
                continue
            simulated = self._skeleton.grip(state.segments, side).position
            is_worn = (tick.measurements or self._skeleton.player).avatar is not None
            wanted = tick.target.hands[side] if is_worn else tracked
            error_m = math.dist(simulated, state.room.apply(wanted.position))
            if not math.isfinite(error_m):
                raise RigError(f"the simulation broke down: no hand position at tick {state.tick}")
            self._errors_m.add(error_m)

    def quantile_m(self, fraction: float) -> float | None:
        """None if no hand was tracked after the first second."""
        return self._errors_m.at(fraction)
