"""What a command means on a given tick, which may be later than the one it was made for."""

import math
from typing import NamedTuple

from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand

MOST_LATE_TICKS = 4
"""A command is carried on at its own velocities for this long. After that the body holds."""

LOAD_LEARNING_PER_TICK = 0.1
"""The part of a motor's effort that is expected again on the next tick."""


class SetPoint(NamedTuple):
    command: MuscleCommand
    start_s: float
    """From the moment that the command aims at, to the start of this step."""

    trust: float
    """Multiplies velocities and feed-forward: 1, or 0 for a stale command."""

    correction_per_s: float


def set_point(command: MuscleCommand, tick: int) -> SetPoint:
    late_ticks = tick - command.tick
    fresh = late_ticks <= MOST_LATE_TICKS
    start_s = (late_ticks - 1 if fresh else MOST_LATE_TICKS) * TICK_S
    correction_per_s = -math.expm1(-math.tau * command.correction_hz * TICK_S) / TICK_S
    return SetPoint(command, start_s, float(fresh), correction_per_s)
