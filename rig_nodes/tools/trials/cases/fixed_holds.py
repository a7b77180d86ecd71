"""Trials of a body that pulls against its hold on something fixed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rig_nodes.scene.model import Scene
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import capsule_between
from rig_nodes.tools.trials.equipment import BOTH, RIGHT, holding, ladder, on_bar, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most
from rig_nodes.tools.trials.random_play.checks import every_tick_metrics
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor, side_wall


def grips_table_top(harness: Harness) -> Iterator[Metric]:
    """Hands grip the top of a high table, well in from its edge, and the elbows then drop."""
    player = harness.script()
    size = player.scale
    top_z = 1.45 * size
    player.move(0.0, hands=on_bar(0.45 * size, top_z + 0.04, 0)).press(*BOTH, grip=1.0).wait(0.1)
    player.move(0.6, player.head((0.09, 0.0, 1.2)), on_bar(0.42 * size, top_z, 50)).wait(1.1)
    table = block("table", (0.3 * size, 1.0), (0.0, top_z))
    yield from every_tick_metrics(harness.play(player, on_floor(table)))


def holds_wall_with_rail(harness: Harness) -> Iterator[Metric]:
    """Grips a wall that is one body with a thin rail, and pulls in until the elbow is jammed."""
    player = harness.script()
    hand = player.head((0.4, -0.26, 1.4), -65)
    player.move(0.0, hands=(None, hand)).press(RIGHT, grip=1.0).wait(0.2)
    player.move(0.6, hands=(None, player.head((0.3, 0.15, 1.2), -65))).wait(1.5)
    wall = side_wall("wall", (-0.8, hand.position[1] - 0.04), (-1.0, 2.0))
    rail = capsule_between((0.0, 0.0, 1.0), (0.5, 0.0, 1.0), 0.015)
    yield from every_tick_metrics(
        harness.play(player, on_floor(replace(wall, shapes=(*wall.shapes, rail))))
    )


def parts_from_hold(harness: Harness) -> Iterator[Metric]:
    """Grips a wall, and then puts that hand far behind the back. The body cannot go with it."""
    player = harness.script()
    at_wall, behind = (player.head((x_m, -0.25, 1.2), -65) for x_m in (0.4, -0.5))
    player.move(0.3, hands=(None, at_wall)).press(RIGHT, grip=1.0).wait(0.3)
    player.move(0.5, hands=(None, behind)).wait(1.5)
    wall = block("wall", (at_wall.position[0] + 0.04, 2.0), (0.0, 3.0))
    run = harness.play(player, on_floor(wall))
    yield at_least("held for", (run.holding(RIGHT) == FIRST_PROP).sum() * TICK_S, 0.8, "s")
    yield at_most("final hand error", run.hand_error_m[-1, RIGHT], 10, "cm")


def walks_from_floor_hold(harness: Harness) -> Iterator[Metric]:
    """Grips the ground and stands up, which sinks the room. Then walks by the stick."""
    player = harness.script()
    down = Pose((0.4 * player.scale, -0.2, 0.04), quat.about(vec.Y, 0.3))
    player.move(0.7, player.head((0.35, 0.0, 0.6), 50), (None, down)).press(RIGHT, grip=1.0)
    player.wait(0.2).move(0.7, player.upright, (None, down.moved((-0.2, 0.0, 0.7 * player.scale))))
    run = harness.play(player.sticks(1.5, left=(0.0, 0.4)), on_floor())
    yield at_least("the room sinks", -run.room[:, 2].min(), 40, "cm")
    yield at_most("it ends under the floor by", -run.room[-1, 2], 3, "cm")


def turns_while_hanging(harness: Harness) -> Iterator[Metric]:
    """Snap turns on one arm, with the view as far from the head as it gets."""
    size = harness.script().scale
    x_m, z_m = 0.16 * size, 2.12 * size
    player = holding(harness, RIGHT).move(0.0, hands=(None, on_bar(x_m, z_m, 85)[RIGHT])).wait(0.2)
    player.move(0.8, hands=(None, on_bar(0.4 * size, z_m - 0.5 * size, 50)[RIGHT]))
    for _ in range(2):
        player.sticks(0.1, right=(1.0, 0.0)).wait(0.2)
    bar = rod("bar", (x_m, -1.0, z_m), (x_m, 1.0, z_m))
    yield from every_tick_metrics(harness.play(player, Scene((bar,))))


def stops_in_mantle(harness: Harness) -> Iterator[Metric]:
    """Presses down on a ledge until the hips are at its edge, rests, and goes on until on top."""
    size = harness.script().scale
    edge_x, top_z, apart_m = 0.28 * size, 1.15 * size, 0.5 * size
    player = holding(harness, *BOTH).move(
        0.0, hands=on_bar(0.42 * size, top_z + 0.035, -30, apart_m)
    )
    player.wait(0.2).move(1.0, hands=on_bar(0.28 * size, 0.85 * size, -60, apart_m)).wait(1.5)
    player.move(0.5, hands=on_bar(0.28 * size, 0.7 * size, -80, apart_m))
    player.move(0.5, hands=on_bar(0.1 * size, 0.75 * size, -90, apart_m)).wait(1.5)
    run = harness.play(player, on_floor(block("ledge", (edge_x, edge_x + 3.0), (0.0, top_z))))
    yield at_least("the hips are past the edge by", run.pelvis[-1, 0] - edge_x, 5, "cm")
    inside_m = np.minimum(run.ankles[..., 0] - edge_x, top_z - run.ankles[..., 2])
    yield at_most("an ankle passes through the edge by", inside_m.max(), 10, "cm")
    yield from every_tick_metrics(run)


def hangs_with_knee_in_ladder(harness: Harness) -> Iterator[Metric]:
    """Walks into a ladder and pulls up in mid-stride, with a knee between two rungs."""
    size = harness.script().scale
    x_m = 0.2 * size
    player = holding(harness, *BOTH).move(0.0, hands=on_bar(x_m, 1.8 * size, 70)).wait(0.2)
    player.sticks(0.3, left=FORWARD).move(0.3, hands=on_bar(x_m, 1.6 * size, 60)).wait(1.5)
    run = harness.play(player, on_floor(ladder(x_m, [0.3 * size * n for n in range(1, 9)])))
    hardest_n = max((each.force_n for each in run.ticks[-1].state.contacts), default=0.0)
    yield at_most("at the end, a contact presses with", hardest_n / harness.weight_n, 100, "%")
    yield from run.invariants()
