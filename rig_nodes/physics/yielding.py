"""How a muscle's cap depends on its speed: it is weaker shortening, and stronger being stretched.

Without this, an arm at its cap would be a constant torque, and a load would swing on it for ever.
"""

import numpy as np

from rig_nodes.signals.muscle_command import Floats

_SHORTENING_S_PER_RAD = 0.25
_STRETCHED_S_PER_RAD, _MOST_GAIN = 0.5, 0.4


def part_of_cap(shortening_rad_s: Floats, loaded: Floats) -> Floats:
    """`loaded` runs from 0 to 1. A free limb keeps its whole cap, to keep up with the person's."""
    weaker = 1.0 / (1.0 + _SHORTENING_S_PER_RAD * np.maximum(shortening_rad_s, 0.0))
    gain = np.clip(-_STRETCHED_S_PER_RAD * shortening_rad_s, 0.0, _MOST_GAIN)
    return 1.0 + loaded * (weaker + gain - 1.0)
