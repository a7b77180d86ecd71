"""Trials of things in the way."""

import math
from collections.abc import Iterator

import numpy as np

from rig_nodes.anatomy.segments import ANKLE_TO_TOE
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import ORIGIN
from rig_nodes.spatial.shapes import capsule_between
from rig_nodes.tools.trials.equipment import rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import BACK, FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import during, length, speed, spread, tick_at
from rig_nodes.tracking.sources.script import Script


def _arms_down(harness: Harness) -> Script:
    player = harness.script()
    return player.move(0.0, hands=player.hands((0.02, 0.25, 0.83), 25))


def wall_stops_walking(harness: Harness) -> Iterator[Metric]:
    """By stick and by really walking a metre too far, with the arms down and held out."""
    wall_x = 1.0
    scene = on_floor(block("wall", (wall_x, wall_x + 0.5), (0.0, 3.0), 8.0))
    for arms, start in (("arms down", _arms_down), ("hands first", Harness.script)):
        by_stick = start(harness).sticks(3.0, left=FORWARD).sticks(0.5, left=BACK)
        on_foot = start(harness).walk(2.0, (wall_x + 1.0, 0.0, 0.0)).wait(1.0)
        for how, player in (("stick", by_stick), ("on foot", on_foot.walk(0.8, (-0.3, 0.0, 0.0)))):
            run, name = harness.play(player, scene), f"{how}, {arms}"
            pressed = during(2.5, 3.0)
            back_m = run.head[tick_at(3.0), 0] - run.head[tick_at(3.4), 0]
            yield between(f"{name}: eyes from the wall", wall_x - run.head[:, 0].max(), 0, 40, "cm")
            yield at_most(f"{name}: the view enters", run.view[:, 0].max() - wall_x, 5, "cm")
            yield at_most(f"{name}: the view shakes", spread(run.view[pressed]), 2, "mm")
            yield at_most(f"{name}: the head shakes", spread(run.head[pressed]), 2, "mm")
            yield at_least(f"{name}: 0.4 s of going back", back_m, 10, "cm")
            yield from run.invariants()


def lean_over_table(harness: Harness) -> Iterator[Metric]:
    """The head goes 42 cm past the edge of a 75 cm table: bowed low, and as high as it can be.

    Under 1.50 m the hips are below such a table, so it and the lean shrink with the player.
    """
    size = min(harness.person.height_m / 1.5, 1.0)
    edge_x, eyes_x, lean_m = 0.3 * size, 0.72 * size, 0.54 * size
    scene = on_floor(block("table", (edge_x, edge_x + 1.0), (0.0, 0.75 * size)))
    hips_z, back_m = 0.53 * harness.person.height_m, 0.406 * harness.person.height_m
    highest_z = hips_z + math.sqrt(back_m**2 - lean_m**2)
    for how, eyes_z, pitch_deg in (
        ("bowed", highest_z - 0.1 * size, 50),
        ("head up", highest_z, 20),
    ):
        player = harness.script()
        head = player.head(vec.ZERO, pitch_deg).moved((eyes_x, 0.0, eyes_z))
        over = (eyes_x, 0.0, 0.95 * size)
        left, right = (hand.moved(over) for hand in player.hands((0, 0.25, 0), -40))
        run = harness.play(player.wait(0.3).move(1.5, head, (left, right)).wait(0.7), scene)
        past_m = run.head[-1, 0] - edge_x
        yield at_least(f"{how}: the head is past the edge by", past_m, 40 * size, "cm")
        yield at_most(f"{how}: the room moves", spread(run.room), 3, "cm")
        yield at_most(f"{how}: final hand error", run.hand_error_m[-1].max(), 5, "mm")


def box_and_low_wall(harness: Harness) -> Iterator[Metric]:
    """A brush against a 45 cm box, pressing on it, and pressing on a table and a 1.2 m wall."""

    def facing(z: tuple[float, float]) -> Scene:
        return on_floor(block("obstacle", (0.8, 5.0), z))

    brush = harness.play(
        _arms_down(harness).sticks(0.65, left=FORWARD).wait(1.0), facing((0.0, 0.45))
    )
    yield at_least("brush: reaches the box, at", brush.pelvis[:, 0].max(), 0.6, "m")
    yield at_most("brush: lifts the body", brush.room[:, 2].max(), 1, "cm")
    pressing = _arms_down(harness).sticks(2.2, left=FORWARD).wait(0.8)
    run = harness.play(pressing, facing((0.0, 0.45)))
    yield between("pressing: ends at a height of", run.room[-1, 2], 44, 46, "cm")
    yield at_most("pressing: jolt", np.abs(np.diff(run.view[:, 2])).max(), 2, "cm")
    yield from run.invariants()
    for name, z in (("table top", (0.71, 0.75)), ("1.2 m wall", (0.0, 1.2))):
        run = harness.play(pressing, facing(z))
        yield at_most(f"{name}: lifts the body", run.room[-1, 2], 1, "cm")
        yield at_most(f"{name}: the hips pass its face by", run.pelvis[:, 0].max() - 0.8, 0, "cm")


def thin_post(harness: Harness) -> Iterator[Metric]:
    """Full stick at poles 2 cm thick and lower than the hips: upright ones, and a rail."""
    height_m = harness.person.height_m
    player = _arms_down(harness).sticks(1.6, left=FORWARD)
    for how, start, end in (
        ("knee high", (1.2, 0.0, 0.0), (1.2, 0.0, 0.27 * height_m)),
        ("thigh high", (1.2, 0.0, 0.0), (1.2, 0.0, 0.42 * height_m)),
        ("off centre", (1.2, 0.04, 0.0), (1.2, 0.04, 0.35 * height_m)),
        ("rail", (1.2, -2.0, 0.3 * height_m), (1.2, 2.0, 0.3 * height_m)),
    ):
        pole = SceneBody("pole", "static", ORIGIN, (capsule_between(start, end, 0.01),))
        run = harness.play(player, on_floor(pole))
        nearest = np.clip(run.pelvis[:, :2], start[:2], end[:2])
        gap_m = length(run.pelvis[:, :2] - nearest).min()
        yield at_least(f"{how}: the hips stay clear by", gap_m, 8, "cm")
        if how != "off centre":
            yield at_most(f"{how}: the hips pass it by", run.pelvis[:, 0].max() - 1.2, 0, "cm")


def low_ceiling(harness: Harness) -> Iterator[Metric]:
    """Crouch, walk in under a roof at three quarters of the player's height, stand up, walk out."""
    roof_z, player = 0.75 * harness.person.height_m, harness.script()
    player.move(0.0, player.head((0.25, 0.0, 1.05)), player.hands((0.45, 0.22, 0.7)))
    player.walk(1.5, (1.3, 0.0, 0.0)).move(1.0, player.upright, player.ready).wait(2.0)
    player.sticks(1.5, left=FORWARD).wait(1.0)
    run = harness.play(player, on_floor(block("roof", (0.7, 2.5), (roof_z, roof_z + 0.2))))
    held = during(3.5, 4.5)
    yield between("eyes under the roof by", roof_z - run.head[held, 2].max(), 0, 20, "cm")
    yield at_most("the head sinks in", run.overlap_m(FIRST_PROP), 1, "cm")
    yield at_most("the view shakes", spread(run.view[held]), 2, "mm")
    yield at_most("fastest joint", speed(run.segments[held]).max(), 0.05, "m/s")
    yield at_most("out again: the room is off the floor by", abs(run.room[-1, 2]), 1, "cm")
    yield from run.invariants()


def lying_down(harness: Harness) -> Iterator[Metric]:
    """Lie down, try the stick, and get up. Then start prone in a 40 cm gap."""
    player = harness.script()
    kneeling = player.head((0.45, 0.0, 0.65), 30), player.hands((0.55, 0.25, 0.1), -20)
    eyes = player.head((0.75, 0.0, 0.0), 35).moved((0.0, 0.0, 0.18))
    prone = eyes, player.hands((0.95, 0.28, 0.08), -65)
    player.move(1.5, *kneeling).move(1.5, *prone).wait(1.0).sticks(1.0, left=FORWARD)
    run = harness.play(
        player.move(1.5, *kneeling).move(1.5, player.upright, player.ready).wait(0.5)
    )
    yield never("grounded while lying", run.grounded[during(3.5, 5.0)].sum())
    yield at_most("the stick moves the body", spread(run.pelvis[during(4.0, 5.0)]), 5, "mm")
    yield between(
        "up again: eye height", run.head[-1, 2] / harness.person.eye_height_m, 99, 101, "%"
    )
    yield from run.invariants()
    gap = on_floor(block("roof", (-2.0, 2.0), (0.4, 0.5)))
    run = harness.play(harness.script().move(0.0, *prone).wait(1.5), gap)
    touching = run.each(lambda t: any(c.body == FIRST_PROP and c.force_n for c in t.state.contacts))
    yield never("in the gap: touches the roof", touching.sum())
    yield at_most("in the gap: highest joint", run.segments[:, :, 2].max(), 40, "cm")


def stops_at_wall(harness: Harness) -> Iterator[Metric]:
    """Walks up to a waist-high wall, and leans over it."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.3, 0.2, 1.4))).sticks(1.0, left=FORWARD).wait(0.3)
    player.move(0.6, player.head((0.35, 0.0, 1.5), 30), player.hands((0.5, 0.2, 1.3))).wait(1.5)
    run = harness.play(player, on_floor(block("wall", (1.0, 2.0), (0.0, 0.8 * player.scale))))
    toes_m = run.ankles[-1, :, 0].max() + ANKLE_TO_TOE * harness.person.height_m
    yield at_most("the toes end in it by", toes_m - 1.0, 3, "cm")


def stops_at_railing(harness: Harness) -> Iterator[Metric]:
    """Full stick at a thin rail, with the hands over it: at the thighs, and just under the hips."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.25, 0.15, 1.35))).sticks(1.6, left=FORWARD)
    for how, height_m in (("thighs", 0.75), ("hips", 0.9)):
        z_m = height_m * player.scale
        run = harness.play(player, on_floor(rod("rail", (1.5, -3.0, z_m), (1.5, 3.0, z_m))))
        yield at_most(f"{how}: the hips pass it by", run.pelvis[:, 0].max() - 1.5, 0, "cm")
        yield at_most(f"{how}: the room rises by", run.room[:, 2].max(), 5, "cm")
