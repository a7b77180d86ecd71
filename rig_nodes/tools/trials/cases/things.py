"""Everyday things: picking them off a table, carrying them on a tray, and standing on them."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rig_nodes.scene.joint_fitting import joint_at
from rig_nodes.scene.model import Handle, SceneBody
from rig_nodes.scene.shipped import shipped_scene
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box, Sphere
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.equipment import BOTH, RIGHT, holding, on_bar, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, never
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, block, on_floor
from rig_nodes.tools.trials.trial_run import during, length, spread, tick_at

_ABOVE_TABLE_M = 0.048
_CART_BAR_X, _CART_BAR_Z = 1.33, 1.06


def _box(name: str, centre: Vec3, half_m: Vec3, mass_kg: float | None = None) -> SceneBody:
    """Static if it has no mass."""
    body = SceneBody(name, "static", Pose(centre), (Box(half_m),))
    return body if mass_kg is None else replace(body, kind="dynamic", mass_kg=mass_kg)


def grabs_loose_first(harness: Harness) -> Iterator[Metric]:
    """A fist closes nearer to a surface than to a small thing that is also in reach."""
    player = holding(harness, RIGHT).move(0.0, hands=harness.script().hands((0.4, 0.2, 1.2), -65))
    x, y, z = harness.script().hands((0.4, 0.2, 1.2))[RIGHT].position
    top = z - _ABOVE_TABLE_M
    table = _box("table", (x + 0.2, y, top - 0.01), (0.25, 0.3, 0.01))
    shelf = _box("shelf", (x + 0.05, y, top - 0.01), (0.055, 0.3, 0.01))
    cup = _box("cup", (x + 0.08, y, top + 0.04), (0.025, 0.025, 0.04), 0.2)
    coin = _box("coin", (x + 0.04, y, top + 0.002), (0.012, 0.012, 0.002), 0.01)
    pen = _box("pen", (x + 0.04, y, top + 0.005), (0.005, 0.07, 0.005), 0.02)
    rail = rod("rail", (x + 0.072, y - 0.1, z), (x + 0.072, y + 0.1, z))
    rail = replace(rail, handles=(Handle((0.0, 0.0, -0.1), (0.0, 0.0, 0.1), (0.018,)),))
    hidden = _box("hidden", (x, y, top - 0.018), (0.01, 0.01, 0.01), 0.01)
    sheet = _box("sheet", (x + 0.2, y, top - 0.003), (0.25, 0.3, 0.003))
    player.wait(0.05)
    for what, wanted, other in (
        ("a cup on a table", cup, table),
        ("a coin on a table", coin, table),
        ("a pen on a table", pen, table),
        ("a cup on a narrow shelf", cup, shelf),
        ("a pen on a loose board", pen, replace(table, kind="dynamic", mass_kg=5.0)),
        ("a handle over a table", rail, table),
        ("a table, with a thing under it", sheet, hidden),
    ):
        run = harness.play(player, on_floor(wanted, other))
        yield never(f"{what} is not held", (run.holding(RIGHT) != FIRST_PROP).sum())


def carries_a_tray(harness: Harness) -> Iterator[Metric]:
    """What is on a held tray goes through a snap turn and a teleport. What it touches does not."""
    hands = harness.script().hands((0.38, 0.2, 1.15), -65)
    x, y, z = hands[0].position
    tray = _box("tray", (x + 0.1, 0.0, z), (0.13, y - 0.02, 0.01), 0.8)
    plate = _box("plate", (x + 0.13, 0.0, z + 0.02), (0.07, 0.07, 0.01), 0.3)
    cup = _box("cup", (x + 0.13, 0.0, z + 0.07), (0.035, 0.035, 0.04), 0.2)
    stand = _box("stand", (x + 0.33, 0.0, z - 0.06), (0.08, 0.08, 0.01))
    vase = _box("vase", (x + 0.3, 0.0, z), (0.07, 0.07, 0.05), 2.0)
    # It is in the air at the moment of the turn.
    pea = SceneBody("pea", "dynamic", Pose((x + 0.02, 0.0, z + 0.03)), (Sphere(0.015),), 0.01)
    player = holding(harness, *BOTH).move(0.0, hands=hands).wait(0.5)
    turn_s = player.time_s
    player.sticks(0.1, right=(1.0, 0.0)).wait(0.4)
    events = {
        tick_at(turn_s - 0.05): lambda rig: rig.world.push("pea", (0.0, 0.0, 0.008)),
        tick_at(turn_s + 0.3): lambda rig: rig.teleport((-3.0, 2.0, 0.0)),
    }
    run = harness.play(player, on_floor(tray, plate, cup, pea, vase, stand), events=events)
    yield never("the tray is dropped", (run.holding(RIGHT) == NO_BODY).sum())
    yield at_least("the tray is taken", spread(run.path(FIRST_PROP)), 2, "m")
    for index, name in enumerate(("plate", "cup", "pea"), FIRST_PROP + 1):
        first, last = (
            run.body(FIRST_PROP)[tick].unapply(run.body(index)[tick].position)
            for tick in (tick_at(turn_s - 0.1), -1)
        )
        yield at_most(f"the {name} moves on it", math.dist(first, last), 2, "cm")
    yield at_most("a vase beside it moves", spread(run.path(FIRST_PROP + 4)), 1, "cm")


def board_does_not_creep(harness: Harness) -> Iterator[Metric]:
    """A 15 kg board on the floor bears 215 kg, off its centre."""
    board = block("board", (-0.45, 0.55), (0.0, 0.05), 1.0, "dynamic", 15.0)
    heavy = replace(harness.person, mass_kg=215.0)
    crate = block("crate", (0.25, 0.55), (0.05, 0.35), 0.3, "dynamic", 215.0)
    for what, scene, person in (
        ("a player", replace(on_floor(board), spawn=Pose((0.0, 0.0, 0.05))), heavy),
        ("a crate", replace(on_floor(board, crate), spawn=Pose((-0.8, 0.0, 0.0))), None),
    ):
        run = harness.play(harness.script().wait(1.5), scene, person=person)
        yield at_most(f"under {what}, in 1 s", spread(run.path(FIRST_PROP)[during(0.5)]), 1, "mm")


def pushes_cart_askew(harness: Harness) -> Iterator[Metric]:
    """The player walks 1.4 degrees off the line that the cart's fixed wheels roll along."""
    reach_m = 0.42 * harness.script().scale
    yard = replace(shipped_scene("yard"), spawn=Pose((_CART_BAR_X - reach_m, 0.0, 0.0)))
    player = holding(harness, *BOTH).move(0.0, hands=on_bar(reach_m, _CART_BAR_Z, -30)).wait(0.2)
    run = harness.play(player.sticks(2.0, left=(0.015, 0.6)), yard)
    cart = [body.id for body in yard.bodies].index("cart")
    roll_rad = max(abs(quat.rotate(pose.rotation, vec.Y)[2]) for pose in run.body(cart))
    yield at_least("the cart rolls", length(run.path(cart)[-1] - run.path(cart)[0]), 2, "m")
    yield at_most("it leans by", roll_rad, 3, "deg")
    forces_n = length(run.each(lambda tick: [hand.grip_force_n for hand in tick.state.hands]))
    yield at_most("the mean force on a hand", forces_n[during(1.0)].mean(axis=0).max(), 200, "N")
    yield from run.invariants()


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
