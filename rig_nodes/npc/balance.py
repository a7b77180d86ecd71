"""Human-like balance: resisting a push, stumbling, and falling.

In a stumble the body keeps its momentum and the feet step after it. Whatever they cannot catch up
with becomes a lean, and the further the body leans the less the feet can brake.

A blow catches the rig unbraced: it gives way as a damped mass would, and so staggers in proportion
to the impulse.
"""

import math
from dataclasses import replace

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import NO_BODY, Stance
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

# In body weights on Earth at strength 1, on top of what the rig's own motion needs.
_MAX_SIDE_FORCE, _MAX_BRACING_FORCE, _BRAKING_FORCE, _SPARE_LIFT = 0.6, 0.8, 0.24, 1.0
_BRACING_S = 0.2
"""The time to brace against a push. A slow push is resisted, and a sudden one is not."""

_OWN_MOTION_MARGIN = 2.0
"""Physics applies feed-forward only up to half of the cap."""

# Lengths are fractions of hip height. Speeds are for 1 m, and scale with its square root.
_OFF_BALANCE, _LOOK_AHEAD_S = 0.13, 0.2
_TOPPLES, _BUCKLES, _CAUGHT, _SINK = 0.36, 0.3, 0.03, 0.3
_CATCHES_BACKWARD_M_S, _CATCHES_FORWARD_M_S, _FASTEST_TIPPING_M_S = 0.85, 1.5, 0.6
_FEET_M_S2, _FEET_CLOSING_PER_S, _AT_REST_M_S = 25.0, 4.0, 0.12
_JOLT_M_S, _JOLT_S = 0.85, 0.06
"""An impact that adds this speed within about this time starts a stumble."""

_PUSHED_M_S, _PUSHED_S = 0.15, 0.5
"""Below this external disturbance, errors come from fast tracking and cause no stumble."""

_BLOW_M_S, _BLOW_PER_SPEED = 0.05, 0.3
"""A blow that would add this speed, plus this fraction of the rig's own, starts a stagger."""

_STAGGER_S, _UNBRACED_S, _FASTEST_STAGGER_M_S, _STAGGER_OVER_M_S = 0.45, 0.5, 0.7, 0.03
_FLINCH_M_S = 0.3
_TIRED_STAGGER, _TIRED_BRAKING = 2.0, 0.6
"""With no stamina, a stagger lasts this many times as long, and the feet brake by this fraction."""

_TIPPED_RAD = math.radians(50)
_SHORTEST_STUMBLE_S, _LONGEST_DROP_S = 0.4, 0.7
_FOLLOWING_PER_TICK, _STRAIGHTENING_PER_TICK, _STRAIGHT_M = 0.15, 0.04, 1e-4


class Balance:
    def __init__(self, skeleton: Skeleton, gravity_m_s2: Vec3) -> None:
        self._gravity_m_s2 = gravity_m_s2
        self._hips_m = skeleton.proportions.hip_height_m
        self._mass_kg = skeleton.measurements.mass_kg
        self._weight_n = skeleton.measurements.mass_kg * EARTH_GRAVITY_M_S2
        self._speed_scale = math.sqrt(self._hips_m)
        self._airborne_s = self._stumbled_s = 0.0
        self._braced_n, self._forward = vec.ZERO, vec.X
        self._before: BodyState | None = None
        self._centre_m_s: Vec3 | None = None
        self._jolt_m_s = self._pushed_m_s = self._blow_m_s = vec.ZERO
        self._exhaustion = 0.0
        self._hips = self._upright_hips = self._drift_m_s = self._ground_m_s = vec.ZERO
        self.reset()

    def reset(self) -> None:
        self.stumbles = False
        self._feet_m_s = self._overhang = self._stagger_m_s = vec.ZERO
        self._unbraced_s = self.alarm = 0.0
        """From 0 to 1: how near this stumble has come to the speed that the feet can catch."""

    def take_blow(self, impulse_n_s: Vec3) -> None:
        self._blow_m_s = vec.add_scaled(self._blow_m_s, vec.level(impulse_n_s), 1.0 / self._mass_kg)

    @property
    def leans(self) -> bool:
        return self.stumbles or self._overhang != vec.ZERO

    @property
    def _lean_fraction(self) -> float:
        """From 0 when upright to 1 when it topples."""
        return min(vec.norm(self._overhang) / (_TOPPLES * self._hips_m), 1.0)

    def is_lost(
        self, state: BodyState, command: MuscleCommand, *, walks: bool, exhaustion: float
    ) -> bool:
        """Updates the stumble from a new state, and returns whether the rig falls.

        When it `walks`, being stopped by an obstacle does not count as a push.
        """
        pelvis, wanted = state.segments[PELVIS], command.stance.pelvis
        centre_m_s, self._exhaustion = self._measure_disturbance(state), exhaustion
        blow_m_s, self._blow_m_s = self._blow_m_s, vec.ZERO
        is_supported = state.seat != NO_BODY or any(
            hand.tethered and hand.grip_force_n[2] > 0.0 for hand in state.hands
        )
        if not state.grounded:
            if self.stumbles and not is_supported:
                return True
            self.reset()
            drops = not is_supported and state.pelvis_velocity_m_s[2] < -self._speed_scale
            self._airborne_s += TICK_S if drops else 0.0
            return self._airborne_s > _LONGEST_DROP_S or not (is_supported or command.strength)
        self._airborne_s = 0.0
        self._ground_m_s = vec.level(state.probes[0].velocity_m_s) if state.probes else vec.ZERO
        self._forward = quat.rotate(quat.about(vec.Z, quat.heading_rad(wanted.rotation)), vec.X)
        self._braced_n = vec.lerp(
            self._braced_n, vec.level(state.support_force_n), TICK_S / _BRACING_S
        )
        staggers = self._starts_stagger(blow_m_s, command)
        if not (self.stumbles or staggers) and vec.norm(self._pushed_m_s) < _PUSHED_M_S:
            return False
        off = vec.sub(pelvis.position, wanted.position)
        if self.stumbles:
            self._update_stumble(pelvis.position, centre_m_s)
        else:
            velocity_error_m_s = vec.sub(state.pelvis_velocity_m_s, command.pelvis_velocity_m_s)
            predicted_error = vec.level(
                vec.add_scaled(off, velocity_error_m_s, 0.0 if walks else _LOOK_AHEAD_S)
            )
            is_jolted = vec.norm(self._jolt_m_s) > _JOLT_M_S * self._speed_scale * max(
                command.strength, 1.0
            )
            if staggers or is_jolted or vec.norm(predicted_error) > _OFF_BALANCE * self._hips_m:
                if not self.leans:
                    self._upright_hips = wanted.position
                self.stumbles, self._hips = True, vec.level(wanted.position)
                self._feet_m_s, self._stumbled_s, self.alarm = vec.ZERO, 0.0, 0.0
                self._drift_m_s = vec.level(vec.sub(centre_m_s, self._ground_m_s))
        return (
            self._lean_fraction == 1.0
            or off[2] < -_BUCKLES * self._hips_m
            or quat.angle_between(pelvis.rotation, wanted.rotation) > _TIPPED_RAD
        )

    def _starts_stagger(self, blow_m_s: Vec3, command: MuscleCommand) -> bool:
        """A stagger starts with the speed that the blow has given the body so far."""
        if blow_m_s == vec.ZERO:
            return False
        least_m_s = _BLOW_M_S * self._speed_scale * max(command.strength, 1.0)
        if not self.stumbles:
            own_m_s = vec.level(vec.sub(command.pelvis_velocity_m_s, self._ground_m_s))
            least_m_s += _BLOW_PER_SPEED * vec.norm(own_m_s)
        if vec.norm(blow_m_s) < least_m_s:
            return False
        if self._unbraced_s <= 0.0:
            self._stagger_m_s = vec.add(self._stagger_m_s, self._jolt_m_s)
        self._unbraced_s = _UNBRACED_S
        return True

    def _update_stagger(self, knock_m_s: Vec3) -> None:
        """`knock_m_s` is the horizontal velocity that outside forces added in the last tick."""
        if self._unbraced_s > 0.0:
            self._unbraced_s -= TICK_S
            self._stagger_m_s = vec.add(self._stagger_m_s, knock_m_s)
        if self.stumbles:
            lasts_s = _STAGGER_S * self._when_tired(_TIRED_STAGGER)
            self._stagger_m_s = vec.limit(
                vec.scale(self._stagger_m_s, 1.0 - TICK_S / lasts_s),
                _FASTEST_STAGGER_M_S * self._speed_scale,
            )

    def _when_tired(self, factor: float) -> float:
        """Goes from 1 to `factor` as the stamina runs out."""
        return 1.0 + (factor - 1.0) * self._exhaustion

    def _measure_disturbance(self, state: BodyState) -> Vec3:
        """Returns the centre of mass's velocity, and sums the changes not due to support."""
        before, self._before = self._before, state
        if before is None or before.warp != state.warp or before.segments is state.segments:
            self._centre_m_s, self._jolt_m_s = None, vec.ZERO
            return state.pelvis_velocity_m_s
        centre_m_s = vec.scale(vec.sub(state.centre_of_mass, before.centre_of_mass), TICK_RATE_HZ)
        if self._centre_m_s is not None:
            gain_m_s = vec.sub(centre_m_s, self._centre_m_s)
            knock_m_s = vec.add_scaled(gain_m_s, state.support_force_n, -TICK_S / self._mass_kg)
            self._jolt_m_s = vec.add_scaled(
                vec.level(knock_m_s), self._jolt_m_s, 1.0 - TICK_S / _JOLT_S
            )
            self._update_stagger(vec.level(knock_m_s))
            outside_m_s = vec.add_scaled(knock_m_s, self._gravity_m_s2, -TICK_S)
            self._pushed_m_s = vec.add_scaled(
                outside_m_s, self._pushed_m_s, 1.0 - TICK_S / _PUSHED_S
            )
        self._centre_m_s = centre_m_s
        return centre_m_s

    def _update_stumble(self, hips: Vec3, centre_m_s: Vec3) -> None:
        drift_m_s = vec.level(vec.sub(centre_m_s, self._ground_m_s))
        self._drift_m_s = vec.lerp(self._drift_m_s, drift_m_s, _FOLLOWING_PER_TICK)
        catches_m_s = _CATCHES_BACKWARD_M_S * self._speed_scale
        # A stagger keeps to its own path, or a flinch's recoil would add to its length.
        if self._stagger_m_s == vec.ZERO or vec.norm(self._drift_m_s) > catches_m_s:
            self._hips = vec.lerp(self._hips, vec.level(hips), _FOLLOWING_PER_TICK)
        is_still = vec.norm(self._drift_m_s) < _AT_REST_M_S * self._speed_scale
        self._stumbled_s += TICK_S
        is_still &= self._stumbled_s >= _SHORTEST_STUMBLE_S
        is_still &= vec.norm(self._stagger_m_s) < _STAGGER_OVER_M_S * self._speed_scale
        self.alarm = clamp(vec.norm(self._drift_m_s) / catches_m_s, self.alarm, 1.0)
        if is_still and vec.norm(self._overhang) < _CAUGHT * self._hips_m:
            self.stumbles, self._stagger_m_s, self._unbraced_s = False, vec.ZERO, 0.0

    def foot_displacement(self) -> Vec3:
        """How far the feet move in this tick of a stumble, in the world frame."""
        wanted_m_s = vec.add_scaled(self._drift_m_s, self._overhang, _FEET_CLOSING_PER_S)
        ahead = 0.5 + 0.5 * vec.dot(vec.unit(wanted_m_s), self._forward)
        catches_m_s = _CATCHES_BACKWARD_M_S + ahead * (_CATCHES_FORWARD_M_S - _CATCHES_BACKWARD_M_S)
        max_m_s = max(
            catches_m_s * self._speed_scale * (1.0 - self._lean_fraction),
            vec.norm(self._drift_m_s) - _FASTEST_TIPPING_M_S * self._speed_scale,
        )
        wanted_m_s = vec.limit(wanted_m_s, max_m_s)
        self._feet_m_s = vec.toward(self._feet_m_s, wanted_m_s, _FEET_M_S2 * TICK_S)
        return vec.scale(self._feet_m_s, TICK_S)

    def lean(self, upright: Stance) -> Pose:
        """The transform that tilts an upright body about its feet, toward the drifting hips."""
        if self.stumbles:
            # A flinch moves the centre of mass too, so near the stagger's speed that is ignored.
            stagger_m_s = self._stagger_m_s
            ignored_m_s = _FLINCH_M_S * self._speed_scale if any(stagger_m_s) else 0.0
            excess_m_s = vec.shortened(vec.sub(self._drift_m_s, stagger_m_s), ignored_m_s)
            # The hips also go with the upright pose, as the ground moves or the arms go out.
            swayed = vec.level(vec.sub(upright.pelvis.position, self._upright_hips))
            self._hips = vec.add(self._hips, swayed)
            velocity_m_s = vec.sub(vec.add(stagger_m_s, excess_m_s), self._feet_m_s)
            self._hips = vec.add_scaled(self._hips, velocity_m_s, TICK_S)
            self._overhang = vec.sub(self._hips, vec.level(upright.pelvis.position))
        else:
            kept = vec.scale(self._overhang, 1.0 - _STRAIGHTENING_PER_TICK)
            self._overhang = kept if vec.norm(kept) > _STRAIGHT_M else vec.ZERO
        self._upright_hips = upright.pelvis.position
        reach = vec.limit(self._overhang, _TOPPLES * self._hips_m)
        rise_m = math.sqrt(self._hips_m**2 - vec.dot(reach, reach))
        tip = quat.shortest_arc(vec.Z, vec.unit((reach[0], reach[1], rise_m)))
        feet = vec.add_scaled(upright.pelvis.position, vec.Z, -self._hips_m)
        return turn_about(feet, tip).moved((0.0, 0.0, -_SINK * vec.norm(reach)))

    def with_limited_support(self, command: MuscleCommand) -> MuscleCommand:
        """The command with its support forces capped at what human feet can give."""
        support = command.stance.support
        if not support.grounded:
            return command
        strength_n, (x, y, lift_n) = command.strength * self._weight_n, command.pelvis_force_n
        side_n = _MAX_SIDE_FORCE * strength_n + _OWN_MOTION_MARGIN * math.hypot(x, y)
        side_n += min(vec.norm(self._braced_n), _MAX_BRACING_FORCE * strength_n)
        if self.stumbles:
            side_n = _BRAKING_FORCE * strength_n * (1.0 - self._lean_fraction**2)
            side_n *= self._when_tired(_TIRED_BRAKING)
            # The cap is for each axis, so along a diagonal it would brake harder.
            side_n *= max(map(abs, vec.unit(self._drift_m_s)))
            wanted_m_s = vec.add(self._ground_m_s, self._stagger_m_s)
            command = replace(
                command,
                pelvis_velocity_m_s=(*wanted_m_s[:2], command.pelvis_velocity_m_s[2]),
                pelvis_force_n=(0.0, 0.0, lift_n),
            )
        max_lift_n = _SPARE_LIFT * strength_n + _OWN_MOTION_MARGIN * max(lift_n, self._weight_n)
        support = support._replace(
            max_side_n=min(side_n, support.max_side_n),
            max_lift_n=min(max_lift_n, support.max_lift_n),
        )
        return replace(command, stance=replace(command.stance, support=support))
