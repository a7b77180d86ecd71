"""Notices when a standing rig has settled, so that its last command can stand for the next."""

import math
from dataclasses import replace

import numpy as np

from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.spatial import vec

_SETTLING_TICKS = TICK_RATE_HZ
_STILL_M, _STILL_RAD = 1e-4, 1e-3


class Rest:
    """A rig that only stands about would otherwise cost as much as a player."""

    def __init__(self) -> None:
        self._reference: BodyState | None = None

    def has_settled(self, state: BodyState, *, is_left_alone: bool) -> bool:
        """Call on every tick. `is_left_alone` is whether it has nothing new to follow."""
        reference = self._reference
        if not (is_left_alone and reference and _is_undisturbed(state, reference)):
            reference = self._reference = state
        return state.tick - reference.tick >= _SETTLING_TICKS


def repeated(command: MuscleCommand, tick: int) -> MuscleCommand:
    stance = replace(command.stance, tick=tick, state_tick=tick - 1)
    return replace(command, tick=tick, state_tick=tick - 1, stance=stance)


def _is_undisturbed(state: BodyState, reference: BodyState) -> bool:
    return (
        state.grounded
        and not (state.contacts or state.events or any(state.pull_n))
        and state.scene_revision == reference.scene_revision
        and math.dist(state.centre_of_mass, reference.centre_of_mass) < _STILL_M
        and np.abs(state.angles_rad - reference.angles_rad).max() < _STILL_RAD
        and len(state.probes) == len(reference.probes)
        and all(
            hit.body == before.body
            and hit.velocity_m_s == vec.ZERO
            and abs(hit.point[2] - before.point[2]) < _STILL_M
            for hit, before in zip(state.probes, reference.probes, strict=True)
        )
    )
