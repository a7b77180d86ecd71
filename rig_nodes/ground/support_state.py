"""Decides what supports the body: feet, the floor, hands, a knee on a ledge, or nothing."""

import enum
import math

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.ground.climbing import Climbing
from rig_nodes.ground.getting_up import GettingUp
from rig_nodes.ground.room import Room
from rig_nodes.ground.support import SupportLimits
from rig_nodes.ground.terrain import Footing
from rig_nodes.signals.body_state import BodyState, ProbeHit
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import FASTEST_LANDING_M_S, NO_BODY, NO_SUPPORT, Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.vec import Vec3

_LIE_DOWN_AT, _GET_UP_AT = 0.115, 0.125
"""Heights of the hips, as fractions of the body's."""

_LANDING_M = 0.05
_OFF_THE_FEET_M = 0.4
"""Hips that are this far above their target have left the ground, whatever lifted them."""

_TOPPLED_RAD, _AT_REST_M_S = math.radians(60), 1.0

_LIFTED_M, _LIFTED_WEIGHT = 0.012, 0.5
_ONTO_LEDGE_S = 1.5
_WEDGED_M_S, _WEDGED_S, _BEARING_COS, _PAST_EDGE_M = 0.25, 0.4, 0.2, 0.12


class SupportMode(enum.Enum):
    STANDING = enum.auto()
    LYING = enum.auto()
    FALLING = enum.auto()
    HANGING = enum.auto()
    GETTING_UP = enum.auto()
    KNEELING = enum.auto()
    """Hanging by the hands, with a knee on a ledge."""


ON_THE_GROUND = (SupportMode.STANDING, SupportMode.LYING)


class SupportState:
    def __init__(self, person: Measurements, room: Room, climbing: Climbing, step_m: float) -> None:
        self._height_m, self._room, self._climbing, self._step_m = (
            person.height_m,
            room,
            climbing,
            step_m,
        )
        self.mode = SupportMode.STANDING
        self.ledge: ProbeHit | None = None
        """The ledge under a knee. Once released, it is the ground until the hips are over it."""

        self._onto_ledge_left_s = self._wedged_s = 0.0
        self.getting_up: GettingUp | None = None

    def stand(self) -> None:
        self.mode, self.ledge, self.getting_up = SupportMode.STANDING, None, None

    def hang_if_aloft(self, footing: Footing, head_offset: Vec3) -> None:
        """For a body that is loaded with a hold, before its grips have reported any force."""
        ground = footing.ground
        if ground is None or self._room.base[2] + head_offset[2] - ground.point[2] > _LANDING_M:
            self.mode = SupportMode.HANGING

    def with_ledge(self, footing: Footing) -> Footing:
        if self.ledge is None or self._climbing.holds:
            return footing
        self._onto_ledge_left_s -= TICK_S
        over_it = vec.norm(vec.level(vec.sub(self.ledge.point, self._room.base))) < _LANDING_M
        if over_it or self._onto_ledge_left_s <= 0.0:
            self.ledge = None
            return footing
        return Footing(self.ledge, self.ledge.point[2])

    def decide(
        self,
        target: BodyTarget,
        state: BodyState,
        footing: Footing,
        head_offset: Vec3,
        limits: SupportLimits,
    ) -> None:
        room, ground = self._room, footing.ground
        getting_up, self.getting_up = self.getting_up, None
        if self.mode in ON_THE_GROUND:
            # Should the body leave the ground, the view starts from where it is.
            self._climbing.follower.start(vec.add_scaled(head_offset, room.velocity_m_s, -TICK_S))
        if (
            self._climbing.holds
            and not limits.limp
            and self._on_the_hands(ground, head_offset, limits)
        ):
            if self.mode in ON_THE_GROUND:
                self._climbing.follower.start(head_offset)
            self.ledge, self._onto_ledge_left_s = footing.ledge, _ONTO_LEDGE_S
            self.mode = SupportMode.KNEELING if self.ledge else SupportMode.HANGING
            return
        if ground is not None and self.mode in (SupportMode.FALLING, SupportMode.HANGING):
            closing_m_s = min(ground.velocity_m_s[2] - room.velocity_m_s[2], FASTEST_LANDING_M_S)
            if room.base[2] - ground.point[2] > _LANDING_M + 2.0 * closing_m_s * TICK_S:
                ground = None
            else:
                room.brake(vec.Z, FASTEST_LANDING_M_S - ground.velocity_m_s[2])
        if ground is None or limits.limp:
            self.mode = SupportMode.FALLING
            if not limits.limp:
                self._climb_out_if_wedged(state)
            return
        self._wedged_s = 0.0
        hips = (target.pelvis.position[2] - target.floor_z_m) / self._height_m
        lying = hips < (_GET_UP_AT if self.mode is SupportMode.LYING else _LIE_DOWN_AT)
        lying = lying and target.posture != "sitting_on_floor"
        if not lying and getting_up and not getting_up.is_done:
            self.getting_up = getting_up
        elif self._is_off_its_feet(target, state, lying):
            is_at_rest = math.dist(state.pelvis_velocity_m_s, ground.velocity_m_s) < _AT_REST_M_S
            self.getting_up = GettingUp(state, ground) if is_at_rest and not lying else None
            self.mode = SupportMode.GETTING_UP if self.getting_up else SupportMode.FALLING
        else:
            self.mode = SupportMode.LYING if lying else SupportMode.STANDING
        if self._climbing.holds:
            self.ledge = None

    def _climb_out_if_wedged(self, state: BodyState) -> None:
        """A body that has come to rest with no ground under it climbs onto what it lies on."""
        bearing = [
            each for each in state.contacts if each.force_n and each.normal[2] > _BEARING_COS
        ]
        is_still = bool(bearing) and vec.norm(state.pelvis_velocity_m_s) < _WEDGED_M_S
        self._wedged_s = self._wedged_s + TICK_S if is_still else 0.0
        if self._wedged_s > _WEDGED_S:
            edge = max(bearing, key=lambda each: each.force_n * each.normal[2])
            inward = vec.unit(vec.level(vec.sub(edge.point, state.segments[PELVIS].position)))
            point = vec.add_scaled(edge.point, inward, _PAST_EDGE_M)
            self.ledge = ProbeHit(edge.body, point, vec.Z, vec.ZERO, vec.ZERO)
            self._onto_ledge_left_s, self._wedged_s = _ONTO_LEDGE_S, 0.0

    def _is_off_its_feet(self, target: BodyTarget, state: BodyState, lying: bool) -> bool:
        actual, wanted = state.segments[PELVIS], self._room.pose.compose(target.pelvis)
        if actual.position[2] - wanted.position[2] > _OFF_THE_FEET_M:
            return True
        up, wanted_up = (quat.rotate(pose.rotation, vec.Z) for pose in (actual, wanted))
        return not lying and vec.dot(up, wanted_up) < math.cos(_TOPPLED_RAD)

    def _on_the_hands(
        self, ground: ProbeHit | None, head_offset: Vec3, limits: SupportLimits
    ) -> bool:
        """Whether the hands carry the body: it is above standing height, or not yet on a ledge."""
        if ground is None:
            return True
        above_m = self._room.base[2] + head_offset[2] - ground.point[2]
        if self.mode is SupportMode.KNEELING and above_m < -self._step_m:
            return True
        if self.mode in ON_THE_GROUND:
            carried = self._climbing.force_n[2] > _LIFTED_WEIGHT * limits.weight_n
            return carried and above_m > _LIFTED_M and self.mode is SupportMode.STANDING
        # Legs that took over from arms that still pull would throw the body up again.
        pulls = self.mode is SupportMode.HANGING and self._climbing.hands_offset[2] > _LANDING_M
        return above_m > (-_LANDING_M if pulls else 0.0)

    def support(self, ground: ProbeHit | None, limits: SupportLimits, braced: bool) -> Support:
        climbing, base = self._climbing, self._room.base
        if limits.limp:
            return NO_SUPPORT
        if self.mode in (SupportMode.STANDING, SupportMode.GETTING_UP):
            body, point = (ground.body, ground.point) if ground else (NO_BODY, base)
            carried_n = climbing.force_n[2] if climbing.holds else None
            return limits.standing(body, point, braced or climbing.loaded, carried_n)
        if self.mode is SupportMode.LYING and ground:
            return limits.lying(ground.body, ground.point, bool(climbing.holds))
        if self.mode is SupportMode.KNEELING and (ledge := self.ledge):
            return limits.on_ledge(ledge.body, ledge.point, ledge.point[2] - base[2])
        if self.mode is SupportMode.HANGING and ground:
            return limits.on_tiptoe(base[2] - ground.point[2])
        return NO_SUPPORT
