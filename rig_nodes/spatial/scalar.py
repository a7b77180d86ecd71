"""Small functions of one number."""

import math


def clamp(value: float, lowest: float, highest: float) -> float:
    return lowest if value < lowest else highest if value > highest else value


def smoothstep(start: float, end: float, value: float) -> float:
    """0 at `start`, 1 at `end`, with no kink at either. `start` may be the greater."""
    part = clamp((value - start) / (end - start), 0.0, 1.0)
    return part * part * (3.0 - 2.0 * part)


def wrap_angle(angle_rad: float) -> float:
    """The same direction, between -pi and pi."""
    return (angle_rad + math.pi) % math.tau - math.pi


def unwrapped(angle_rad: float, near_rad: float) -> float:
    """The same direction, within half a turn of another angle."""
    return angle_rad + math.tau * ((near_rad - angle_rad + math.pi) // math.tau)


def move_toward(value: float, goal: float, max_step: float) -> float:
    return value + clamp(goal - value, -max_step, max_step)


def soft_positive(value: float, knee: float) -> float:
    """max(0, value), with the corner rounded off from -knee to knee, as in a compressor."""
    if value >= knee:
        return value
    return 0.0 if value <= -knee else (value + knee) ** 2 / (4.0 * knee)


def soft_clamp(value: float, lowest: float, highest: float, knee: float) -> float:
    """Within the limits, and unchanged where it is further than `knee` from both."""
    if value > highest - knee:
        return highest - soft_positive(highest - value, knee)
    return lowest + soft_positive(value - lowest, knee) if value < lowest + knee else value
