"""What must hold on every tick of an episode, whatever the player did."""

from collections.abc import Iterator, Sequence

import numpy as np

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.ground.view_offset import STRAIGHTENING_S
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.events import EVENT_KINDS
from rig_nodes.signals.hand_state import lifts_heavy_load
from rig_nodes.spatial import quat
from rig_nodes.tools.trials.metric import Metric, at_most, never
from rig_nodes.tools.trials.random_play import geometry
from rig_nodes.tools.trials.random_play.energy import body_energy, prop_energy
from rig_nodes.tools.trials.random_play.finding import Finding, worst
from rig_nodes.tools.trials.random_play.motion import WorldMotion, change, last_ticks, recently
from rig_nodes.tools.trials.random_play.penetration import penetration
from rig_nodes.tools.trials.trial_run import TrialRun, length, spread, tick_at

_ANSWER_TICKS = 4
"""A teleport or a turn is carried out, and then corrected, within this many ticks."""

_MOVES_THE_PLAYER = frozenset(("sit", "stand", "respawn"))
_STRAIGHTENING_TICKS = tick_at(STRAIGHTENING_S)
_STANDING_TICKS = tick_at(0.5)


def check(run: TrialRun, teleport_ticks: Sequence[int] = ()) -> Iterator[Finding]:
    """The run must end with a player who has been left alone for three seconds."""
    yield from check_every_tick(run, teleport_ticks)
    if np.isfinite(run.view).all():
        yield from _standing(run)


def check_every_tick(run: TrialRun, teleport_ticks: Sequence[int] = ()) -> Iterator[Finding]:
    motion = WorldMotion(run)
    finite = _not_a_number(motion)
    yield finite
    if not finite.metric.passed:
        return
    yield from (Finding(each) for each in run.invariants() if each.what != finite.metric.what)
    yield from penetration(motion)
    yield from body_energy(motion)
    yield from prop_energy(motion)
    yield from _view(motion, teleport_ticks)


def every_tick_metrics(run: TrialRun) -> Iterator[Metric]:
    return (finding.metric for finding in check_every_tick(run))


def _not_a_number(motion: WorldMotion) -> Finding:
    run = motion.run
    arrays = (
        *(motion.segment_poses, motion.body_poses, run.view),
        run.each(lambda tick: tick.state.velocities_rad_s),
        run.each(lambda tick: tick.state.torques_nm),
    )
    bad = ~np.all([np.isfinite(each).reshape(len(each), -1).all(axis=1) for each in arrays], axis=0)
    return Finding(never("not a number", bad.sum()), int(bad.argmax()))


def _view(motion: WorldMotion, teleport_ticks: Sequence[int]) -> Iterator[Finding]:
    """The room may move the view as fast as the body goes, and by a jump only when asked to."""
    run = motion.run
    mass_kg = run.skeleton.measurements.mass_kg
    lifts = run.each(lambda tick: any(lifts_heavy_load(h, mass_kg) for h in tick.state.hands))
    lifts = recently(lifts, _STRAIGHTENING_TICKS)
    yield worst("the view is off the head by", run.view_error_m * ~lifts, 25, "cm")
    yield worst("under a heavy load, by", run.view_error_m * lifts, 55, "cm")

    asked = run.each(
        lambda tick: (
            tick.tracking.controls[1].stick_x != 0.0
            or any(EVENT_KINDS[event.kind] in _MOVES_THE_PLAYER for event in tick.state.events)
        )
    )
    asked[[0, *teleport_ticks]] = True
    is_wanted = motion.warped & recently(asked, _ANSWER_TICKS)
    rooms = run.each(lambda tick: geometry.pose_row(tick.state.room))
    in_room = geometry.unapply(rooms, run.view)
    by_room_m = length(run.view - geometry.apply(rooms - change(rooms), in_room))
    by_body_m = last_ticks(length(change(run.centre_of_mass)) * ~motion.warped, 2).max(axis=-1)
    yield worst("the view jumps by", (by_room_m - by_body_m) * ~is_wanted, 4, "cm")


def _standing(run: TrialRun) -> Iterator[Finding]:
    """In the last half second. A low ceiling may hold the room down, and so bend the knees."""
    end = len(run.ticks) - 1
    last = run.ticks[-_STANDING_TICKS:]
    yield Finding(never("at the end, off the feet", (~run.grounded[-_STANDING_TICKS:]).sum()), end)
    tilts_rad = [
        quat.angle_between(
            tick.state.segments[PELVIS].rotation,
            tick.state.room.compose(tick.target.pelvis).rotation,
        )
        for tick in last
    ]
    yield Finding(at_most("at the end, the hips are tilted by", max(tilts_rad), 35, "deg"), end)
    ground = [tick.state.probes[0] for tick in last]
    carried_m = np.cumsum([hit.velocity_m_s for hit in ground], axis=0) / TICK_RATE_HZ
    moved_m = spread(run.view[-_STANDING_TICKS:] - carried_m)
    yield Finding(at_most("at the end, the view moves over the ground by", moved_m, 5, "cm"), end)
    state = last[-1].state
    is_under_ceiling = any(contact.normal[2] < -0.5 for contact in state.contacts)
    sunk_m = 0.0 if is_under_ceiling else run.ankles[-1, :, 2].min() - state.room.position[2]
    yield Finding(at_most("at the end, the room is under the feet by", sunk_m, 25, "cm"), end)
