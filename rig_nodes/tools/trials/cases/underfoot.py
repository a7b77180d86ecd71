"""Trials of what is under the feet: edges, gaps and loose things."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Cylinder
from rig_nodes.tools.trials.equipment import ladder, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most
from rig_nodes.tools.trials.random_play.checks import check
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import during, length, speed, spread, tick_at


def stands_over_step(harness: Harness) -> Iterator[Metric]:
    """The toes of both feet are on a step, and the hips behind its edge."""
    edge_x = 0.11 * harness.script().scale
    run = harness.play(
        harness.script().wait(2.0), on_floor(block("step", (edge_x, 2.0), (0, 0.18)))
    )
    yield at_most(
        "the room is under the feet by", run.ankles[-1, :, 2].min() - run.room[-1, 2], 12, "cm"
    )


def sways_over_step_edge(harness: Harness) -> Iterator[Metric]:
    """Stands with one foot on a step and the hips over its edge, and sways 2 cm to each side."""
    player = harness.script().wait(0.5)
    for y_m in (0.02, -0.02) * 3:
        player.move(0.6, player.upright.moved((0.0, y_m, 0.0)))
    step = block("step", (-1.0, 1.0), (0.0, 0.18), 2.0)
    run = harness.play(player, on_floor(replace(step, pose=step.pose.moved((0.0, 1.0, 0.0)))))
    yield at_most("the view bobs by", np.ptp(run.room[during(1.7), 2]), 1, "cm")


def creeps_up_to_step(harness: Harness) -> Iterator[Metric]:
    """Moves toward a step at 2 cm/s, so that each ground probe dwells on its edge."""
    player = harness.script().wait(0.5)
    player.move(8.0, player.upright.moved((0.16, 0.0, 0.0)))
    edge_x = 0.1 * player.scale
    run = harness.play(player, on_floor(block("step", (edge_x, 2.0), (0.0, 0.24))))
    yield at_most("the room is pushed by", spread(run.room[:, :2]), 1, "mm")


def squats_at_edge(harness: Harness) -> Iterator[Metric]:
    """Squats with the heels at the edge of a drop, so that the hips go out over it."""
    player = harness.script().wait(0.5)
    player.move(1.0, player.head((0.12, 0.0, 1.0), 20), player.hands((0.4, 0.2, 0.8))).wait(1.0)
    edge_x = -0.12 * player.scale
    run = harness.play(player, Scene((block("platform", (edge_x, 2.0), (-1.0, 0.0)),)))
    yield at_least("the hips are past the edge by", edge_x - run.pelvis[-1, 0], 1, "cm")
    yield at_most("the room sinks", -run.room[:, 2].min(), 1, "cm")


def wedged_in_gap(harness: Harness) -> Iterator[Metric]:
    """Slips feet first between a ledge and a wall, until the hips jam."""
    size, player = harness.script().scale, harness.script()
    ledge = block("ledge", (0.1 * size, 2.0), (-4.0, 0.0))
    wall = block("wall", (-2.0, -0.13 * size), (-4.0, 3.0))
    player.move(0.0, hands=player.hands((0.15, 0.45, 1.5), -100)).wait(4.5)
    run = harness.play(player, Scene((ledge, wall), spawn=Pose((0.0, 0.0, -0.7 * size))))
    yield at_most("the hips come down to", run.pelvis[:, 2].min() / size, 20, "cm")
    yield from (finding.metric for finding in check(run))


def teleports_off_board(harness: Harness) -> Iterator[Metric]:
    """From a loose board, to the floor 8 m away. The body's weight leaves the board at once."""
    board = block("board", (-0.5, 0.5), (0.0, 0.05), 1.0, "dynamic", 15.0)
    events = {tick_at(0.8): partial(Rig.teleport, floor_point=(8.0, 0.0, 0.0))}
    run = harness.play(harness.script().wait(1.2), on_floor(board), events=events)
    yield at_most("the board then moves", spread(run.path(FIRST_PROP)[during(0.7)]), 0.5, "mm")


def drops_things_underfoot(harness: Harness) -> Iterator[Metric]:
    """A bat, and a light board, fall past the knees. The probes take such things for ground."""
    z_m, player = 0.4 * harness.script().scale, harness.script().wait(1.0)
    bat = rod("bat", (-0.35, 0.004, z_m), (0.4, 0.004, z_m), "dynamic", 0.9)
    board = block("board", (-0.35, 0.4), (z_m, z_m + 0.02), 0.3, "dynamic", 1.0)
    for prop in (bat, board):
        run = harness.play(player, on_floor(prop))
        yield at_most(f"{prop.id}: its top speed", speed(run.path(FIRST_PROP)).max(), 5, "m/s")
        yield at_most(
            f"{prop.id}: it ends aside by", length(run.path(FIRST_PROP)[-1, :2]), 20, "cm"
        )


def falls_past_ladder(harness: Harness) -> Iterator[Metric]:
    """Drops side on past a ladder on a tower, with one leg in the 15 cm between the two."""
    rungs = ladder(0.15, [0.3 * n for n in range(1, 12)])
    spawn = Pose((0.25, -0.06, 3.4), quat.about(vec.Z, math.pi / 2))
    scene = replace(on_floor(block("tower", (-2.0, 0.0), (0.0, 3.3)), rungs), spawn=spawn)
    run = harness.play(harness.script().wait(6.0), scene)
    yield from (finding.metric for finding in check(run))


def walks_on_light_board(harness: Harness) -> Iterator[Metric]:
    """Walks onto a board of 1 kg that lies on the floor, and lets go of the stick."""
    board = block("board", (1.0, 5.0), (0.0, 0.02), 1.5, "dynamic", 1.0)
    run = harness.play(harness.script().sticks(1.0, left=FORWARD).wait(1.5), on_floor(board))
    yield at_most("stops within", spread(run.room[during(1.0)]), 70, "cm")
    yield at_most("the board slides by", spread(run.path(FIRST_PROP)), 10, "cm")


def walks_between_tables(harness: Harness) -> Iterator[Metric]:
    """Through an aisle of 44 cm, which is narrow enough to stand across."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.3, 0.12, 1.3))).sticks(2.5, left=(0.0, 0.6))
    table = block("table", (1.0, 2.0), (0.0, 0.75 * player.scale), 1.0)
    tables = [
        replace(table, id=name, pose=table.pose.moved((0.0, y_m, 0.0)))
        for name, y_m in (("left", 0.72), ("right", -0.72))
    ]
    run = harness.play(player, on_floor(*tables))
    yield at_least("ends past them by", run.pelvis[-1, 0] - 2.0, 0, "m")
    yield at_most("the room rises by", run.room[:, 2].max(), 1, "cm")


def steps_over_barrel(harness: Harness) -> Iterator[Metric]:
    """Walks over a barrel that lies on its side, and stops. It then rolls under the player."""
    lying = Pose((1.2, 0.0, 0.12), quat.about(vec.X, math.pi / 2))
    barrel = SceneBody("barrel", "dynamic", lying, (Cylinder(0.12, 0.8),), 30.0)
    player = harness.script().sticks(1.15, left=(0.0, 0.6)).wait(3.0)
    run = harness.play(player, on_floor(barrel))
    yield at_most("once stopped, the room is carried", spread(run.room[during(1.6), :2]), 20, "cm")
