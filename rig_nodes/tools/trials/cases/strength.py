"""Trials of strength: what can be held comes from torque caps and leverage alone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rig_nodes.anatomy.joints import TORSO
from rig_nodes.anatomy.segments import ARM_SEGMENTS
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.equipment import BOTH, RIGHT, hammer, holding, scaled_kg, weight
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.random_play.checks import every_tick_metrics
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, speed, spread, tick_at

_AT_ARMS_LENGTH = ((0.66, 0.2, 1.43), -65.0)


def _hold(
    harness: Harness, mass_kg: float, place: tuple[Vec3, float], seconds: float, **how: object
) -> TrialRun:
    player = holding(harness, RIGHT)
    hand = player.hands(*place)[RIGHT]
    scene = on_floor(weight(scaled_kg(harness, mass_kg), hand.position))
    return harness.play(player.move(0.0, hands=(None, hand)).wait(seconds), scene, **how)  # type: ignore[arg-type]


def arms_length(harness: Harness) -> Iterator[Metric]:
    """2 kg and 12 kg in one hand, held straight out; then 12 kg with more strength."""
    light = _hold(harness, 2.0, _AT_ARMS_LENGTH, 1.0)
    yield at_most("2 kg: sag", light.hand_error_m[:, RIGHT].max(), 2, "cm")
    heavy = _hold(harness, 12.0, _AT_ARMS_LENGTH, 2.0)
    hand, shoulder = heavy.hands[:, RIGHT], heavy.segments[:, ARM_SEGMENTS[RIGHT][1]]
    yield at_least("12 kg: sinks", hand[0, 2] - hand[during(1.2), 2].max(), 15, "cm")
    yield at_most(
        "12 kg: its distance from the shoulder varies", np.ptp(length(hand - shoulder)), 3, "cm"
    )
    yield from heavy.invariants()
    strong = _hold(harness, 12.0, _AT_ARMS_LENGTH, 1.0, strength=3)
    yield at_most("12 kg, strength 3: sag", strong.hand_error_m[:, RIGHT].max(), 5, "cm")
    raised = {tick_at(1.0): lambda rig: rig.retune(strength_preset="high")}
    run = _hold(harness, 12.0, _AT_ARMS_LENGTH, 2.0, events=raised)
    yield at_least("before the high preset: sag", run.hand_error_m[tick_at(1.0), RIGHT], 15, "cm")
    yield at_most("1 s after it: sag", run.hand_error_m[-1, RIGHT], 5, "cm")


def leverage(harness: Harness) -> Iterator[Metric]:
    """The same 12 kg close to the chest, overhead, and in two hands at half reach."""
    for how, place in (
        ("chest", ((0.24, 0.14, 1.3), -110.0)),
        ("overhead", ((0.1, 0.25, 1.95), -150.0)),
    ):
        run = _hold(harness, 12.0, place, 1.2)
        yield at_most(f"{how}: off by", run.hand_error_m[:, RIGHT].max(), 5, "cm")
        yield at_most(f"{how}: shakes", spread(run.hands[during(0.8)]), 2, "mm")
    player = holding(harness, RIGHT)
    hand = player.hands((0.3, 0.14, 1.25), -90)[RIGHT]
    at = hand.moved((0.125, 0.0, 0.0))
    crate = SceneBody(
        "crate", "dynamic", Pose(at.position), (Box((0.1, 0.1, 0.1)),), scaled_kg(harness, 12.0)
    )
    run = harness.play(player.move(0.0, hands=(None, hand)).wait(1.5), on_floor(crate))
    yield at_least("by its side: the wrist gives by", run.hand_error_rad[-1, RIGHT], 20, "deg")
    yield at_most("by its side: off by", run.hand_error_m[during(1.0), RIGHT].max(), 5, "cm")
    player = holding(harness, *BOTH)
    left, right = player.hands((0.36, 0.2, 1.25), -75)
    half = Box((0.1, left.position[1] - 0.04, 0.1))
    middle = Pose(vec.lerp(left.position, right.position, 0.5))
    box = SceneBody("box", "dynamic", middle, (half,), scaled_kg(harness, 12.0))
    run = harness.play(player.move(0.0, hands=(left, right)).wait(1.2), on_floor(box))
    yield at_most("two hands: off by", run.hand_error_m.max(), 5, "cm")
    yield at_most(
        "two hands: the box sinks", box.pose.position[2] - run.path(FIRST_PROP)[-1, 2], 5, "cm"
    )


def picks_up(harness: Harness) -> Iterator[Metric]:
    """The hand presses on a 12 kg ball on a table before it grips it, and lifts it to the chest."""
    player = harness.script()
    above, chest = player.head((0.35, -0.2, 1.05), -20), player.head((0.26, -0.14, 1.3), -100)
    x, y, z = above.position
    ball = weight(scaled_kg(harness, 12.0), (x, y, z - 0.17), radius_m=0.05)
    table = block("table", (x - 0.08, x + 0.5), (0.0, z - 0.22))
    player.press(RIGHT, grip=0.45).move(0.0, hands=(None, above))
    player.move(0.4, hands=(None, above.moved((0.0, 0.0, -0.1)))).press(RIGHT, grip=1.0).wait(0.3)
    run = harness.play(player.move(0.8, hands=(None, chest)).wait(0.4), on_floor(ball, table))
    touching = run.each(lambda tick: any(c.body == FIRST_PROP for c in tick.state.contacts))
    yield at_least("touched before the grip, for", touching[during(0.0, 0.4)].sum(), 1, "ticks")
    yield never("still counted as in the hand's way", touching[during(0.5)].sum())
    yield at_most("ends off by", run.hand_error_m[-1, RIGHT], 1, "cm")


def _overshoots(error_m: Array) -> int:
    """Crossings of the resting place, each by more than 2 mm."""
    sides = np.sign(error_m[np.abs(error_m) > 0.002])
    return int(np.count_nonzero(np.diff(sides)))


def swings_hammer(harness: Harness) -> Iterator[Metric]:
    """A 12 kg hammer, hands 40 cm apart with one near its head, is swung down and sideways."""

    size = harness.script().scale

    def held(middle: Vec3, pitch_rad: float, yaw_rad: float) -> Pose:
        return Pose(vec.scale(middle, size), quat.from_euler(0.0, pitch_rad, yaw_rad))

    def hands(shaft: Pose) -> tuple[Pose, Pose]:
        rear, front = (shaft.compose(Pose((x_m * size, 0.0, 0.0))) for x_m in (-0.2, 0.2))
        return rear, front

    for how, start, end in (
        ("down", ((0.3, -0.03, 1.35), -1.3, -0.6), ((0.36, 0.0, 1.08), -0.5, -0.6)),
        ("across", ((0.3, -0.1, 1.2), -0.9, -1.2), ((0.36, 0.06, 1.2), -0.9, -0.1)),
    ):
        player = holding(harness, *BOTH)
        first, last = held(*start), held(*end)
        butt, head = (first.apply((x_m * size, 0.0, 0.0)) for x_m in (-0.26, 0.31))
        scene = on_floor(hammer(scaled_kg(harness, 12.0), butt, head))
        player.move(0.0, hands=hands(first)).wait(0.6).move(0.45, hands=hands(last))
        stop_s = player.time_s
        run = harness.play(player.wait(1.2), scene)
        heads = np.array([pose.apply(head) for pose in run.body(FIRST_PROP)])
        along = (heads[-1] - heads[0]) / length(heads[-1] - heads[0])
        yield at_least(f"{how}: its head's speed", speed(heads).max(), 1.0, "m/s")
        yield at_most(f"{how}: ends off by", run.hand_error_m[-1].max(), 5, "cm")
        crossings = _overshoots((heads[during(0.6)] - heads[-1]) @ along)
        yield at_most(f"{how}: overshoots", crossings, 1, "times")
        yield at_most(f"{how}: wobble after 0.5 s", spread(heads[during(stop_s + 0.5)]), 2, "mm")
        yield from run.invariants()


def pushes_wall(harness: Harness) -> Iterator[Metric]:
    """A touch moves nothing and a shove moves the body. A wall at the elbow spares the hand."""
    for how, depth_m in (("touch", 0.04), ("shove", 0.4)):
        player = holding(harness, *BOTH)
        near = player.hands((0.22, 0.22, 1.3), -90)
        wall_x = near[0].position[0] + 0.09
        left, right = (hand.moved((0.05 + depth_m, 0.0, 0.0)) for hand in near)
        player.move(0.0, hands=near).wait(0.4).move(0.6, hands=(left, right)).wait(0.7)
        run = harness.play(player, on_floor(block("wall", (wall_x, wall_x + 1.0), (0.0, 3.0))))
        back_m = run.head[0, 0] - run.head[-1, 0]
        bounds = (-1, 1) if how == "touch" else (10, 100)
        yield between(f"{how}: the body moves back", back_m, *bounds, "cm")
    player = harness.script()
    raised = player.head((0.35, -0.12, 1.35), -80)
    raised = Pose(raised.position, quat.multiply(quat.about(vec.X, -1.3), raised.rotation))
    player.wait(0.1).move(0.8, hands=(None, raised)).wait(0.6)
    free = harness.play(player).segments[:, ARM_SEGMENTS[RIGHT][2], 1]
    side_y = min(free[-1] + 0.02, free[0] - 0.05 * player.scale)
    wall = replace(block("wall", (-1.0, 1.0), (0.0, 3.0), 1.0), pose=Pose((0.0, side_y - 0.5, 1.5)))
    run = harness.play(player, on_floor(wall))
    yield at_least(
        "the elbow is held in by", run.segments[-1, ARM_SEGMENTS[RIGHT][2], 1] - free[-1], 3, "cm"
    )
    yield at_most("its hand is off by", run.hand_error_m[-1, RIGHT], 1, "cm")


def fatigue(harness: Harness) -> Iterator[Metric]:
    """A 10 kg ball hits the chest, gently and then hard."""
    for how, speed_m_s in (("gentle", 1.0), ("hard", 9.0)):
        player = harness.script()
        at = player.head((0.2, 0.0, 1.33)).moved((0.1 + 0.02 * speed_m_s, 0.0, 0.0)).position
        ball = weight(10.0 * harness.person.mass_kg / 65, at, radius_m=0.1)
        scene = on_floor(replace(ball, velocity_m_s=(-speed_m_s, 0.0, 0.5)))
        run = harness.play(player.wait(0.5 if how == "gentle" else 4.5), scene)
        caps = run.each(lambda tick: tick.state.caps_nm[TORSO][0])
        bounds = (100, 100) if how == "gentle" else (30, 80)
        yield between(f"{how}: the spine's least strength", caps.min() / caps[0], *bounds, "%")
        yield between(f"{how}: in the end", caps[-1] / caps[0], 100, 100, "%")
        yield never(f"{how}: off the feet", (~run.grounded).sum())


def speed_modifier(harness: Harness) -> Iterator[Metric]:
    """`speed` is halved during a walk."""
    halved = {tick_at(1.0): lambda rig: rig.retune(speed=0.5)}
    run = harness.play(harness.script().sticks(1.6, left=FORWARD), events=halved)
    walked = speed(run.room)
    yield between("afterwards", walked[-1] / walked[tick_at(0.9)], 49, 51, "%")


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
        yield never(f"{kg} kg: stowed", sum(bool(tick.state.holstered) for tick in run.ticks))
        yield from every_tick_metrics(run)
