"""Trials of whatever sets the body's pose: turns, teleports, the spawn and a change of avatar."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.anatomy.segments import UPPER_SEGMENTS
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.signals.events import Event
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose, turn_about
from rig_nodes.spatial.shapes import capsule_between
from rig_nodes.tools.trials.equipment import BOTH, RIGHT, holding, rod, weight
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.random_play.checks import every_tick_metrics
from rig_nodes.tools.trials.scene_parts import BACK, FIRST_PROP, block, on_floor, side_wall
from rig_nodes.tools.trials.trial_run import TrialRun, during, length, speed, spread, tick_at

_TURN_RIGHT = (1.0, 0.0)
_THIN_M = 0.04


def _stays_left_of(how: str, run: TrialRun, wall_y_m: float) -> Iterator[Metric]:
    joints = np.concatenate([run.segments[:, UPPER_SEGMENTS], run.hands], axis=1)
    yield at_most(f"{how}: a joint enters the wall by", wall_y_m - joints[..., 1].min(), 0, "cm")
    yield at_most(f"{how}: the view leaves the head by", run.view_error_m.max(), 10, "cm")
    yield from run.invariants()


def turns_by_wall(harness: Harness) -> Iterator[Metric]:
    """A snap turn toward a thin wall: with an arm out, with a sword, and with a pole in both."""
    size = harness.script().scale
    wall_y = -0.37 * size
    wall = side_wall("wall", (wall_y - _THIN_M, wall_y), (-2.0, 2.0))

    player = harness.script()
    player.move(0.0, hands=(None, player.head((0.62, -0.2, 1.35), -70))).wait(0.2)
    player.sticks(0.1, right=_TURN_RIGHT).wait(0.4)
    player.move(0.5, hands=(None, player.head((0.2, 0.0, 1.2), -70))).wait(0.3)
    run = harness.play(player, on_floor(wall))
    yield from _stays_left_of("arm", run, wall_y)
    yield between("arm: turned by", -run.room_yaw_rad[-1], 44.5, 45.5, "deg")
    yield at_most("arm: the turn moves the view", spread(run.view[during(0.0, 0.22)]), 1, "cm")
    yield at_most("arm: final hand error", run.hand_error_m[-1].max(), 5, "mm")

    for how, sides, start, end in (
        ("sword", (RIGHT,), (0.33, -0.21, 1.12), (1.2, -0.21, 1.2)),
        ("pole", BOTH, (0.33, -0.3, 1.12), (0.33, 1.3, 1.12)),
    ):
        player = holding(harness, *sides)
        ends = [player.head(point).position for point in (start, end)]
        held = rod(how, ends[0], ends[1], "dynamic", 0.6)
        for _ in range(1 if how == "sword" else 3):
            player.wait(0.2).sticks(0.05, right=_TURN_RIGHT)
        run = harness.play(player.wait(0.6), on_floor(held, wall))
        tips = [[pose.apply(held.pose.unapply(end)) for end in ends] for pose in run.body(1)]
        yield at_most(f"{how}: enters the wall by", wall_y - np.array(tips)[..., 1].min(), 0, "cm")
        yield never(f"{how}: dropped", (run.holding(RIGHT) != FIRST_PROP).sum())
        yield at_least(f"{how}: turned by", -run.room_yaw_rad[-1], 44.5, "deg")
        yield from _stays_left_of(how, run, wall_y)


def placed_by_wall(harness: Harness) -> Iterator[Metric]:
    """A spawn, a teleport and a larger avatar, each of which would put an arm through a wall."""
    size = harness.script().scale
    player = harness.script()
    player.move(0.0, hands=(None, player.head((0.15, -0.6, 1.35), -65, -80))).wait(0.8)
    giant = Avatar(1.6 * harness.person.height_m)
    for how, wall_y, events in (
        ("spawn", -0.4 * size, {}),
        ("teleport", -2.0 - 0.4 * size, {20: partial(Rig.teleport, floor_point=(0.0, -2.0, 0.0))}),
        ("avatar", -0.76 * size, {20: partial(Rig.wear, avatar=giant)}),
    ):
        wall = side_wall("wall", (wall_y - _THIN_M, wall_y), (-2.0, 2.0))
        run = harness.play(player, on_floor(wall), events=events)
        if how == "avatar":
            run = run.from_tick(20)
        yield from _stays_left_of(how, run, wall_y)


def frees_trapped_arm(harness: Harness) -> Iterator[Metric]:
    """A game puts a wall through the forearm. The player draws the hand back, or walks away."""
    size = harness.script().scale
    wall = block("wall", (5.0, 5.0 + _THIN_M), (0.0, 3.0))
    events = {20: lambda rig: rig.world.move("wall", (0.46 * size, 0.0, 1.5))}
    for how in ("drawn back", "walking away"):
        player = harness.script()
        near = player.hands((0.15, 0.22, 1.1))
        player.move(0.0, hands=(near[0], player.head((0.62, -0.2, 1.35), -70))).wait(0.4)
        if how == "drawn back":
            player.move(0.3, hands=near).wait(1.0)
        else:
            player.sticks(1.3, left=BACK)
        run = harness.play(player, on_floor(wall), events=events)
        yield at_most(f"{how}: final hand error", run.hand_error_m[-1].max(), 2, "cm")
        yield at_most(f"{how}: the view leaves the head by", run.view_error_m.max(), 25, "cm")


def teleports_into_solid(harness: Harness) -> Iterator[Metric]:
    """Into a pillar, into the floor, and deep into a building, where it is refused."""
    floor = block("floor", (-30.0, 30.0), (-1.0, 0.0), 60.0)
    pillar = block("pillar", (4.6, 5.6), (0.0, 4.0), 1.0)
    building = block("building", (10.0, 20.0), (0.0, 10.0), 10.0)
    for how, point, wanted, within_m in (
        ("pillar", (5.0, 0.0, 0.0), (5.0, 0.0), 1.0),
        ("floor", (-5.0, 0.0, -0.95), (-5.0, 0.0), 0.1),
        ("building", (15.0, 0.0, 0.0), (0.0, 0.0), 0.1),
    ):
        events = {20: partial(Rig.teleport, floor_point=point)}
        run = harness.play(
            harness.script().wait(1.0), Scene((floor, pillar, building)), events=events
        )
        after, arrival = run.from_tick(20), TrialRun(run.skeleton, run.ticks[20:30])
        yield at_most(f"{how}: ends off by", length(run.pelvis[-1, :2] - wanted), within_m, "m")
        yield at_most(f"{how}: the pelvis's speed", speed(after.pelvis).max(), 0.5, "m/s")
        yield at_most(f"{how}: off the floor by", np.abs(run.room[:, 2]).max(), 1, "cm")
        yield at_most(f"{how}: arrives inside by", max(map(arrival.overlap_m, range(3))), 0.5, "cm")
        yield at_most(f"{how}: the view leaves the head by", run.view_error_m.max(), 10, "cm")
        yield never(f"{how}: not grounded", (~run.grounded).sum())


def teleports_while_falling(harness: Harness) -> Iterator[Metric]:
    """After 2 s of falling with a weight in the hand, the player teleports to the floor."""
    player = holding(harness, RIGHT)
    spawn, tick = Pose((0.0, 0.0, 100.0)), tick_at(2.0)
    scene = replace(on_floor(weight(2.0, spawn.apply(player.ready[RIGHT].position))), spawn=spawn)
    events = {tick: partial(Rig.teleport, floor_point=(3.0, 0.0, 0.0))}
    run = harness.play(player.wait(2.6), scene, events=events).from_tick(tick)
    yield at_most("the pelvis's speed", speed(run.pelvis).max(), 0.2, "m/s")
    yield at_most("the view moves", spread(run.view), 1, "cm")
    yield at_most("hand error, after 0.2 s", run.hand_error_m[during(0.2)].max(), 2, "cm")
    yield never("dropped", (run.holding(RIGHT) != FIRST_PROP).sum())
    yield never("not grounded", (~run.grounded).sum())


def falls_out_of_world(harness: Harness) -> Iterator[Metric]:
    """The player walks off the only platform, and is returned to the spawn."""
    received: list[Event] = []
    scene = Scene((block("platform", (1.0, 3.0), (4.0, 5.0)),), spawn=Pose((2.0, 0.0, 5.0)))
    events = {0: lambda rig: rig.on("respawn", received.append)}
    run = harness.play(harness.script().sticks(1.0, left=BACK).wait(5.5), scene, events=events)
    yield between("respawn events", len(received), 1, 1, "")
    yield at_most("ends off the spawn by", length(run.pelvis[-1, :2] - (2.0, 0.0)), 1, "cm")
    yield at_most("and off its floor by", abs(run.room[-1, 2] - 5.0), 1, "cm")
    yield at_most("final speed", speed(run.pelvis)[-1], 0.01, "m/s")


def turns_by_post(harness: Harness) -> Iterator[Metric]:
    """A snap turn would swing an outstretched forearm from one side of a 2 cm pole to the other."""
    player = harness.script()
    hand = player.head((0.66, -0.2, 1.4), -65)
    player.move(0.0, hands=(None, hand)).wait(0.2).sticks(0.1, right=(1.0, 0.0)).wait(1.2)
    eyes = player.upright.position
    x, y, _ = turn_about(eyes, quat.about(vec.Z, -math.pi / 8)).apply(vec.lerp(eyes, hand[0], 0.85))
    pole = SceneBody("pole", "static", ORIGIN, (capsule_between((x, y, 0.0), (x, y, 3.0), 0.01),))
    run = harness.play(player, on_floor(pole))
    turned = int(np.flatnonzero(run.room_yaw_rad)[0])
    before, after = run.hands[turned - 1 : turned + 1, RIGHT, :2] - eyes[:2]
    to_pole = np.array((x, y)) - eyes[:2]
    sides = [np.sign(to_pole[0] * way[1] - to_pole[1] * way[0]) for way in (before, after)]
    yield never("swept through it", sides[0] != sides[1] and length(after) > length(to_pole))
    yield at_least("turned by", -run.room_yaw_rad[-1], 44.5, "deg")
    yield at_most("final hand error", run.hand_error_m[-1, RIGHT], 1, "cm")


def rests_hand_in_wall(harness: Harness) -> Iterator[Metric]:
    """A hand that is caught behind a board is let through, and the real hand stops inside it."""
    size, player = harness.script().scale, harness.script()
    board = block("board", (0.45 * size, 0.9 * size), (1.15 * size, 1.3 * size))
    above, below, inside = (player.head((0.55, -0.2, z_m), -65) for z_m in (1.4, 1.07, 1.22))
    player.move(0.0, hands=(player.hands((0.0, 0.3, 0.85), 20)[0], below)).wait(0.1)
    player.move(0.2, hands=(None, above)).wait(0.52).move(0.05, hands=(None, inside)).wait(2.0)
    yield from every_tick_metrics(harness.play(player, on_floor(board)))
