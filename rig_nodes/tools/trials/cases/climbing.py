"""Trials of hands on something fixed. There is no climbing mode: these are arms and grips."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rig_nodes.anatomy.segments import ARM_SEGMENTS, PELVIS
from rig_nodes.scene.joint_fitting import joint_at
from rig_nodes.scene.model import Scene
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.equipment import BOTH, LEFT, RIGHT, holding, ladder, on_bar, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import during, length, spread, tick_at


def _only(side: int, pair: tuple[Pose, Pose]) -> tuple[Pose | None, Pose | None]:
    return (pair[LEFT], None) if side == LEFT else (None, pair[RIGHT])


def pull_up(harness: Harness) -> Iterator[Metric]:
    """From straight arms, with two hands and with one. Then one hand hangs with no floor."""
    size = harness.script().scale
    x_m, z_m = 0.16 * size, 2.12 * size
    bar = rod("bar", (x_m, -1.0, z_m), (x_m, 1.0, z_m))
    high, low = on_bar(x_m, z_m, 85), on_bar(0.24 * size, z_m - 0.55 * size, 75)
    player = holding(harness, *BOTH).move(0.0, hands=high).wait(0.3).move(1.2, hands=low)
    run = harness.play(player.wait(3.0), on_floor(bar))
    yield at_least("two hands lift", run.centre_of_mass[-1, 2] - run.centre_of_mass[0, 2], 30, "cm")
    yield at_most("two hands: the view shakes", spread(run.view[during(3.0)]), 2, "mm")
    yield from run.invariants()

    player = holding(harness, *BOTH)
    twisted, lowered = (player.hands((0.27, 0.22, height_m), 0) for height_m in (2.0, 1.5))
    x_ahead_m, _, z_ahead_m = twisted[LEFT].position
    ahead = rod("bar", (x_ahead_m, -1.0, z_ahead_m), (x_ahead_m, 1.0, z_ahead_m))
    run = harness.play(
        player.move(0.0, hands=twisted).move(0.8, hands=lowered).wait(0.8), on_floor(ahead)
    )
    yield at_least("with awkward wrists they lift", run.head[-1, 2] - run.head[0, 2], 30, "cm")

    player = holding(harness, RIGHT).move(0.0, hands=_only(RIGHT, high)).wait(0.3)
    player.move(1.2, hands=_only(RIGHT, low)).wait(1.5)
    run = harness.play(player, on_floor(bar))
    yield at_most("one hand lifts", np.ptp(run.centre_of_mass[:, 2]), 10, "cm")
    yield at_most("one hand lifts the head", run.head[:, 2].max() - run.head[0, 2], 10, "cm")
    travel_m = np.abs(np.diff(run.view[:, 2])).sum()
    yield at_most("one hand: the view's travel up and down", travel_m, 20, "cm")

    overhead = on_bar(x_m, z_m, 85, 0.2 * size)
    player = holding(harness, RIGHT).move(0.0, hands=_only(RIGHT, overhead)).wait(5.0)
    run = harness.play(player, Scene((bar,)))
    off_bar_m = length(run.hands[:, RIGHT, ::2] - (x_m, z_m))
    yield at_most("hanging: the hand leaves the bar by", off_bar_m.max(), 2, "cm")
    shoulder = run.segments[:, ARM_SEGMENTS[RIGHT][1]]
    to_bar_m = length(shoulder - run.hands[:, RIGHT]) + off_bar_m
    yield at_most("hanging: the arm stretches by", to_bar_m.max() - to_bar_m[0], 2, "cm")
    yield at_most("hanging: the view shakes", spread(run.view[during(4.0)]), 2, "mm")
    yield from run.invariants()


def climbs_ladder(harness: Harness) -> Iterator[Metric]:
    """Hand over hand: both pull, then the upper one holds at the chest while the lower reaches."""
    size = harness.script().scale
    x_m, rung_m, chest_z_m = 0.28 * size, 0.3 * size, 1.45 * size
    rungs = [chest_z_m + rung_m * n for n in range(-4, math.ceil(3.2 / rung_m) + 4)]
    high, middle, low = (
        on_bar(x_m, chest_z_m + n * rung_m, up_deg, 0.2 * size)
        for n, up_deg in ((1, 70), (0, 50), (-1, 0))
    )
    clear = on_bar(x_m - 0.13 * size, chest_z_m, 70, 0.45 * size)
    player = holding(harness, *BOTH).move(0.0, hands=(middle[LEFT], high[RIGHT])).wait(0.2)
    for stroke in range(math.ceil(3.2 / rung_m)):
        lower = stroke % 2
        pulled = (low[LEFT], middle[RIGHT]) if lower == LEFT else (middle[LEFT], low[RIGHT])
        player.move(0.6, hands=pulled).press(lower, grip=0.0).move(0.25, hands=_only(lower, clear))
        player.move(0.25, hands=_only(lower, high)).press(lower, grip=1.0).wait(0.15)
    still_s = player.time_s + 1.0
    run = harness.play(player.wait(2.0), on_floor(ladder(x_m, rungs)))
    yield at_least("climbs", run.head[-1, 2] - run.head[0, 2], 3, "m")
    yield at_most("a still hang shakes the view", spread(run.view[during(still_s)]), 2, "mm")
    yield at_most(
        "the view is off the head, along an axis, by", np.abs(run.view - run.head).max(), 10, "cm"
    )
    yield from run.invariants()


def mantles_ledge(harness: Harness) -> Iterator[Metric]:
    """Hands on a ledge above the head are pressed down to the waist, and let go."""
    size = harness.script().scale
    edge_x, top_z = 0.3 * size, 1.85 * size
    player = harness.script().move(0.0, hands=on_bar(edge_x - 0.12, top_z + 0.1, 60))
    player.move(0.4, hands=on_bar(edge_x + 0.01, top_z + 0.035, 50)).press(*BOTH, grip=1.0).wait(
        0.2
    )
    player.move(1.0, hands=on_bar(0.26 * size, 1.38 * size, 20))
    player.move(1.0, hands=on_bar(0.22 * size, 0.95 * size, -60)).wait(0.3)
    player.press(*BOTH, grip=0.0).move(0.5, hands=player.ready).wait(1.5)
    run = harness.play(player, on_floor(block("ledge", (edge_x, edge_x + 3.0), (0.0, top_z))))
    yield between("stands above its top by", run.room[-1, 2] - top_z, -1, 1, "cm")
    yield at_least("the hips are past its edge by", run.pelvis[-1, 0] - edge_x, 5, "cm")
    yield never("off the feet at the end", (~run.grounded[-tick_at(0.5) :]).sum())
    yield at_most("the view jolts", length(np.diff(run.view, axis=0)).max(), 2, "cm")
    yield from run.invariants()


def crawls(harness: Harness) -> Iterator[Metric]:
    """Prone, the hands grip the floor and pull the whole body through a gap 40 cm high."""
    player = harness.script()
    size = player.scale
    eyes = player.head((0.75, 0.0, 0.0), 35).moved((0.0, 0.0, 0.2))
    ahead, behind = (on_bar(x * size, 0.05, -10, 0.55 * size) for x in (1.08, 0.68))
    lifted = on_bar(0.9 * size, 0.12, 0, 0.6 * size)
    player.move(0.0, eyes, ahead).wait(0.5)
    for _ in range(8):
        player.press(*BOTH, grip=1.0).move(0.8, hands=behind).press(*BOTH, grip=0.0)
        player.move(0.25, hands=lifted).move(0.25, hands=ahead)
    run = harness.play(player, on_floor(block("roof", (1.2 * size, 1.7 * size), (0.4, 1.0))))
    yield at_least("the feet are past the gap by", run.ankles[-1, :, 0].min() - 1.7 * size, 0, "cm")
    yield never("on the feet", run.grounded[during(0.5)].sum())
    yield at_most("sinks into the roof", run.overlap_m(FIRST_PROP), 1, "cm")
    yield from run.invariants()


def _rope(foot: Vec3, top: Vec3, links: int = 12) -> Scene:
    ends = [vec.lerp(top, foot, n / links) for n in range(links + 1)]
    bodies = [rod(f"link{n}", ends[n], ends[n + 1], "dynamic", 0.3) for n in range(links)]
    joints = (
        joint_at(f"knot{n}", "ball", above, body, Pose(ends[n]), damping=0.02)
        for n, (above, body) in enumerate(zip([None, *bodies], bodies, strict=False))
    )
    return Scene(tuple(bodies), joints=tuple(joints))


def swings_on_rope(harness: Harness) -> Iterator[Metric]:
    """Holding a rope that hangs over a pit, the player steps off, swings across and lands."""
    player = holding(harness, *BOTH)
    low, high = (player.head((x_m, 0.0, z_m), -120) for x_m, z_m in ((0.2, 1.7), (0.25, 1.84)))
    top = vec.lerp(low.position, high.position, 28.0)
    rope = _rope(vec.lerp(low.position, high.position, -2.0), top)
    near = block("near", (-3.0, 0.2), (-1.0, 0.0))
    far = block("far", (top[0] + 0.7, 9.0), (-1.5, -0.8))
    player.move(0.0, hands=(low, high)).wait(0.1).sticks(0.3, left=FORWARD)
    player.wait(1.6 * math.sqrt(player.scale))  # A shorter rope swings across sooner.
    let_go_s = player.time_s
    run = harness.play(
        player.press(*BOTH, grip=0.0).wait(1.3), replace(rope, bodies=(*rope.bodies, near, far))
    )
    yield at_least(
        "swings by the hands for",
        (~run.grounded[during(0.0, let_go_s)]).sum() / TICK_RATE_HZ,
        0.6,
        "s",
    )
    yield never("loses the rope", (run.holding(LEFT)[during(0.0, let_go_s)] == NO_BODY).sum())
    yield between("lands above the far side by", run.room[-1, 2] + 0.8, -1, 1, "cm")
    yield from run.invariants()
    low, high = (player.head((0.12, 0.0, z_m), -150) for z_m in (1.85, 1.97))
    x_m, _, z_m = low.position
    rope = _rope((x_m, 0.0, z_m - 0.1), (x_m, 0.0, z_m + 3.9))
    run = harness.play(holding(harness, *BOTH).move(0.0, hands=(low, high)).wait(4.0), rope)
    yield at_most("hanging: the hands sink", np.ptp(run.hands[:, :, 2], axis=0).max(), 2, "cm")
    jitter_m = length(np.diff(run.view[during(1.5)], 2, axis=0)).max()
    yield at_most("hanging: the view jitters", jitter_m, 2, "mm")


def settles_on_rope(harness: Harness) -> Iterator[Metric]:
    """With both hands at the chest, the body tips back under them and comes to rest."""
    player = holding(harness, *BOTH)
    low, high = (player.head((0.25, 0.0, z_m), -90) for z_m in (1.25, 1.37))
    x_m, _, z_m = low.position
    rope = _rope((x_m, 0.0, z_m - 0.1), (x_m, 0.0, z_m + 3.9))
    run = harness.play(player.move(0.0, hands=(low, high)).wait(6.0), rope)
    yield never("loses the rope", (run.holding(LEFT) == NO_BODY).sum())
    yield at_most("in the sixth second the view moves", spread(run.view[during(5.0)]), 3, "cm")
    turned_rad = max(abs(quat.heading_rad(t.state.segments[PELVIS].rotation)) for t in run.ticks)
    yield at_most("the body turns from the view by", turned_rad, 30, "deg")
    yield at_most(
        "in the sixth second the centre of mass moves",
        spread(run.centre_of_mass[during(5.0)]),
        3,
        "cm",
    )
    yield from run.invariants()
