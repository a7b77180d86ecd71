"""Trials of a player who falls far, is knocked down, or is held back."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial.pose import Pose
from rig_nodes.tools.trials.equipment import BOTH, RIGHT, holding, on_bar, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, never
from rig_nodes.tools.trials.scene_parts import BACK, FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import TrialRun, during, length, speed, spread, tick_at


def _standing_after_s(run: TrialRun, since_s: float) -> float:
    """The time until the body stands for good."""
    is_down = ~run.grounded | (np.abs(run.head[:, 2] - run.skeleton.eye_height_m) > 0.02)
    return float(np.flatnonzero(is_down)[-1] + 1) * TICK_S - since_s


def falls_far(harness: Harness) -> Iterator[Metric]:
    """From 30 m and from 100 m onto a floor 20 cm thick."""
    floor = block("floor", (-20.0, 20.0), (-0.2, 0.0), 40.0)
    for height_m, fall_s in ((30, 2.5), (100, 4.6)):
        scene = replace(on_floor(), bodies=(floor,), spawn=Pose((0.0, 0.0, height_m)))
        run, how = harness.play(harness.script().wait(fall_s + 1.5), scene), f"{height_m} m"
        yield at_most(f"{how}: moves sideways by", spread(run.pelvis[:, :2]), 10, "cm")
        yield at_least(f"{how}: the lowest that the hips go", run.pelvis[:, 2].min(), 10, "cm")
        yield at_most(f"{how}: stands after", _standing_after_s(run, fall_s), 1.2, "s")
        yield at_most(f"{how}: the view leaves the head by", run.view_error_m.max(), 25, "cm")
        yield from run.invariants()


def gets_up(harness: Harness) -> Iterator[Metric]:
    """Knocked flat by a 150 kg box that is then taken away, and by a spell at strength 0."""
    top_z, free_s = harness.person.height_m + 0.6, 2.0
    box = block("box", (-0.5, 0.7), (top_z, top_z + 0.4), 1.2, "dynamic", 150.0)
    removed = {tick_at(free_s): partial(Rig.remove_body, body_id="box")}
    limp = {
        tick_at(time_s): partial(Rig.retune, strength=strength)
        for time_s, strength in ((0.1, 0.0), (free_s, 1.0))
    }
    player = harness.script().wait(free_s + 3.0).sticks(0.6, left=FORWARD)
    for how, scene, events in (("box", on_floor(box), removed), ("limp", on_floor(), limp)):
        run = harness.play(player, scene, events=events)
        lowest = run.head[:, 2].min() / harness.person.eye_height_m
        rising = during(free_s)
        yield at_most(f"{how}: the eyes come down to", lowest, 50, "%")
        yield at_most(f"{how}: stands after", _standing_after_s(run, free_s), 3, "s")
        yield at_most(
            f"{how}: the hips' speed on the way", speed(run.pelvis[rising]).max(), 3, "m/s"
        )
        yield at_most(f"{how}: the view leaves the head by", run.view_error_m.max(), 25, "cm")
        yield at_least(f"{how}: then walks", spread(run.pelvis[during(free_s + 3.0)]), 0.5, "m")
        yield from run.invariants()


def pole_in_doorway(harness: Harness) -> Iterator[Metric]:
    """At full stick, a pole held across the chest meets a doorway that is too narrow for it."""
    player = holding(harness, *BOTH)
    hands = player.hands((0.38, 0.2, 1.33), -80)
    x, _, z = hands[RIGHT].position
    pole = rod("pole", (x, -0.8, z), (x, 0.8, z), "dynamic", 2.0)
    jambs = (
        replace(block(f"jamb {y}", (0.0, 0.1), (0.0, 2.4), 2.0), pose=Pose((2.0, y, 1.2)))
        for y in (-1.45, 1.45)
    )
    player.move(0.0, hands=hands).wait(0.2).sticks(4.0, left=FORWARD).sticks(0.6, left=BACK)
    run = harness.play(player, on_floor(pole, *jambs))
    along = run.view[during(0.0, 4.2), 0]
    yield at_most(
        "the view is thrown back by", (np.maximum.accumulate(along) - along).max(), 25, "cm"
    )
    yield at_most("the view shakes", spread(run.view[during(3.2, 4.2)]), 2, "mm")
    yield at_most("the view leaves the head by", run.view_error_m.max(), 10, "cm")
    yield at_least("0.6 s of going back", along[-1] - run.view[-1, 0], 50, "cm")
    yield never("dropped", (run.holding(RIGHT) != FIRST_PROP).sum())
    yield from run.invariants()


def walks_holding_ledge(harness: Harness) -> Iterator[Metric]:
    """One hand holds a 90 cm ledge with a step beside it, and the stick is at half, each way."""
    size = harness.script().scale
    edge_x, top_z = 0.35 * size, 0.9 * size
    ledge = block("ledge", (edge_x, 3.0), (0.0, top_z))
    for step_x in (0.07, 0.2):
        scene = on_floor(ledge, block("step", (step_x * size, edge_x), (0.0, 0.28 * size)))
        for way, stick in (("toward", (0.0, 0.5)), ("away", (0.0, -0.5)), ("along", (0.5, 0.0))):
            player = holding(harness, RIGHT)
            hand = on_bar(edge_x + 0.02, top_z + 0.03, -50)[RIGHT]
            run = harness.play(player.move(0.0, hands=(None, hand)).sticks(2.0, left=stick), scene)
            how, steps_m = f"step at {step_x} m, {way}", length(np.diff(run.view, axis=0))
            yield at_most(f"{how}: the view's step in a tick", steps_m.max(), 1, "cm")
            yield at_most(f"{how}: the view shakes", spread(run.view[during(1.3)]), 2, "mm")
            yield never(f"{how}: let go", (run.holding(RIGHT) != FIRST_PROP).sum())


def runs_into_wall(harness: Harness) -> Iterator[Metric]:
    """Hands first, at the default speed and at 4 m/s, with bent and with straight arms."""
    scene = on_floor(block("wall", (2.5, 3.0), (0.0, 3.0), 8.0))
    for arms, place, pitch_deg in (
        ("low", (0.33, 0.21, 1.12), -55),
        ("bent", (0.42, 0.22, 1.35), -110),
        ("straight", (0.64, 0.2, 1.4), -70),
    ):
        player = harness.script()
        player.move(0.0, hands=player.hands(place, pitch_deg)).sticks(2.6, left=FORWARD)
        for speed_m_s in (2.5, 4.0):
            run, how = harness.play(player, scene, walk_speed_m_s=speed_m_s), f"{arms}, {speed_m_s}"
            yield at_most(
                f"{how} m/s: the head leaves the view by", run.view_error_m.max(), 10, "cm"
            )
            yield at_most(f"{how} m/s: the view enters", run.view[:, 0].max() - 2.5, 0, "cm")
            yield from run.invariants()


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
