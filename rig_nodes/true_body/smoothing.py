"""A low-pass filter that behaves alike at any sample rate."""

import math


class Smoothed:
    """Two first-order lags in a row, exact for an input that moves evenly between samples.

    It starts settled on its first input.
    """

    def __init__(self, delay_s: float) -> None:
        self._lag_s = 0.5 * delay_s
        self._input: float | None = None
        self._first_behind = 0.0
        self._behind = 0.0

    def step(self, value: float, dt_s: float) -> float:
        moved = 0.0 if self._input is None else value - self._input
        self._input = value
        if dt_s <= 0.0:
            self._first_behind += moved
            self._behind += moved
            return value - self._behind
        lags = dt_s / self._lag_s
        decay = math.exp(-lags)
        trail = moved / lags
        first = self._first_behind - trail
        self._first_behind = trail + first * decay
        self._behind = 2.0 * trail + (self._behind - 2.0 * trail + first * lags) * decay
        return value - self._behind

    @property
    def acceleration_lag(self) -> float:
        """The part of the lag that is due to a change of speed: zero in even motion."""
        return 2.0 * self._first_behind - self._behind
