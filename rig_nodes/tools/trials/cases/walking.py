"""Trials of the sticks and the legs on open ground."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from rig_nodes.anatomy.segments import LEG_SEGMENTS
from rig_nodes.runner.embedded import Rig
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import BACK, FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, speed, spread, tick_at

_RIGHT, _DOWN, _UP = (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)

_ON_THE_FLOOR_M = 0.004
"""A foot counts as down while some corner of its sole is this low."""


def _sole_heights_m(run: TrialRun) -> Array:
    """Of each foot's lowest corner."""
    feet = [leg[-1] for leg in LEG_SEGMENTS]
    sole = run.skeleton.segments[feet[0]].colliders[0]
    assert isinstance(sole, Box)

    def lowest_m(foot: Pose) -> float:
        x, y, z = map(abs, quat.unrotate(foot.rotation, vec.Z))
        return foot.apply(sole.pose.position)[2] - vec.dot((x, y, z), sole.half_extents_m)

    return run.each(lambda t: [lowest_m(t.state.segments[i]) for i in feet])


def _feet_down(run: TrialRun) -> Array:
    return _sole_heights_m(run) < _ON_THE_FLOOR_M


def _worst_slide_m(run: TrialRun) -> float:
    """The furthest that an ankle travels along the floor during one contact of its foot."""
    slides = []
    for down, ankle in zip(_feet_down(run).T, run.ankles.swapaxes(0, 1), strict=True):
        changes = np.flatnonzero(np.diff(down)) + 1
        for contact, path in zip(np.split(down, changes), np.split(ankle, changes), strict=True):
            if contact[0]:
                slides.append(spread(path[:, :2]))
    return max(slides)


def walk(harness: Harness) -> Iterator[Metric]:
    """Full stick for 3 s, at the default speed and at a run, and a gentle stick."""
    player = harness.script().wait(0.5).sticks(3.0, left=FORWARD).wait(1.5)
    for set_m_s in (2.5, 4.0):
        run = harness.play(player, walk_speed_m_s=set_m_s)
        how, pace = f"{set_m_s} m/s", speed(run.pelvis[:, :2]) / set_m_s
        yield between(f"{how}: slowest after 0.6 s", pace[during(1.1, 3.4)].min(), 95, 105, "%")
        yield between(f"{how}: fastest", pace.max(), 95, 105, "%")
        if set_m_s == 2.5:
            stop_m = run.pelvis[:, 0].max() - run.pelvis[tick_at(3.5), 0]
            yield at_most(f"{how}: stops within", stop_m, 0.6, "m")
        else:
            flight = ~_feet_down(run)[during(1.5, 3.5)].any(axis=1)
            yield between(f"{how}: both feet in the air", flight.mean(), 10, 80, "%")
        yield at_most(f"{how}: hands trail", run.hand_error_m.max(), 2, "cm")
        yield at_most(f"{how}: a planted foot slides", _worst_slide_m(run), 2, "cm")
        yield at_most(f"{how}: a foot dips into the floor", -_sole_heights_m(run).min(), 2, "cm")
        yield from run.invariants()
    stroll = harness.script().sticks(2.5, left=(0.0, 0.5)).wait(0.5).sticks(2.0, left=(0.5, 0.0))
    run = harness.play(stroll.wait(0.5).walk(2.0, (-1.0, 0.0, 0.0)).wait(0.5))
    yield at_most(
        "stroll, sidestep, step back: a planted foot slides", _worst_slide_m(run), 2, "cm"
    )


def steering(harness: Harness) -> Iterator[Metric]:
    """The stick's forward is where the hands point, or the gaze when they hang or by setting."""
    for how, hanging, steer_by, wanted_deg in (
        ("hands", False, "hands", 0),
        ("hanging hands", True, "hands", 40),
        ("by setting", False, "head", 40),
    ):
        player = harness.script()
        hands = player.hands((0.03, 0.25, 0.82), 25) if hanging else player.ready
        player.move(0.0, player.head((0.08, 0.04, 1.638), 0, 40), hands).sticks(0.7, left=FORWARD)
        x, y, _ = harness.play(player, steer_by=steer_by).room[-1]
        yield between(f"{how}: heading", math.atan2(y, x), wanted_deg - 1, wanted_deg + 1, "deg")


def no_bob(harness: Harness) -> Iterator[Metric]:
    """Both arms swing hard, up and down together."""
    run = harness.play(harness.script().wave(3.0, (0.05, 0.0, 0.25), 2.5, together=True))
    yield at_least("fastest hand", speed(run.hands).max(), 3.5, "m/s")
    yield at_most("the view moves", spread(run.view), 2, "mm")


def snap_turn(harness: Harness) -> Iterator[Metric]:
    """One push of the right stick, held, away from the room's origin."""
    player = (
        harness.script().walk(0.0, (1.0, 0.5, 0.0)).wait(0.5).sticks(0.5, right=_RIGHT).wait(0.5)
    )
    run = harness.play(player)
    after = during(0.5 + TICK_S)
    yield between("turned right by", -run.room_yaw_rad[-1], 44.5, 45.5, "deg")
    yield at_most("the head moves", spread(run.head[during(0.4)]), 2, "mm")
    yield at_most("fastest joint afterwards", speed(run.segments[after]).max(), 0.05, "m/s")
    yield at_most("hand error", run.hand_error_m[during(0.4)].max(), 2, "mm")


def smooth_turn(harness: Harness) -> Iterator[Metric]:
    """A second and a half at full stick; then the legs catch up."""
    run = harness.play(harness.script().sticks(1.5, right=_RIGHT).wait(1.5), turn="smooth")
    left_to_right = run.ankles[-1, 1] - run.ankles[-1, 0]
    yield between("turned right by", -run.room_yaw_rad[-1], 178, 182, "deg")
    yield at_most("the view moves", spread(run.view), 2, "mm")
    yield at_most("hand error", run.hand_error_m.max(), 2, "cm")
    yield at_least("the feet have changed sides, by", left_to_right[1], 10, "cm")
    yield at_most("a planted foot slides", _worst_slide_m(run), 2, "cm")


def kneels(harness: Harness) -> Iterator[Metric]:
    """From a deep squat down onto all fours."""
    player = harness.script()
    player.move(0.0, player.head((0.3, 0.0, 1.0), 35), player.hands((0.5, 0.2, 0.6))).wait(0.2)
    player.move(2.0, player.head((0.6, 0.0, 0.45), 45), player.hands((0.7, 0.25, 0.1))).wait(0.3)
    run = harness.play(player)
    yield between("the toes rest above the floor by", _sole_heights_m(run)[-1].min(), -1, 2, "cm")
    yield from run.invariants()


def stick_crouch(harness: Harness) -> Iterator[Metric]:
    """Held half and fully down; locked by two flicks; held on to prone; unlocked."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.42, 0.22, 1.52), -100))
    times_s = {"half stick": player.sticks(1.2, right=(0.0, -0.55)).time_s}
    times_s["full stick"] = player.sticks(1.2, right=_DOWN).time_s
    times_s["let go"] = player.wait(1.5).time_s
    player.sticks(0.1, right=_DOWN).wait(0.1).sticks(0.1, right=_DOWN)
    times_s["locked"] = player.wait(1.5).time_s
    times_s["prone"] = player.sticks(3.5, right=_DOWN).wait(0.5).time_s
    times_s["unlocked"] = player.sticks(0.3, right=_UP).wait(2.5).time_s
    run = harness.play(player)
    heights = {k: run.head[tick_at(t), 2] / harness.person.eye_height_m for k, t in times_s.items()}
    squat = during(0.0, times_s["let go"])
    yield at_most("a foot dips into the floor", -_sole_heights_m(run)[squat].min(), 2, "cm")
    wanted = {"half stick": (70, 92), "full stick": (45, 70), "let go": (99, 101)}
    wanted |= {"locked": (45, 75), "prone": (5, 20), "unlocked": (99, 101)}
    for name, (least, most) in wanted.items():
        yield between(f"{name}: eye height", heights[name], least, most, "%")
    yield from run.invariants()


def teleport(harness: Harness) -> Iterator[Metric]:
    """100 m and a turn, 50 times, with the hands moving."""
    ticks = [tick_at(0.5 + 0.25 * count) for count in range(50)]
    points = [(100.0 * (count + 1), 0.0, 0.0) for count in range(50)]
    events = {
        tick: partial(Rig.teleport, floor_point=point, turn_rad=1.0)
        for tick, point in zip(ticks, points, strict=True)
    }
    run = harness.play(harness.script().wave(13.2, (0.1, 0.0, 0.1), 1.0), events=events)
    later = np.array(ticks) + int(0.2 * TICK_RATE_HZ)
    missed_m = length(run.pelvis[later, :2] - np.array(points)[:, :2])
    yield at_most("from the point, after 0.2 s", missed_m.max(), 5, "cm")
    yield at_most("hand error, after 0.2 s", run.hand_error_m[later].max(), 5, "mm")
    yield never("not grounded", (~run.grounded).sum())
    yield from run.invariants()


def leg_collision(harness: Harness) -> Iterator[Metric]:
    """Walking through a small box kicks it only with the setting on."""
    scene = on_floor(block("box", (1.4, 1.7), (0.0, 0.3), 0.4, "dynamic", 2.0))
    for on in (True, False):
        run = harness.play(harness.script().sticks(2.0, left=(0.0, 0.7)), scene, leg_collision=on)
        moved_m = spread(np.array([pose.position for pose in run.body(FIRST_PROP)]))
        yield (
            at_least("on: the box moves", moved_m, 20, "cm")
            if on
            else at_most("off: the box moves", moved_m, 0.5, "cm")
        )
        yield from run.invariants()


def turns_while_crouching(harness: Harness) -> Iterator[Metric]:
    """The right stick is rolled from down to the side and back, twice. That locks no crouch."""
    player = harness.script().sticks(0.5, right=BACK)
    for _ in range(2):
        player.sticks(0.12, right=(1.0, 0.0)).sticks(0.12, right=BACK)
    run = harness.play(player.wait(1.5))
    yield at_least("eye height at the end", run.head[-1, 2] / harness.person.eye_height_m, 99, "%")
