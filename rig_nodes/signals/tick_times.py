"""The wall time of each tick of a live run, from when the ticks are noticed."""

from rig_nodes.signals.clock import TICK_S

_MOST_LAG_S = 0.045
"""An OpenXR runtime need not remember poses for more than 50 ms."""

_GIVE_PER_TICK = 0.02


class TickTimes:
    """A tick is noticed late by an uneven amount, and never early. So the earliest sets the beat.

    Poses that were taken at uneven times, but used as even, would shake the hands.
    """

    def __init__(self) -> None:
        self._start_s: float | None = None

    def time_s(self, tick: int, noticed_s: float) -> float:
        lag_s = 0.0 if self._start_s is None else noticed_s - self._start_s - tick * TICK_S
        # It gives a little, to follow a run that has dropped ticks or begun again.
        lag_s = min(max(lag_s, 0.0) * (1.0 - _GIVE_PER_TICK), _MOST_LAG_S)
        self._start_s = noticed_s - lag_s - tick * TICK_S
        return noticed_s - lag_s
