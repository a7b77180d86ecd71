"""The muscle controller: from targets to a capped command for every joint."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from rig_nodes.anatomy.dynamics import STILL, Dynamics
from rig_nodes.anatomy.hand_pose import HOOKED_RAD, knuckle_rad
from rig_nodes.anatomy.joints import ARMS, HINGES
from rig_nodes.anatomy.measurements import DEFAULT_HEIGHT_M
from rig_nodes.anatomy.self_pairs import ALL_SELF_PAIRS
from rig_nodes.muscles.desired_motion import DesiredMotion
from rig_nodes.muscles.fatigue import Fatigue
from rig_nodes.muscles.feed_forward import feed_forward
from rig_nodes.muscles.letting_go import LettingGo
from rig_nodes.muscles.limb_targets import LimbTargets
from rig_nodes.muscles.torque_angle import cap_factors
from rig_nodes.signals.body_state import BodyState, Contact
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import NO_TICK, TICK_S
from rig_nodes.signals.hand_state import HandState
from rig_nodes.signals.muscle_command import Floats, MuscleCommand
from rig_nodes.signals.stages import Setup, StrengthSettings
from rig_nodes.signals.stance import NO_BODY, Stance
from rig_nodes.spatial import vec
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

_LIGHTEST_PRESS, _PRESS_PER_M, _PRESS_DAMPING_S = 0.3, 1.75, 0.2
_LIGHTEST_CARRY, _WRIST_HINGES = 0.55, 3
_HEAVIEST_HELD_KG = 16.0
_LIGHTEST_PULL, _FULL_PULL_M = 0.15, 0.06

# The ceiling is well under the engine's own speed limit, which does not conserve momentum.
_FASTEST_RAD_S, _SPEED_CEILING_RAD_S = 30.0, 45.0

_SAME_WAY_COS = 0.7


class MuscleSettings(StrengthSettings):
    correction_hz: float = Field(default=12.0, gt=0.0, le=72.0)
    """How quickly joints and support take back an error. Lower is softer after a knock."""

    fatigue: float = Field(default=1.0, ge=0.0, le=10.0)
    """How much a hard hit weakens the muscles. 0 turns it off."""


class MuscleController:
    settings_type = MuscleSettings

    def __init__(self, setup: Setup, settings: MuscleSettings) -> None:
        self._height_m = setup.skeleton.measurements.height_m
        self._cap_scale = setup.skeleton.cap_scale
        # The same torque on a shorter arm is a harder push.
        self._lightest_press = _LIGHTEST_PRESS * min(self._height_m / DEFAULT_HEIGHT_M, 1.0)
        self._heaviest_held_kg = _HEAVIEST_HELD_KG * self._cap_scale
        self._own_strength = setup.skeleton.strength
        self._limb_targets = LimbTargets(setup.skeleton, setup.scene.gravity_m_s2)
        self._dynamics = Dynamics(setup.skeleton, setup.scene.gravity_m_s2)
        self._fatigue = Fatigue(setup.skeleton.measurements.mass_kg)
        self._letting_go = LettingGo(setup.skeleton)
        self.retune(settings)
        self._pressed_m: list[float | None] = [None, None]
        self._last: tuple[Stance, DesiredMotion] | None = None

    def retune(self, settings: MuscleSettings) -> None:
        self._settings = settings
        scale = settings.total_strength * self._cap_scale
        self._negative_caps_nm = scale * np.array([hinge.negative_cap_nm for hinge in HINGES])
        self._positive_caps_nm = scale * np.array([hinge.positive_cap_nm for hinge in HINGES])
        self._stronger_caps_nm = np.maximum(self._negative_caps_nm, self._positive_caps_nm)

    def step(self, target: BodyTarget, stance: Stance, state: BodyState | None) -> MuscleCommand:
        motion = self._motion_to(stance, self._limb_targets.angles(target, stance, state))
        self._last = stance, motion
        # The model assumes support at the pelvis. Without it, the drive estimates the loads.
        effort = STILL
        seated = state is not None and state.seat != NO_BODY
        if (stance.support.grounded or seated) and self._settings.strength > 0.0:
            effort = feed_forward(self._dynamics, motion, self._stronger_caps_nm)
        self._fatigue.step(state, self._settings.fatigue)
        activation = self._activation(target, stance, state) * self._fatigue.strength_factor
        negative, positive = cap_factors(state, self._height_m)
        return MuscleCommand(
            tick=target.tick,
            state_tick=NO_TICK if state is None else state.tick,
            stance=stance,
            angles_rad=motion.angles_rad,
            velocities_rad_s=motion.velocity.hinges,
            feed_forward_nm=effort.hinges,
            negative_caps_nm=self._negative_caps_nm * negative * activation,
            positive_caps_nm=self._positive_caps_nm * positive * activation,
            correction_hz=self._settings.correction_hz,
            pelvis_velocity_m_s=motion.velocity.linear,
            pelvis_spin_rad_s=motion.velocity.angular,
            pelvis_force_n=effort.linear,
            pelvis_torque_nm=effort.angular,
            fastest_rad_s=min(_FASTEST_RAD_S * self._settings.speed, _SPEED_CEILING_RAD_S),
            strength=self._settings.total_strength * self._own_strength,
            hands=(stance.room.compose(target.hands[0]), stance.room.compose(target.hands[1])),
            controls=self._letting_go.controls(target, stance, state),
            feet_tracked=any(target.feet_tracked),
            solid_pairs=self._limb_targets.clearance.solid_pairs
            if self._settings.strength
            else ALL_SELF_PAIRS,
        )

    def _activation(self, target: BodyTarget, stance: Stance, state: BodyState | None) -> Floats:
        """Factors on the caps. A blocked arm pushes harder the deeper its target lies."""
        activation = np.ones(len(HINGES))
        before, self._pressed_m = self._pressed_m, list(self._limb_targets.pressing_m)
        for side, (arm, depth_m, before_m) in enumerate(
            zip(ARMS, self._pressed_m, before, strict=True)
        ):
            if depth_m is not None:
                # Damping: without it the body would bounce on its arms.
                sinking_m_s = 0.0 if before_m is None else (depth_m - before_m) / TICK_S
                press = (depth_m + _PRESS_DAMPING_S * sinking_m_s) * _PRESS_PER_M
                carries = state is not None and _may_carry(state.contacts, self._pressed_m)
                lightest = _LIGHTEST_CARRY if carries else self._lightest_press
                if state is not None:  # The arm must still bear what it holds.
                    held_kg = state.hands[side].held_mass_kg
                    lightest = min(lightest + held_kg / self._heaviest_held_kg, 1.0)
                activation[arm] = clamp(lightest + press, lightest, 1.0)
                if state is not None and knuckle_rad(state.hands[side].curls) > HOOKED_RAD:
                    activation[arm][-_WRIST_HINGES:] = 1.0
        if state is not None:
            self._relax_on_holds(activation, target, stance, state)
        return activation

    def _relax_on_holds(
        self, activation: Floats, target: BodyTarget, stance: Stance, state: BodyState
    ) -> None:
        """A hand on a rail, on a cart or on the body itself pulls only as its target moves off."""
        for side, hand in enumerate(state.hands):
            if hand.own_segment != NO_BODY:
                activation[ARMS[side]] = self._lightest_press
            elif hand.tethered and stance.support.grounded:
                tracked = stance.room.apply(target.hands[side].position)
                activation[ARMS[side]] = min(_pull(hand, tracked), 1.0)
            elif resting := self._limb_targets.load.resting[side]:
                goal = state.room.apply(self._limb_targets.goals[side].position)
                activation[ARMS[side]] *= min(_pull(hand, goal) + 1.0 - resting, 1.0)

    def _motion_to(self, stance: Stance, angles_rad: Floats) -> DesiredMotion:
        if self._last is None or stance.tick <= self._last[0].tick:
            return DesiredMotion(stance.pelvis, angles_rad)
        before, motion = self._last
        after_s = (stance.tick - before.tick) * TICK_S
        stepped = self._limb_targets.stepped
        if stance.warp == before.warp:
            return motion.then(stance.pelvis, angles_rad, after_s, stepped)
        motion = motion.warped(stance.warp.compose(before.warp.inverse()))
        motion = motion.then(stance.pelvis, angles_rad, after_s, stepped)
        # Physics sets the velocity at a warp, so no force is needed to change it.
        return motion._replace(acceleration=motion.acceleration._replace(linear=vec.ZERO))


def _pull(hand: HandState, goal: Vec3) -> float:
    return _LIGHTEST_PULL + vec.norm(vec.sub(goal, hand.hold.position)) / _FULL_PULL_M


def _may_carry(contacts: Sequence[Contact], pressed_m: Sequence[float | None]) -> bool:
    """Not against something static, nor if both hands push one way with nothing to oppose them."""
    if any(contact.static for contact in contacts):
        return False
    if None in pressed_m or not contacts:
        return True
    way = vec.unit(vec.level(contacts[0].normal))
    return any(vec.dot(contact.normal, way) < _SAME_WAY_COS for contact in contacts)
