"""Checks that no energy comes from nowhere."""

from collections.abc import Iterator

import numpy as np

from rig_nodes.anatomy.segments import HANDS, HEAD, LEG_SEGMENTS, PELVIS
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.tools.trials.random_play import geometry
from rig_nodes.tools.trials.random_play.finding import Finding, worst, worst_of
from rig_nodes.tools.trials.random_play.motion import WorldMotion, change, last_ticks, recently
from rig_nodes.tools.trials.trial_run import Array, length

_EXTREMITIES = [PELVIS, HEAD, *HANDS, *(leg[-1] for leg in LEG_SEGMENTS)]
_NEAR_M = 0.6
_SNAP_TURN_M = 0.5
"""A snap turn, which does not end a fall, moves the centre of mass less than this."""

_IMPACT_TICKS = 8
_AFTERMATH_TICKS = 4
"""Velocities are differences of poses, so a push shows in them for some ticks after its end."""


def body_energy(motion: WorldMotion) -> Iterator[Finding]:
    """Legs and arms give the body a person's speed at most, and only a fall gives it more."""
    run, gravity_m_s2 = motion.run, motion.gravity_m_s2
    speed_m_s = length(change(run.centre_of_mass)) * TICK_RATE_HZ * ~motion.warped
    height_m = run.centre_of_mass[:, 2]
    fallen_m, top_m = np.zeros(len(height_m)), height_m[0]
    is_teleport = motion.warped & (length(change(run.centre_of_mass)) > _SNAP_TURN_M)
    is_stopped = run.grounded & (is_teleport | (change(height_m) >= 0.0))
    for tick, (z_m, stopped) in enumerate(zip(height_m.tolist(), is_stopped, strict=True)):
        top_m = z_m if stopped else max(top_m, z_m)
        fallen_m[tick] = top_m - z_m
    own_m_s = np.sqrt(np.maximum(speed_m_s**2 - 2.0 * gravity_m_s2 * fallen_m, 0.0))
    yield worst("the body's speed, less that of its fall", own_m_s, 4.5, "m/s")

    is_alone = run.each(
        lambda tick: (
            not (tick.state.grounded or tick.state.contacts or tick.state.holstered)
            and tick.state.seat == tick.state.hands[0].holding == tick.state.hands[1].holding
            and tick.state.seat == NO_BODY
        )
    )
    in_flight = ~recently(~is_alone | motion.warped, _AFTERMATH_TICKS)
    energy = 0.5 * speed_m_s**2 + gravity_m_s2 * height_m
    yield worst("in flight, the body gains", _gain(energy, in_flight), 1, "J/kg")


def _gain(energy: Array, isolated: Array) -> Array:
    """How far the energy has risen above its lowest, in each stretch of isolated ticks."""
    gain, so_far = np.zeros(len(energy)), 0.0
    for tick, (step, counts) in enumerate(zip(change(energy).tolist(), isolated, strict=True)):
        gain[tick] = so_far = max(so_far + step, 0.0) if counts else 0.0
    return gain


def prop_energy(motion: WorldMotion) -> Iterator[Finding]:
    """An impact at most doubles a speed, and props that nothing drives only lose energy."""
    run, props = motion.run, motion.props
    carried = recently(motion.handled | motion.stowed, _AFTERMATH_TICKS)
    warped = recently(motion.warped, 2)
    limbs_m_s = length(change(run.segments)).max(axis=1) * TICK_RATE_HZ
    tips_m_s = np.max([limbs_m_s, *map(motion.tip_speed_m_s, props)], axis=0) * ~motion.warped
    before_m_s = last_ticks(tips_m_s, _IMPACT_TICKS)[:, :-1].max(axis=-1)
    excess_m_s = {
        motion.bodies[index].id: (motion.speed_m_s(index) - 2.0 * before_m_s)
        * ~(carried[:, index] | warped)
        for index in props
    }
    yield worst_of("a prop is faster than a blow could make it, by", excess_m_s, 2, "m/s")

    energy_j, driven = np.zeros(len(run.ticks)), warped.copy()
    for index in props:
        energy_j += np.cumsum(change(motion.energy_j(index)) * ~carried[:, index])
        is_moving = change(motion.body_poses[:, index]).any(axis=1) & ~motion.stowed[:, index]
        driven |= motion.handled[:, index] | (is_moving & _may_be_pushed(motion, index))
    # Continuous collision cuts an impact's ticks short, which reads as a dip in the speed.
    energy_j = last_ticks(energy_j, _IMPACT_TICKS).max(axis=-1)
    isolated = ~recently(driven, _AFTERMATH_TICKS)
    yield worst("props that nothing drives gain", _gain(energy_j, isolated), 2, "J")


def _may_be_pushed(motion: WorldMotion, prop: int) -> Array:
    """Whether the player or a kinematic body is near it."""
    poses = motion.body_poses[:, prop]
    points = geometry.unapply(poses[:, None], motion.run.segments[:, _EXTREMITIES])
    gaps_m = [geometry.signed_distance_m(motion.bodies[prop].shapes, points).min(axis=1)]
    for index, body in enumerate(motion.bodies):
        if body.kind == "kinematic":
            centre = geometry.unapply(motion.body_poses[:, index], poses[:, :3])
            gaps_m.append(geometry.signed_distance_m(body.shapes, centre))
    return np.asarray(np.min(gaps_m, axis=0) < _NEAR_M)
