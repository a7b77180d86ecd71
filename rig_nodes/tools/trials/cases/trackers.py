"""Trials with trackers on the waist and the feet."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rig_nodes.anatomy import anthropometry
from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import smoothstep
from rig_nodes.tools.trials.equipment import LEFT, RIGHT
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import during, length, speed, spread, tick_at

_TURN_RAD = math.radians(30)


def _standing_feet(harness: Harness) -> tuple[Pose, Pose]:
    height_m = harness.person.height_m
    left, right = (
        Pose(vec.scale((0.0, 0.07 * sign, anthropometry.ANKLE), height_m)) for sign in SIDE_SIGNS
    )
    return left, right


def _out_and_back(start_s: float, each_way_s: float) -> Callable[[float], float]:
    middle_s = start_s + each_way_s
    return lambda t: (
        smoothstep(start_s, middle_s, t) * smoothstep(middle_s + each_way_s, middle_s, t)
    )


def waist_tracker(harness: Harness) -> Iterator[Metric]:
    """The hips sway 15 cm and turn 30° under a still head. Then the tracker is lost for 1 s."""
    player, lost = harness.script(), (2.0, 3.0)
    hips_z_m = anthropometry.HIP * harness.person.height_m
    back_m = (anthropometry.HEAD - anthropometry.HIP) * harness.person.height_m

    def waist(time_s: float) -> Pose:
        swing = math.sin(0.75 * math.pi * min(time_s, lost[0]))
        y_m = 0.15 * player.scale * swing
        z_m = hips_z_m + back_m - math.sqrt(back_m**2 - y_m**2)
        return Pose((0.0, y_m, z_m), quat.about(vec.Z, _TURN_RAD * swing))

    run = harness.play(
        each if lost[0] < each.time_s < lost[1] else replace(each, waist=waist(each.time_s))
        for each in player.wait(4.0)
    )
    wanted = [tick.state.room.compose(waist(tick.tracking.time_s)) for tick in run.ticks]
    error_m = length(run.pelvis - np.array([pose.position for pose in wanted]))
    turned_rad = [
        abs(quat.turn_between(pose.rotation, tick.state.segments[PELVIS].rotation)[2])
        for pose, tick in zip(wanted, run.ticks, strict=True)
    ]
    tracked = during(0.0, lost[0])
    yield at_most("the pelvis is off the tracker by", error_m[tracked].max(), 2, "cm")
    yield at_most("its heading is off by", max(turned_rad[tracked]), 5, "deg")
    yield at_least("lost: the pelvis leaves for the estimate by", error_m.max(), 8, "cm")
    yield at_most(
        "lost and found: its top speed", speed(run.pelvis[during(lost[0])]).max(), 1, "m/s"
    )
    yield at_most("found: it is off by", error_m[-1], 2, "cm")
    yield at_most("the head leaves the view by", run.view_error_m.max(), 1, "cm")
    yield at_most("hand error", run.hand_error_m.max(), 1, "cm")
    yield from run.invariants()


def kicks_box(harness: Harness) -> Iterator[Metric]:
    """With foot trackers, the player lifts one foot, and kicks a 2 kg box with the other."""
    player, (left, right) = harness.script(), _standing_feet(harness)
    size, slower = player.scale, math.sqrt(player.scale)  # As a pendulum's period.
    lift, kick = _out_and_back(0.2, 0.4 * slower), _out_and_back(1.2, 0.3 * slower)
    box = block("box", (0.3 * size, 0.6 * size), (0.0, 0.3 * size), 0.4, "dynamic", 2.0)

    def with_feet(each: Tracking) -> Tracking:
        raised = left.moved(vec.scale((0.0, 0.0, 0.3), size * lift(each.time_s)))
        swung = right.moved(vec.scale((0.45, 0.0, 0.17), size * kick(each.time_s)))
        return replace(each, feet=(raised, swung))

    run = harness.play(map(with_feet, player.wait(2.6)), on_floor(box))
    tracked = run.each(lambda tick: [foot.position for foot in filter(None, tick.tracking.feet)])
    error_m = length(run.ankles - tracked - run.room[:, None])
    yield at_most("the lifted foot is off its tracker by", error_m[:, LEFT].max(), 2, "cm")
    yield at_most("after the kick the other is off by", error_m[-1, RIGHT], 2, "cm")
    yield at_least("the box is kicked", spread(run.path(FIRST_PROP)), 50, "cm")
    yield at_most("the view moves", spread(run.view), 1, "cm")
    yield from run.invariants()


def walks_with_foot_trackers(harness: Harness) -> Iterator[Metric]:
    """The real feet stand apart and still. The stick walks, and later one tracker is lost."""
    player, (left, right) = harness.script(), _standing_feet(harness)
    left, right = left.moved((0.15, 0.0, 0.03)), right.moved((-0.15, 0.0, 0.03))
    player.wait(0.3).sticks(2.0, left=FORWARD).wait(1.5)
    lost_s = player.time_s
    run = harness.play(
        replace(each, feet=(left if each.time_s < lost_s else None, right))
        for each in player.wait(1.0)
    )
    slowest_m_s = speed(run.ankles[during(1.0, 2.3)]).min(axis=0)
    yield at_most("walking: each foot is planted, at", slowest_m_s.max(), 0.1, "m/s")
    before = tick_at(lost_s) - 1
    in_room = run.ankles[before] - run.room[before]
    error_m = length(in_room - np.array([left.position, right.position])).max()
    yield at_most("stopped: the feet are off their trackers by", error_m, 2, "cm")
    yield at_most("lost: the foot's top speed", speed(run.ankles[before:]).max(), 1.5, "m/s")
    yield at_least("lost: it goes back under the body by", spread(run.ankles[before:]), 5, "cm")
    yield from run.invariants()
