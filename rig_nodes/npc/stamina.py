"""Blows wear a rig down until it collapses. It recovers while it is left alone."""

import math
from dataclasses import replace

from rig_nodes.anatomy.segments import ABDOMEN, ARM_SEGMENTS, CHEST, HEAD, NECK, PELVIS
from rig_nodes.npc.blow import Blow
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.spatial import vec

_CAPACITY_M_S = 0.6
"""Hard blows to the chest exhaust a rig once they sum to its mass times this, at strength 1."""

_ZONE_FACTORS = {HEAD: 2.0, NECK: 2.0, CHEST: 1.0, ABDOMEN: 1.3, PELVIS: 1.0}
_ZONE_FACTORS |= {segment: 0.5 for arm in ARM_SEGMENTS for segment in arm[:2]}
_LIMB_FACTOR = 0.3
_MAX_LOSS_PER_BLOW, _ONE_BLOW_S = 0.35, 0.4
"""Impacts within this time, such as those of two hands, count as one blow."""

_RECOVERY_DELAY_S, _RECOVERY_S, _COLLAPSED_S = 2.0, 8.0, 3.0
_WEAKEST = 0.4
"""The fraction of the muscles' caps that is left with no stamina."""


class Stamina:
    def __init__(self, mass_kg: float, sensitivity: float) -> None:
        self._mass_kg, self._sensitivity = mass_kg, sensitivity
        self.level = 1.0
        self._since_blow_s, self._blow_loss, self._collapsed_s = math.inf, 0.0, 0.0

    @property
    def has_collapsed(self) -> bool:
        return self._collapsed_s > 0.0

    @property
    def exhaustion(self) -> float:
        """From 0 to 1. It grows slowly with the first blows, and fast with the last."""
        return (1.0 - self.level) ** 2

    def take(self, blow: Blow, strength: float) -> None:
        severity_n_s = vec.norm(blow.impulse_n_s) * blow.hardness
        severity_n_s *= _ZONE_FACTORS.get(blow.segment, _LIMB_FACTOR)
        capacity_n_s = _CAPACITY_M_S * self._mass_kg * strength
        if not (capacity_n_s and self._sensitivity):
            return
        if self._since_blow_s > _ONE_BLOW_S:
            self._since_blow_s = self._blow_loss = 0.0
        loss = min(severity_n_s / capacity_n_s, _MAX_LOSS_PER_BLOW - self._blow_loss)
        self._blow_loss += loss
        self.level = max(self.level - self._sensitivity * loss, 0.0)
        if not self.level:
            self._collapsed_s = _COLLAPSED_S

    def step(self) -> None:
        self._since_blow_s += TICK_S
        self._collapsed_s -= TICK_S
        if self._since_blow_s > _RECOVERY_DELAY_S:
            self.level = min(self.level + TICK_S / _RECOVERY_S, 1.0)

    def weakened(self, command: MuscleCommand) -> MuscleCommand:
        if self.level == 1.0:
            return command
        factor = _WEAKEST + (1.0 - _WEAKEST) * self.level
        return replace(
            command,
            negative_caps_nm=factor * command.negative_caps_nm,
            positive_caps_nm=factor * command.positive_caps_nm,
        )
