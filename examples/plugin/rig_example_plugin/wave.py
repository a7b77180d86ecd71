"""A tracking source: somebody who stands and waves."""

import math
from collections.abc import Iterator

from rig_nodes import InputError, Measurements, Pose, Tracking
from rig_nodes.signals.clock import TICK_RATE_HZ

USUAL_S = 5.0
WAVE_M, WAVE_HZ = 0.12, 1.0

HEAD = Pose((0.0, 0.0, Measurements().eye_height_m))
LEFT = Pose((0.2, 0.22, 1.05))
RIGHT = Pose((0.3, -0.25, 1.35))


class Wave:
    def __init__(self, argument: str) -> None:
        """A source is made from one text: `--input`, or `source_argument:=`. Here it is seconds."""
        try:
            self.tick_count = max(1, round(float(argument or USUAL_S) * TICK_RATE_HZ))
        except (ValueError, OverflowError):
            raise InputError(f'wave: "{argument}" is not a number of seconds') from None

    def __iter__(self) -> Iterator[Tracking]:
        for tick in range(self.tick_count):
            time_s = tick / TICK_RATE_HZ
            sideways_m = WAVE_M * math.sin(math.tau * WAVE_HZ * time_s)
            yield Tracking(tick, time_s, HEAD, (LEFT, RIGHT.moved((0.0, sideways_m, 0.0))))
