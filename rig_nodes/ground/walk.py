"""Moves the room of a body that is on the ground: with that ground, and by the stick."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.ground.being_led import BeingLed
from rig_nodes.ground.blocking import Contacts
from rig_nodes.ground.low_obstacles import LowObstacles
from rig_nodes.ground.riding import Rider
from rig_nodes.ground.room import Room, velocity_under
from rig_nodes.ground.settings import GroundSettings
from rig_nodes.ground.sticks import Sticks
from rig_nodes.ground.support_state import SupportMode, SupportState
from rig_nodes.ground.terrain import Footing, Obstacle
from rig_nodes.signals.body_state import BodyState, ProbeHit
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stages import Setup
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.spatial.vec import Vec3

_STEADY_M, _STUMBLING_M, _STUMBLING_PACE = 0.12, 0.3, 0.3
_ONTO_LEDGE_M_S = 0.7


class Walk:
    def __init__(
        self, setup: Setup, room: Room, sticks: Sticks, support: SupportState, contacts: Contacts
    ) -> None:
        person = setup.skeleton.measurements
        self._room, self._sticks, self._support, self._contacts = room, sticks, support, contacts
        self._gravity_m_s2 = max(-setup.scene.gravity_m_s2[2], 0.0)
        self._rider, self._carried_m_s = Rider(person.mass_kg), vec.ZERO
        self.led, self.obstacles = BeingLed(person.mass_kg), LowObstacles(person.height_m)
        self.velocity_m_s = self.wanted_m_s = vec.ZERO
        """Both are level, and relative to the ground."""

    def travel(
        self,
        target: BodyTarget,
        state: BodyState | None,
        ground: ProbeHit,
        obstacles: Sequence[Obstacle],
        settings: GroundSettings,
    ) -> Pose | None:
        """One tick, within the legs' acceleration. Returns the ground's motion, if it has any."""
        room, base, motion = self._room, self._room.base, None
        wanted_m_s = self.wanted_m_s = self._wanted_m_s(target, state, ground, settings)
        carried_m_s = self._carried_m_s = velocity_under(ground, base)
        if carried_m_s != vec.ZERO or ground.spin_rad_s != vec.ZERO:
            turn_rad = self._rider.coupling(ground) * ground.spin_rad_s[2] * TICK_S
            room.move(turn := turn_about(base, quat.about(vec.Z, turn_rad)))
            motion = turn.moved(vec.scale(carried_m_s, TICK_S))
        next_m_s = self._rider.next_m_s(ground, room.velocity_m_s, vec.add(carried_m_s, wanted_m_s))
        room.travel(next_m_s, settings.walk_acceleration_m_s2 * min(settings.total_strength, 1.0))
        self.obstacles.push_back(room, obstacles, ground.point[2], wanted_m_s)
        self.velocity_m_s = vec.level(vec.sub(room.velocity_m_s, carried_m_s))
        return motion

    def follow_height(
        self, footing: Footing, ground: ProbeHit, age_ticks: int, highest_z_m: float
    ) -> None:
        """Call after `travel`. The footing was probed `age_ticks` earlier than it should be."""
        height_m, rising_m_s = footing.path_z_m, self._carried_m_s[2]
        if self.wanted_m_s == vec.ZERO and self._support.mode is SupportMode.STANDING:
            height_m = max(height_m, footing.lower_foot_z_m)  # The hips may overhang a step.
        height_m += rising_m_s * age_ticks * TICK_S
        height_m = min(max(height_m, self.obstacles.clambering_to_z_m), highest_z_m)
        self._room.settle(height_m, self._rider.coupling(ground) * rising_m_s, self._gravity_m_s2)

    def stick_m_s(self, target: BodyTarget, ground: ProbeHit, settings: GroundSettings) -> Vec3:
        """The level part of a walk at the stick's speed along the slope or the stairs."""
        room, in_room = self._room, self._sticks.velocity_in_room(target)
        speed_m_s = vec.norm(in_room) * settings.speed
        if speed_m_s == 0.0:
            return vec.ZERO
        climb_m_s = room.velocity_m_s[2] - ground.velocity_m_s[2]
        gradient = climb_m_s / max(vec.norm(self.velocity_m_s), 0.5 * speed_m_s)
        direction = vec.unit(vec.level(quat.rotate(room.pose.rotation, in_room)))
        return vec.scale(direction, speed_m_s / math.hypot(1.0, gradient))

    def _wanted_m_s(
        self,
        target: BodyTarget,
        state: BodyState | None,
        ground: ProbeHit,
        settings: GroundSettings,
    ) -> Vec3:
        if ledge := self._support.ledge:
            onto = vec.unit(vec.level(vec.sub(ledge.point, self._room.base)))
            return vec.scale(onto, _ONTO_LEDGE_M_S)
        if self._support.mode is not SupportMode.STANDING:
            return vec.ZERO
        wanted_m_s = vec.add(self.stick_m_s(target, ground, settings), self.led.velocity_m_s)
        return vec.scale(self._contacts.allowed(wanted_m_s), _steadiness(target, state))


def _steadiness(target: BodyTarget, state: BodyState | None) -> float:
    """A factor on the walk. Hips that have to catch up with the head cannot run as well."""
    if state is None:
        return 1.0
    behind = vec.sub(state.room.apply(target.pelvis.position), state.segments[PELVIS].position)
    stumbling = smoothstep(_STEADY_M, _STUMBLING_M, vec.norm(vec.level(behind)))
    return 1.0 - stumbling * (1.0 - _STUMBLING_PACE)
