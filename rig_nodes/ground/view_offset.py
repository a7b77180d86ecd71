"""Keeps the view of a standing player near the simulated head, whatever holds the body back."""

from rig_nodes.anatomy.segments import HEAD, PELVIS
from rig_nodes.ground.room import Room
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import lifts_heavy_load
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

_BLOCKED_FACTOR = 0.3
"""On `max_view_offset_m`, while the body presses on something static."""

_LIFTING_FACTOR = 2.5
"""The same while lifting a heavy load, which bends the back for a moment.
A room that followed the head then would move the pelvis's target, and so the head again."""

STRAIGHTENING_S = 0.4
"""That allowance lasts this long after the load is let go."""

_OWN_HEAD_M_S, _THROWN_HEAD_S = 1.5, 0.04


class ViewOffset:
    def __init__(self, mass_kg: float) -> None:
        self._mass_kg = mass_kg
        self._before: BodyState | None = None
        self._lifting_s = 0.0

    def allowed_m(
        self, usual_m: float, state: BodyState, *, is_blocked: bool, walks: bool
    ) -> float:
        is_lifting = any(lifts_heavy_load(hand, self._mass_kg) for hand in state.hands)
        self._lifting_s = STRAIGHTENING_S if is_lifting else self._lifting_s - TICK_S
        if is_blocked:
            return _BLOCKED_FACTOR * usual_m
        return _LIFTING_FACTOR * usual_m if self._lifting_s > 0.0 and not walks else usual_m

    def limit(
        self, room: Room, target: BodyTarget, state: BodyState, head_offset: Vec3, most_m: float
    ) -> None:
        """Moves the room by as much of the head's offset from the view as exceeds `most_m`."""
        room.body_m_s, head_m_s = self._motion(state)
        comes_back = self._lifting_s > 0.0 and vec.dot(head_m_s, head_offset) < 0.0
        thrown_m_s = 0.0 if comes_back else max(vec.norm(head_m_s) - _OWN_HEAD_M_S, 0.0)
        most_m += (state.tick - state.command_tick) * TICK_S * vec.norm(room.velocity_m_s)
        # A head that is thrown goes further before the room can answer.
        most_m -= min(_THROWN_HEAD_S * thrown_m_s, 0.5 * most_m)
        x, y, z = vec.shortened(head_offset, most_m)
        hips = room.pose.apply(target.pelvis.position)
        if z > 0.0:
            # Raising the room makes the legs push too, so only hips that have risen may do it.
            z = clamp(state.segments[PELVIS].position[2] - hips[2], 0.0, z)
        if any(excess := (x, y, z)):
            room.push_out(vec.unit(excess), vec.norm(excess))

    def _motion(self, state: BodyState) -> tuple[Vec3, Vec3]:
        """The body's velocity, and the head's relative to the hips."""
        before, self._before = self._before, state
        if before is None or before.warp != state.warp or before.tick >= state.tick:
            return vec.ZERO, vec.ZERO
        then, now = (
            vec.sub(each.segments[HEAD].position, each.segments[PELVIS].position)
            for each in (before, state)
        )
        per_s = 1.0 / ((state.tick - before.tick) * TICK_S)
        body_m_s = vec.scale(vec.sub(state.centre_of_mass, before.centre_of_mass), per_s)
        return body_m_s, vec.scale(vec.sub(now, then), per_s)
