"""The body is solid to itself, and never traps a hand by it."""

from collections.abc import Container, Iterator

import numpy as np

from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST, HEAD, LEG_SEGMENTS
from rig_nodes.anatomy.self_pairs import SELF_PAIRS, TRUNK
from rig_nodes.anatomy.self_proximity import SelfProximity
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.equipment import BOTH, LEFT, RIGHT, holding, overhand, rod
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, block, on_floor
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, spread, tick_at
from rig_nodes.tracking.sources.script import Script

_LEFT_FOREARM, _RIGHT_THIGH = ARM_SEGMENTS[LEFT][2], LEG_SEGMENTS[RIGHT][0]
_FAR_M = 1.0


def _gaps_m(run: TrialRun, others: Container[int]) -> Array:
    """On each tick, from the nearest forearm or fist to the nearest of some segments."""
    proximity = SelfProximity(run.skeleton.segments)
    return run.each(
        lambda tick: min(
            approach.gap_m
            for index, approach in proximity.near_pairs(tick.state.segments, _FAR_M).items()
            if SELF_PAIRS[index].other in others
        )
    )


def _last(seconds: float) -> slice:
    return slice(-tick_at(seconds), None)


def _right(
    player: Script, position: Vec3, pitch_deg: float, yaw_deg: float = 0.0
) -> tuple[None, Pose]:
    return None, player.head(position, pitch_deg, yaw_deg)


def _settled(harness: Harness, player: Script, segment: int) -> Pose:
    """Where a segment ends up, so that a script can aim at it."""
    return harness.play(player).ticks[-1].state.segments[segment]


def claps(harness: Harness) -> Iterator[Metric]:
    """Three claps that end with the tracked hands 3 cm nearer than two fists can be."""
    player = harness.script()
    apart, together = player.hands((0.42, 0.2, 1.3), -80), player.hands((0.42, 0.02, 1.3), -80)
    player.move(0.0, hands=apart).wait(0.2)
    for _ in range(3):
        player.move(0.2, hands=apart).move(0.2, hands=together).wait(0.1)
    run = harness.play(player.wait(0.6))
    gaps = _gaps_m(run, ARM_SEGMENTS[RIGHT])
    yield at_most("the hands overlap by", -gaps.min(), 8, "mm")
    yield between("and end apart by", gaps[-1], -2, 5, "mm")
    yield at_most("at rest they shake by", spread(run.hands[_last(0.2)]), 1, "mm")
    yield from run.invariants()


def touches_itself(harness: Harness) -> Iterator[Metric]:
    """A hand is aimed into a hip, the belly, the chest and the face, and rests on each."""
    for name, place, others, most_cm in (
        ("hip", ((0.0, -0.16, 1.0), 0.0, 0.0), TRUNK, 1.0),
        ("belly", ((0.07, 0.0, 1.12), -60.0, 110.0), TRUNK, 1.0),
        ("chest", ((0.09, 0.0, 1.3), -90.0, 110.0), TRUNK, 1.0),
        ("face", ((0.1, -0.01, 1.62), -160.0, 0.0), (HEAD,), 6.0),
    ):
        player = harness.script()
        (_, y_m, z_m), pitch_deg, yaw_deg = place
        near = (0.0, -0.32, z_m) if name == "hip" else (0.3, y_m, z_m)
        player.move(0.0, hands=_right(player, near, pitch_deg, yaw_deg))
        run = harness.play(player.move(0.7, hands=_right(player, *place)).wait(1.0))
        gaps = _gaps_m(run, others)
        yield at_most(f"{name}: an arm enters it by", -gaps.min(), 10, "mm")
        yield between(f"{name}: and ends off it by", gaps[-1], -2, 12, "mm")
        yield at_most(f"{name}: hand error", run.hand_error_m[-1, RIGHT], most_cm, "cm")
        yield at_most(f"{name}: head error", run.view_error_m[-1], 5, "mm")
        yield at_most(f"{name}: the hand shakes by", spread(run.hands[_last(0.2)]), 1, "mm")


def never_traps_itself(harness: Harness) -> Iterator[Metric]:
    """A hand goes through the trunk, the head and the other arm, slowly and by a jump."""
    for name, start, end in (
        ("trunk", (0.3, -0.05, 1.1), (-0.22, -0.05, 1.05)),
        ("head", (0.05, -0.25, 1.65), (0.05, 0.2, 1.65)),
        ("arm", (0.24, 0.2, 1.3), (0.24, 0.2, 0.98)),
    ):
        for how, seconds in (("slowly", 0.8), ("at once", 0.0)):
            player = harness.script()
            player.move(0.0, hands=_right(player, start, -60)).wait(0.1)
            run = harness.play(player.move(seconds, hands=_right(player, end, -60)).wait(0.9))
            yield at_most(f"{name}, {how}: final error", run.hand_error_m[-1].max(), 1, "cm")


def pins_box_to_chest(harness: Harness) -> Iterator[Metric]:
    """One open hand presses a 1 kg box to the chest. Then its stand is taken away."""
    player = harness.script()
    size = player.scale
    half = Box(vec.scale((0.05, 0.12, 0.1), size))
    box = SceneBody("box", "dynamic", player.head((0.18, 0.0, 1.27)), (half,), 1.0)
    stand = block("stand", (0.16 * size, 0.2 * size), (1.15 * size, 1.17 * size), 0.1)
    player.move(0.0, hands=_right(player, (0.34, 0.04, 1.28), -65, 80))
    player.move(0.6, hands=_right(player, (0.2, 0.04, 1.28), -65, 80)).wait(0.3)
    events = {tick_at(player.time_s): lambda rig: rig.remove_body("stand")}
    run = harness.play(
        player.wait(0.7).sticks(1.0, (0.0, 0.4)).wait(0.5), on_floor(box, stand), events=events
    )
    path = run.path(FIRST_PROP)
    touched = {each.segment for each in run.ticks[-1].state.contacts if each.force_n}
    yield at_least("carried for", path[-1, 0] - path[0, 0], 30, "cm")
    yield at_most("it slips down by", path[0, 2] - path[-1, 2], 5, "cm")
    yield never("at the end, off the chest", CHEST not in touched)
    yield never("gripped", (run.holding(RIGHT) != NO_BODY).sum())


def held_thing_meets_body(harness: Harness) -> Iterator[Metric]:
    """A stick is laid on the other forearm and on a thigh, and then taken through each."""
    for name, segment, start, step in (
        ("forearm", _LEFT_FOREARM, (0.22, -0.1, 1.25), (0.0, 0.0, -0.012)),
        ("thigh", _RIGHT_THIGH, (0.27, -0.35, 0.8), (-0.012, 0.0, 0.0)),
    ):
        player = holding(harness, RIGHT)
        hand = overhand(RIGHT, vec.scale(start, player.scale), 0.0 if step[2] else -60.0)
        tip = hand.position, hand.apply((0.5 * player.scale, 0.0, 0.0))
        player.move(0.0, hands=(None, hand)).wait(0.3)
        player.move(1.5, hands=(None, hand.moved(vec.scale(step, 28.0 * player.scale)))).wait(0.6)
        run = harness.play(player, on_floor(rod("stick", *tip, "dynamic", 0.4)))
        forces_n = [
            contact.force_n
            for tick in run.ticks
            for contact in tick.state.contacts
            if (contact.segment, contact.body) == (segment, FIRST_PROP)
        ]
        yield at_least(f"{name}: it is met with", max(forces_n, default=0.0), 10, "N")
        yield at_most(f"{name}: final hand error", run.hand_error_m[-1].max(), 1, "cm")


def grabs_itself(harness: Harness) -> Iterator[Metric]:
    """The right hand takes the left forearm, and then a thigh, and heaves."""
    for name, segment, in_segment, pitch_deg, yaw_deg in (
        ("forearm", _LEFT_FOREARM, (0.035, -0.06, -0.17), -65, 70),
        ("thigh", _RIGHT_THIGH, (0.03, -0.105, -0.08), 20, 0),
    ):
        player = harness.script()
        on_limb = _settled(harness, player.wait(0.3), segment).apply(
            vec.scale(in_segment, player.scale)
        )
        hand = Pose(on_limb, player.head(vec.ZERO, pitch_deg, yaw_deg).rotation)
        player.move(0.6, hands=(None, hand)).wait(0.2).press(RIGHT, grip=1.0).wait(0.1)
        held = during(player.time_s, player.time_s + 1.0)
        player.move(0.4, hands=(None, hand.moved((0.0, 0.0, 0.15 * player.scale)))).wait(0.6)
        run = harness.play(player.wait(0.1).press(*BOTH, grip=0.0).wait(0.5))
        own = run.each(lambda tick: tick.state.hands[RIGHT].own_segment)
        holds = run.each(lambda tick: tick.state.hands[RIGHT].hold.position)
        yield never(f"{name}: not held", (own[held] != segment).sum())
        yield at_most(
            f"{name}: the fist slips by", length(run.hands[:, RIGHT] - holds)[held].max(), 1, "cm"
        )
        yield at_most(f"{name}: the hips rise by", np.ptp(run.pelvis[held, 2]), 1, "cm")
        yield at_most(f"{name}: error after letting go", run.hand_error_m[-1].max(), 1, "cm")
        yield from run.invariants()


def stands_up_holding_shin(harness: Harness) -> Iterator[Metric]:
    """Squats, takes a shin, and stands up with that hand kept low. The hold cannot last."""
    player, shank = harness.script(), LEG_SEGMENTS[RIGHT][1]
    player.move(0.7, player.head((0.4, 0.0, 0.9), 50), player.hands((0.45, 0.3, 0.5))).wait(0.6)
    on_shin = _settled(harness, player, shank).apply(vec.scale((0.03, -0.08, -0.25), player.scale))
    hand = Pose(on_shin, player.head(vec.ZERO, 0).rotation)
    held_s = player.move(0.5, hands=(None, hand)).wait(0.2).press(RIGHT, grip=1.0).wait(0.1).time_s
    raised = hand.moved((0.0, 0.0, 0.2 * player.scale))
    run = harness.play(player.move(0.8, player.upright, (player.ready[0], raised)).wait(1.2))
    yield never("not held", run.ticks[tick_at(held_s)].state.hands[RIGHT].own_segment == NO_BODY)
    yield at_most("the room is carried", spread(run.room), 10, "cm")
    yield from run.invariants()
