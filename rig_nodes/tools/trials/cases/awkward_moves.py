"""Failures that the random player found, each cut down to a few moves."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rig_nodes.anatomy.segments import ANKLE_TO_TOE
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.joint_fitting import joint_at
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose, turn_about
from rig_nodes.spatial.shapes import capsule_between
from rig_nodes.tools.trials.equipment import (
    BOTH,
    RIGHT,
    holding,
    ladder,
    on_bar,
    rod,
    scaled_kg,
    weight,
)
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, never
from rig_nodes.tools.trials.random_play.checks import check, check_every_tick
from rig_nodes.tools.trials.scene_parts import BACK, FIRST_PROP, FORWARD, block, on_floor, side_wall
from rig_nodes.tools.trials.trial_run import TrialRun, during, length, speed, spread, tick_at


def _checked(run: TrialRun) -> Iterator[Metric]:
    return (finding.metric for finding in check_every_tick(run))


def grips_table_top(harness: Harness) -> Iterator[Metric]:
    """Hands grip the top of a high table, well in from its edge, and the elbows then drop."""
    player = harness.script()
    size = player.scale
    top_z = 1.45 * size
    player.move(0.0, hands=on_bar(0.45 * size, top_z + 0.04, 0)).press(*BOTH, grip=1.0).wait(0.1)
    player.move(0.6, player.head((0.09, 0.0, 1.2)), on_bar(0.42 * size, top_z, 50)).wait(1.1)
    table = block("table", (0.3 * size, 1.0), (0.0, top_z))
    yield from _checked(harness.play(player, on_floor(table)))


def stands_by_jointed_bodies(harness: Harness) -> Iterator[Metric]:
    """Holds a bat beside a rope that is just under its beam, and a door just above the floor."""
    player = holding(harness, RIGHT).wait(0.6)
    fist = player.ready[RIGHT]
    bat = rod("bat", fist.position, fist.apply((0.7, 0.0, 0.0)), "dynamic", 0.9)
    rope = rod("rope", (0.3, 0.15, 1.0), (0.3, 0.15, 3.0), "dynamic")
    beam = block("beam", (0.2, 0.4), (3.03, 3.2))
    door = block("door", (0.45, 0.5), (0.005, 2.0), 0.9, "dynamic", 20.0)
    door = replace(door, pose=door.pose.moved((0.0, 0.5, 0.0)))
    upright = quat.about(vec.Y, -math.pi / 2)
    for how, body, joint in (
        ("rope", rope, joint_at("knot", "ball", None, rope, Pose((0.3, 0.15, 3.0)))),
        ("door", door, joint_at("hinge", "hinge", None, door, Pose((0.5, 0.95, 1.0), upright))),
    ):
        run = harness.play(player, replace(on_floor(bat, beam, body), joints=(joint,)))
        yield never(f"{how}: not held", (run.holding(RIGHT)[1:] != FIRST_PROP).sum())
        yield at_most(f"{how}: the wrist gives by", run.hand_error_rad[:, RIGHT].max(), 5, "deg")


def turns_while_hanging(harness: Harness) -> Iterator[Metric]:
    """Snap turns on one arm, with the view as far from the head as it gets."""
    size = harness.script().scale
    x_m, z_m = 0.16 * size, 2.12 * size
    player = holding(harness, RIGHT).move(0.0, hands=(None, on_bar(x_m, z_m, 85)[RIGHT])).wait(0.2)
    player.move(0.8, hands=(None, on_bar(0.4 * size, z_m - 0.5 * size, 50)[RIGHT]))
    for _ in range(2):
        player.sticks(0.1, right=(1.0, 0.0)).wait(0.2)
    bar = rod("bar", (x_m, -1.0, z_m), (x_m, 1.0, z_m))
    yield from _checked(harness.play(player, Scene((bar,))))


def turns_while_crouching(harness: Harness) -> Iterator[Metric]:
    """The right stick is rolled from down to the side and back, twice. That locks no crouch."""
    player = harness.script().sticks(0.5, right=BACK)
    for _ in range(2):
        player.sticks(0.12, right=(1.0, 0.0)).sticks(0.12, right=BACK)
    run = harness.play(player.wait(1.5))
    yield at_least("eye height at the end", run.head[-1, 2] / harness.person.eye_height_m, 99, "%")


def wedged_in_gap(harness: Harness) -> Iterator[Metric]:
    """Slips feet first between a ledge and a wall, until the hips jam."""
    size, player = harness.script().scale, harness.script()
    ledge = block("ledge", (0.1 * size, 2.0), (-4.0, 0.0))
    wall = block("wall", (-2.0, -0.13 * size), (-4.0, 3.0))
    player.move(0.0, hands=player.hands((0.15, 0.45, 1.5), -100)).wait(4.5)
    run = harness.play(player, Scene((ledge, wall), spawn=Pose((0.0, 0.0, -0.7 * size))))
    yield at_most("the hips come down to", run.pelvis[:, 2].min() / size, 20, "cm")
    yield from (finding.metric for finding in check(run))


def rests_hand_in_wall(harness: Harness) -> Iterator[Metric]:
    """A hand that is caught behind a board is let through, and the real hand stops inside it."""
    size, player = harness.script().scale, harness.script()
    board = block("board", (0.45 * size, 0.9 * size), (1.15 * size, 1.3 * size))
    above, below, inside = (player.head((0.55, -0.2, z_m), -65) for z_m in (1.4, 1.07, 1.22))
    player.move(0.0, hands=(player.hands((0.0, 0.3, 0.85), 20)[0], below)).wait(0.1)
    player.move(0.2, hands=(None, above)).wait(0.52).move(0.05, hands=(None, inside)).wait(2.0)
    yield from _checked(harness.play(player, on_floor(board)))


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


def stands_over_step(harness: Harness) -> Iterator[Metric]:
    """The toes of both feet are on a step, and the hips behind its edge."""
    edge_x = 0.11 * harness.script().scale
    run = harness.play(
        harness.script().wait(2.0), on_floor(block("step", (edge_x, 2.0), (0, 0.18)))
    )
    yield at_most(
        "the room is under the feet by", run.ankles[-1, :, 2].min() - run.room[-1, 2], 12, "cm"
    )


def squats_at_edge(harness: Harness) -> Iterator[Metric]:
    """Squats with the heels at the edge of a drop, so that the hips go out over it."""
    player = harness.script().wait(0.5)
    player.move(1.0, player.head((0.12, 0.0, 1.0), 20), player.hands((0.4, 0.2, 0.8))).wait(1.0)
    edge_x = -0.12 * player.scale
    run = harness.play(player, Scene((block("platform", (edge_x, 2.0), (-1.0, 0.0)),)))
    yield at_least("the hips are past the edge by", edge_x - run.pelvis[-1, 0], 1, "cm")
    yield at_most("the room sinks", -run.room[:, 2].min(), 1, "cm")


def stops_at_wall(harness: Harness) -> Iterator[Metric]:
    """Walks up to a waist-high wall, and leans over it."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.3, 0.2, 1.4))).sticks(1.0, left=FORWARD).wait(0.3)
    player.move(0.6, player.head((0.35, 0.0, 1.5), 30), player.hands((0.5, 0.2, 1.3))).wait(1.5)
    run = harness.play(player, on_floor(block("wall", (1.0, 2.0), (0.0, 0.8 * player.scale))))
    toes_m = run.ankles[-1, :, 0].max() + ANKLE_TO_TOE * harness.person.height_m
    yield at_most("the toes end in it by", toes_m - 1.0, 3, "cm")


def teleports_off_board(harness: Harness) -> Iterator[Metric]:
    """From a loose board, to the floor 8 m away. The body's weight leaves the board at once."""
    board = block("board", (-0.5, 0.5), (0.0, 0.05), 1.0, "dynamic", 15.0)
    events = {tick_at(0.8): partial(Rig.teleport, floor_point=(8.0, 0.0, 0.0))}
    run = harness.play(harness.script().wait(1.2), on_floor(board), events=events)
    yield at_most("the board then moves", spread(run.path(FIRST_PROP)[during(0.7)]), 0.5, "mm")


def heaves_too_much(harness: Harness) -> Iterator[Metric]:
    """Stands up from a crouch with 40 kg, which bends the back, and with 60 kg, which slips."""
    player, radius_m = harness.script(), 0.13
    size = player.scale
    left, right = (
        Pose((0.4 * size, y_m, 2 * radius_m + 0.03), quat.about(vec.Y, 0.3))
        for y_m in (0.03, -0.03)
    )
    player.move(0.7, player.head((0.35, 0.0, 0.76), 50), (left, right)).press(*BOTH, grip=1.0)
    player.wait(0.15).move(0.8, player.upright, player.ready).wait(1.0).press(*BOTH, grip=0.0)
    player.wait(0.5)
    for kg in (40, 60):
        ball = weight(scaled_kg(harness, kg), (0.4 * size, 0.0, radius_m), radius_m=radius_m)
        run = harness.play(player, on_floor(ball))
        held_s = (run.holding(RIGHT) == FIRST_PROP).sum() * TICK_S
        yield at_least(f"{kg} kg: held for", held_s, 0.5, "s")
        yield at_most(f"{kg} kg: the room is carried", spread(run.room), 50, "cm")
        yield from _checked(run)


def holds_wall_with_rail(harness: Harness) -> Iterator[Metric]:
    """Grips a wall that is one body with a thin rail, and pulls in until the elbow is jammed."""
    player = harness.script()
    hand = player.head((0.4, -0.26, 1.4), -65)
    player.move(0.0, hands=(None, hand)).press(RIGHT, grip=1.0).wait(0.2)
    player.move(0.6, hands=(None, player.head((0.3, 0.15, 1.2), -65))).wait(1.5)
    wall = side_wall("wall", (-0.8, hand.position[1] - 0.04), (-1.0, 2.0))
    rail = capsule_between((0.0, 0.0, 1.0), (0.5, 0.0, 1.0), 0.015)
    yield from _checked(harness.play(player, on_floor(replace(wall, shapes=(*wall.shapes, rail)))))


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
    yield from _checked(run)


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


def gets_up_under_shelf(harness: Harness) -> Iterator[Metric]:
    """Goes limp, and a low shelf is put over the body. With strength back, the stick leads out."""
    size, player = harness.script().scale, harness.script()
    shelf = block("shelf", (-0.6 * size, 0.6 * size), (0.45 * size, 0.55 * size), 1.2 * size)

    def put_shelf_over_body(rig: Rig) -> None:
        x, y, _ = rig.world.rigs.states[PLAYER_RIG].centre_of_mass
        rig.world.move("shelf", (x, y, shelf.pose.position[2]))

    events: dict[int, Callable[[Rig], None]] = {
        tick_at(0.1): partial(Rig.retune, strength=0.0),
        tick_at(1.6): put_shelf_over_body,
        tick_at(1.7): partial(Rig.retune, strength=1.0),
    }
    player.wait(3.0).sticks(5.0, left=FORWARD).wait(3.0)
    scene = on_floor(replace(shelf, pose=shelf.pose.moved((0.0, 5.0, 0.0))))
    run = harness.play(player, scene, events=events)
    eyes = run.head[:, 2] / harness.person.eye_height_m
    yield at_most("under the shelf, the eyes rise to", eyes[tick_at(3.0)], 60, "%")
    yield at_least("eye height at the end", eyes[-1], 99, "%")
