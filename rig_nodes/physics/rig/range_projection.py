"""Puts back a hinge that a load holds past the end of its range.

An engine's limit is a constraint like any other, and the solver passes a large force poorly through
a light segment. So a hand on a falling cart, or a foot in a ladder, would bend without limit.
"""

import math

import numpy as np

from rig_nodes.anatomy.joints import HINGES
from rig_nodes.physics.interface.ragdoll import Ragdoll

_MARGIN_RAD = math.radians(3)
_LOWER_RAD = np.array([hinge.lower_rad - _MARGIN_RAD for hinge in HINGES])
_UPPER_RAD = np.array([hinge.upper_rad + _MARGIN_RAD for hinge in HINGES])

_KNOCK_TICKS = 4
"""The engine's own limit gets this long to answer a knock. Unlike this, it conserves momentum."""


class RangeProjection:
    def __init__(self, ragdoll: Ragdoll) -> None:
        self._ragdoll, self._beyond_ticks = ragdoll, 0

    def after_step(self) -> None:
        ragdoll = self._ragdoll
        within_rad = np.minimum(np.maximum(ragdoll.angles_rad, _LOWER_RAD), _UPPER_RAD)
        is_beyond = within_rad.tobytes() != ragdoll.angles_rad.tobytes()
        self._beyond_ticks = self._beyond_ticks + 1 if is_beyond else 0
        if self._beyond_ticks > _KNOCK_TICKS:
            ragdoll.set_motion(ragdoll.pelvis, within_rad, ragdoll.velocity)
