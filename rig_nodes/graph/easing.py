"""Takes a body that has been holding still back to the person's pose, at a gentle pace."""

from dataclasses import replace

import numpy as np

from rig_nodes.graph.checks import pelvis_after_warp
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN
from rig_nodes.spatial.scalar import smoothstep

_SETTLING_TICKS = 4
"""The body holds this much longer, while the jump passes through the controllers' velocities."""

_FASTEST_M_S, _FASTEST_RAD_S = 1.5, 3.0
_SHORTEST_S = 0.1
_SMOOTHSTEP_PEAK_SPEED = 1.5


class Easing:
    """Adds to each command the body's offset from it, and lets that fade."""

    def __init__(self) -> None:
        self._settling_ticks = 0
        self._whole_s = self._left_s = 0.0
        self._pelvis = ORIGIN
        self._angles_rad = np.zeros(0)

    def begin(self) -> None:
        self._settling_ticks = _SETTLING_TICKS

    def apply(self, command: MuscleCommand, state: BodyState | None) -> MuscleCommand:
        if state is None:
            self._settling_ticks, self._left_s = 0, 0.0
        elif self._settling_ticks:
            self._settling_ticks -= 1
            self._measure(command, state)
            still = replace(
                command,
                velocities_rad_s=np.zeros_like(command.angles_rad),
                feed_forward_nm=np.zeros_like(command.angles_rad),
                pelvis_velocity_m_s=vec.ZERO,
                pelvis_spin_rad_s=vec.ZERO,
                pelvis_force_n=vec.ZERO,
                pelvis_torque_nm=vec.ZERO,
            )
            return self._offset(still, 1.0, 0.0)
        if self._left_s <= 0.0:
            return command
        before = smoothstep(0.0, self._whole_s, self._left_s)
        self._left_s -= TICK_S
        part = smoothstep(0.0, self._whole_s, self._left_s)
        return self._offset(command, part, (part - before) / TICK_S)

    def _measure(self, command: MuscleCommand, state: BodyState) -> None:
        # In the pelvis's own frame, where a teleport or a snap turn leaves it as it is.
        self._pelvis = command.stance.pelvis.relative(pelvis_after_warp(state, command.stance))
        self._angles_rad = state.angles_rad - command.angles_rad
        turn_rad = quat.angle_between(quat.IDENTITY, self._pelvis.rotation)
        needed_s = max(
            vec.norm(self._pelvis.position) / _FASTEST_M_S,
            max(turn_rad, float(np.abs(self._angles_rad).max())) / _FASTEST_RAD_S,
        )
        self._whole_s = self._left_s = max(_SMOOTHSTEP_PEAK_SPEED * needed_s, _SHORTEST_S)

    def _offset(self, command: MuscleCommand, part: float, part_per_s: float) -> MuscleCommand:
        pelvis = command.stance.pelvis
        shift = quat.rotate(pelvis.rotation, self._pelvis.position)
        turn = quat.rotate(pelvis.rotation, quat.to_rotation_vector(self._pelvis.rotation))
        return replace(
            command,
            stance=replace(command.stance, pelvis=pelvis.compose(ORIGIN.blend(self._pelvis, part))),
            angles_rad=command.angles_rad + part * self._angles_rad,
            velocities_rad_s=command.velocities_rad_s + part_per_s * self._angles_rad,
            pelvis_velocity_m_s=vec.add_scaled(command.pelvis_velocity_m_s, shift, part_per_s),
            pelvis_spin_rad_s=vec.add_scaled(command.pelvis_spin_rad_s, turn, part_per_s),
        )
