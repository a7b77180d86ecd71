"""Trials of a rig that is not the player's: its balance, its commands, and being handled."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rig_nodes.anatomy.segments import ABDOMEN, ARM_SEGMENTS, HANDS, LEG_SEGMENTS, UPPER_SEGMENTS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2
from rig_nodes.scene.other_rigs import NpcRole
from rig_nodes.scene.rig_bodies import rig_bodies
from rig_nodes.signals.clock import TICK_RATE_HZ, TICK_S
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.tools.trials.equipment import RIGHT
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import BACK, FORWARD, block
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, speed, spread, tick_at
from rig_nodes.tools.trials.two_rigs import (
    OTHER,
    OTHER_SEGMENTS,
    Action,
    Pair,
    facing,
    lying_dead,
    play_with,
)
from rig_nodes.world.other_rig import OtherRig

_ASIDE = facing(0.3, 1.3, 0.0)
"""Clear of the player, and in the picture."""

_HARD_SHOVE_M_S, _LIGHT_SHOVE_M_S, _SHOVED_AT_S = 2.8, 1.2, 0.05
_STANDS_FOR_S = 0.3
_ROUNDING_N = 1e-3


def _shove(harness: Harness, speed_m_s: float, way_deg: float) -> Action:
    """At the chest, with the impulse that would give the whole body that speed."""
    way = quat.rotate(quat.about(vec.Z, math.radians(way_deg)), vec.X)
    impulse_n_s = vec.scale(
        way, speed_m_s * harness.person.mass_kg * math.sqrt(harness.script().scale)
    )
    return lambda rig, _: rig.world.push(f"{OTHER}/chest", impulse_n_s)


def _has_recovered() -> Callable[[OtherRig], bool]:
    """It has lost its balance, and has had it back for a moment."""
    steady_s = -math.inf

    def check(other: OtherRig) -> bool:
        nonlocal steady_s
        steady_s = steady_s + TICK_S if other.balance == "balanced" else 0.0
        return steady_s >= _STANDS_FOR_S

    return check


def _eyes(harness: Harness, run: TrialRun) -> Array:
    """Their height, as a fraction of the standing one."""
    return np.asarray(run.head[:, 2] / harness.person.eye_height_m)


def _push_n(pair: Pair) -> Array:
    """What the player's body presses on the other's with, along the level."""
    return pair.player.each(
        lambda tick: sum(
            contact.force_n * vec.norm(vec.level(contact.normal))
            for contact in tick.state.contacts
            if contact.body in OTHER_SEGMENTS
        )
    )


def _falls_and_rises(harness: Harness, how: str, pair: Pair, shoved_s: float) -> Iterator[Metric]:
    stumbled_s, fell_s = pair.first_s("stumbling"), pair.first_s("fallen")
    eyes = _eyes(harness, pair.other)
    yield between(f"{how}: stumbles for", fell_s - stumbled_s, 0.15, 2.0, "s")
    yield at_most(f"{how}: its eyes come down to", eyes.min(), 25, "%")
    yield at_most(f"{how}: is up after", pair.first_s("balanced", fell_s) - shoved_s, 5, "s")
    yield between(f"{how}: its eyes end at", eyes[-1], 98, 101, "%")
    yield from pair.other.invariants()


def npc_resists_push(harness: Harness) -> Iterator[Metric]:
    """The player slowly presses both hands into another rig's chest, and then leans in."""
    player, size = harness.script(), harness.script().scale
    player.move(0.0, hands=player.hands((0.46, 0.08, 1.32), -110))
    player.move(1.2, hands=player.hands((0.62, 0.08, 1.32), -110))
    player.move(0.6, player.upright.moved((0.03, 0.0, 0.0)), player.hands((0.65, 0.08, 1.32), -110))
    pair = play_with(harness, player, facing(0.68 * size, 0.0, 180))
    push_n = _push_n(pair)[during(1.3)].mean()
    yield at_least("pushed with, of its weight,", push_n / harness.weight_n, 20, "%")
    yield at_most("its hips give by", spread(pair.other.pelvis), 3, "cm")
    yield at_most("its feet move by", spread(pair.other.ankles), 1, "cm")
    yield never("off balance", (pair.balance != "balanced").sum())
    yield from pair.other.invariants()


def npc_catches_itself(harness: Harness) -> Iterator[Metric]:
    """A light shove makes a rig take a step or two backward, and no more."""
    actions = {_SHOVED_AT_S: _shove(harness, _LIGHT_SHOVE_M_S, 180)}
    pair = play_with(
        harness, harness.script().wait(3.0), _ASIDE, actions=actions, until=_has_recovered()
    )
    yield between("stumbles for", (pair.balance == "stumbling").sum() * TICK_S, 0.3, 2, "s")
    yield between(
        "steps back by", pair.other.pelvis[0, 0] - pair.other.pelvis[-1, 0], 15, 100, "cm"
    )
    yield never("fallen", (pair.balance == "fallen").sum())
    yield at_least("its eyes stay above", _eyes(harness, pair.other).min(), 85, "%")


def npc_falls_and_gets_up(
    harness: Harness, ways_deg: tuple[float, ...] = (0, 180, 90)
) -> Iterator[Metric]:
    """A hard shove at a rig's chest: from behind, from the front and from the side."""
    for way_deg in ways_deg:
        actions = {_SHOVED_AT_S: _shove(harness, _HARD_SHOVE_M_S, way_deg)}
        pair = play_with(
            harness, harness.script().wait(6.0), _ASIDE, actions=actions, until=_has_recovered()
        )
        yield from _falls_and_rises(harness, f"toward {way_deg:g} deg", pair, _SHOVED_AT_S)


def npc_shoved_by_player(harness: Harness) -> Iterator[Metric]:
    """The player runs at another rig, and thrusts both hands into its chest."""
    player, size = harness.script(), harness.script().scale
    player.move(0.0, hands=player.hands((0.3, 0.1, 1.32), -110)).press(0, stick_y=FORWARD[1])
    player.wait(0.5).move(0.25, hands=player.hands((0.66, 0.08, 1.35), -100)).press(0, stick_y=0.0)
    player.move(0.6, hands=player.ready).wait(5.0)
    pair = play_with(harness, player, facing(0.95 + 0.5 * size, 0.0, 180), until=_has_recovered())
    touched = np.flatnonzero(_push_n(pair) > 0.0)
    yield from _falls_and_rises(
        harness, "shoved", pair, touched[0] * TICK_S if len(touched) else 0.0
    )


def npc_held_down(harness: Harness) -> Iterator[Metric]:
    """A rig is shoved over. Once it lies, 200 kg is laid on its trunk for some 5 s."""
    size, lifted_s = harness.script().scale, 7.0
    laid_s: list[float] = []

    def lay(rig: Rig, other: OtherRig) -> None:
        assert other.state is not None
        segments = other.state.segments
        is_still = vec.norm(other.state.pelvis_velocity_m_s) < 0.5
        if laid_s or not is_still or segments[ABDOMEN].position[2] > 0.3 * size:
            return
        laid_s.append(other.state.tick * TICK_S)
        x, y, _ = segments[ABDOMEN].apply((0.0, 0.0, 0.1 * size))
        clear_m = max(segments[each].position[2] for each in UPPER_SEGMENTS) + 0.13 * size
        rig.world.move("load", (x, y, clear_m + load.pose.position[2]))

    load = block("load", (-3.3, -2.7), (0.0, 0.2), 0.9, "dynamic", 200.0)
    for how, way_deg in (("on its front", 0), ("on its back", 180)):
        actions: dict[float, Action] = {
            _SHOVED_AT_S: _shove(harness, _HARD_SHOVE_M_S, way_deg),
            **{0.1 * tenth: lay for tenth in range(5, 30)},
            lifted_s: lambda rig, _: rig.world.remove("load"),
        }
        player = harness.script().wait(lifted_s + 6.0)
        laid_s.clear()
        pair = play_with(
            harness, player, _ASIDE, actions=actions, props=[load], until=_has_recovered()
        )
        under = during(laid_s[0], lifted_s)
        tries = np.diff(pair.other.grounded[under].astype(int)) > 0
        freed_s = pair.first_s("balanced", lifted_s) - lifted_s
        yield never(f"{how}: up while under it", (pair.balance[under] != "fallen").sum())
        yield at_most(f"{how}: its eyes rise to", _eyes(harness, pair.other)[under].max(), 40, "%")
        yield at_least(f"{how}: it tries to get up", tries.sum(), 2, "times")
        yield at_most(f"{how}: once freed it is up after", freed_s, 5, "s")
        yield from pair.other.invariants()


def _by_forces_alone(harness: Harness, run: TrialRun) -> Iterator[Metric]:
    """A pose that was set would show as a jump, or as a rise that no force accounts for."""
    lift_n = run.each(lambda tick: tick.state.support_force_n[2])
    contact_n = run.each(lambda t: sum(c.force_n * c.normal[2] for c in t.state.contacts))
    side_n = run.each(lambda tick: max(map(abs, tick.state.support_force_n[:2])))
    yield at_most("a segment's fastest", speed(run.segments).max(), 8, "m/s")
    yield between(
        "support's most lift, of its weight", lift_n.max() / harness.weight_n, 0, 300, "%"
    )
    yield at_most(
        "and its most push sideways", (side_n.max() - _ROUNDING_N) / harness.weight_n, 150, "%"
    )
    yield never("support pulls down", (lift_n < -_ROUNDING_N).sum())
    rising_m_s = np.diff(run.centre_of_mass[:, 2]) * TICK_RATE_HZ
    pushed_m_s = (
        np.cumsum((lift_n + contact_n)[2:] / harness.person.mass_kg - EARTH_GRAVITY_M_S2) * TICK_S
    )
    unexplained_m_s = np.diff(rising_m_s[1:] - pushed_m_s)
    yield at_most(
        "upward speed gained in a tick without a force", unexplained_m_s.max(), 0.1, "m/s"
    )
    yield from run.invariants()


def npc_obeys_commands(harness: Harness) -> Iterator[Metric]:
    """A rig is told to kneel, to die, and to arise."""
    kneel_s, die_s, arise_s = 0.05, 1.8, 3.8
    actions: dict[float, Action] = {
        kneel_s: lambda _, other: other.kneel(),
        die_s: lambda _, other: other.die(),
        arise_s: lambda _, other: other.arise(),
    }
    pair = play_with(
        harness, harness.script().wait(arise_s + 5), _ASIDE, actions=actions, until=_has_recovered()
    )
    run, eyes = pair.other, _eyes(harness, pair.other)
    kneeling, dead = tick_at(die_s) - 1, slice(tick_at(arise_s - 0.3), tick_at(arise_s))
    knees_m = run.segments[kneeling, [leg[1] for leg in LEG_SEGMENTS], 2]
    yield at_most("kneeling: its knee joints are above the floor by", knees_m.max(), 10, "cm")
    yield between("kneeling: its eyes are at", eyes[kneeling], 65, 80, "%")
    yield at_most("dead: its eyes are at", eyes[dead].max(), 20, "%")
    yield at_most("dead: its hips move at", speed(run.pelvis[dead]).max(), 0.05, "m/s")
    yield never("dead: supported", run.grounded[tick_at(die_s) : tick_at(arise_s)].sum())
    yield at_most("arises in", pair.first_s("balanced", arise_s) - arise_s, 4, "s")
    yield between("risen: its eyes are at", eyes[-1], 98, 101, "%")
    yield from _by_forces_alone(harness, run)


def npc_too_weak_to_arise(harness: Harness) -> Iterator[Metric]:
    """A rig with a tenth of a person's strength is told to arise."""
    role = lying_dead(harness, _ASIDE, {})
    role = NpcRole(settings={"strength": 0.1}, progress=role.progress)
    pair = play_with(harness, harness.script().wait(4.0), role=role)
    yield at_least("it tries for", pair.other.grounded.sum() * TICK_S, 0.5, "s")
    yield at_most("its eyes rise to", _eyes(harness, pair.other).max(), 40, "%")
    yield never("up", (pair.balance != "fallen").sum())


def drags_fallen_rig(harness: Harness, seconds: float = 2.0) -> Iterator[Metric]:
    """The player stoops, takes a dead rig by the wrist, straightens, and walks backward."""
    player, size = harness.script(), harness.script().scale
    overhead = {"left_shoulder_raise": 165.0, "left_shoulder_out": 20.0}
    lying = rig_bodies(OTHER, harness.person, lying_dead(harness, ORIGIN, overhead), ORIGIN)
    x, y, _ = lying[HANDS[0]].pose.position
    hips = Pose((0.5 * size - x, -0.15 * size - y, 0.0))
    low = player.head((0.36, -0.05, 0.62), 50), (None, player.head((0.53, -0.15, 0.075), 10))
    hauling = player.head((0.16, 0.0, 1.5), 25), (None, player.head((0.36, -0.18, 0.78), -10))
    player.move(
        0.0, low[0], (player.hands((0.4, 0.25, 0.35), 0)[0], player.head((0.5, -0.15, 0.3), 10))
    )
    player.move(0.5, *low).press(RIGHT, grip=1.0).wait(0.15)
    gripped_s = player.time_s
    player.move(0.9, hauling[0], (player.ready[0], hauling[1][1]))
    walk_s = player.time_s
    player.sticks(seconds, left=(0.0, 0.5 * BACK[1]))
    stop_s = player.time_s
    pair = play_with(harness, player.wait(1.0), role=lying_dead(harness, hips, overhead))

    run, other, held = pair.player, pair.other, during(gripped_s)
    wrist = [OTHER_SEGMENTS[each] for each in ARM_SEGMENTS[0][2:]]
    walking = during(walk_s + 0.7, stop_s)
    pull_n = length(run.each(lambda tick: tick.state.hands[RIGHT].grip_force_n))
    gap_m = length(run.hands[:, RIGHT] - other.segments[:, HANDS[0]])
    yield never("not held by the wrist", (~np.isin(run.holding(RIGHT)[held], wrist)).sum())
    yield at_least("dragged by", other.pelvis[0, 0] - other.pelvis[-1, 0], 50 * seconds, "cm")
    yield between(
        "heavy: the pull, of its weight", pull_n[walking].mean() / harness.weight_n, 35, 90, "%"
    )
    yield at_most("heavy: its hips are lifted by", np.ptp(other.pelvis[:, 2]), 10, "cm")
    yield at_most("stable: the grip slips by", np.ptp(gap_m[during(walk_s)]), 3, "cm")
    yield at_most("stable: a segment's fastest", speed(other.segments).max(), 4, "m/s")
    yield at_most(
        "stable: the pull varies by", pull_n[walking].std() / pull_n[walking].mean(), 35, "%"
    )
    yield at_most(
        "stable: at rest its hips move", spread(other.pelvis[during(stop_s + 0.7)]), 1, "cm"
    )
    yield from run.invariants()
    yield from other.invariants()


def pulled_by_another(harness: Harness) -> Iterator[Metric]:
    """A rig of twice the strength takes the player's arm, and draws it aside."""
    size, theirs, player = harness.script().scale, harness.script(), harness.script()
    offered = player.head((0.45, -0.2, 1.15), -65)
    place = facing(0.95 * size, -0.35 * size, 180)
    grasp = Pose(
        place.unapply(offered.moved((-0.09 * size, -0.06, 0.0)).position), offered.rotation
    )
    theirs.move(0.0, hands=(theirs.hands((0.2, 0.3, 1.0))[0], grasp.moved((-0.1, 0.05, 0.0))))
    theirs.move(0.3, hands=(None, grasp)).press(RIGHT, grip=1.0).wait(0.1)
    theirs.move(0.5, hands=(None, grasp.moved((-0.1 * size, 0.15 * size, 0.0)))).wait(0.2)
    moves = iter(theirs)
    actions: dict[float, Action] = {
        tick * TICK_S: lambda _, other: other.track(next(moves)) for tick in range(1, tick_at(1.1))
    }
    pair = play_with(
        harness,
        player.move(0.0, hands=(None, offered)).wait(1.1),
        place,
        NpcRole(steady=True, settings={"strength": 2.0}),
        actions=actions,
    )
    held = pair.other.holding(RIGHT)[-1]
    scene = pair.player.ticks[-1].scene
    name = scene.bodies[held].id if scene and held != NO_BODY else ""
    yield between("it has the player's arm", name.startswith("player/right_"), 1, 1, "")
    pull_n = vec.norm(pair.other.ticks[-1].state.hands[RIGHT].grip_force_n)
    yield at_least("it pulls with, of its weight,", pull_n / harness.weight_n, 10, "%")
    yield at_least("the player's hand is drawn by", spread(pair.player.hands[:, RIGHT]), 1, "cm")
    yield from pair.player.invariants()


def npc_walks_to_a_place(harness: Harness) -> Iterator[Metric]:
    """A rig is sent to a place behind it, at the top of three steps."""
    goal = (-2.2, 1.6, 0.54)
    steps = [
        block(f"step {n}", (-3.0, -0.9 - 0.28 * n), (0.18 * n, 0.18 * (n + 1)), 6.0)
        for n in range(3)
    ]
    actions: dict[float, Action] = {0.05: lambda _, other: other.walk_to(goal)}
    pair = play_with(harness, harness.script().wait(4.6), _ASIDE, actions=actions, props=steps)
    run, hips_m = pair.other, Skeleton(harness.person).proportions.hip_height_m
    yield at_most("ends off the place by", length(run.pelvis[-1, :2] - goal[:2]), 10, "cm")
    yield between("has climbed", run.pelvis[-1, 2] - hips_m, 50, 56, "cm")
    yield at_most("at the end moves at", speed(run.pelvis)[-1], 0.05, "m/s")
    yield never("off balance", (pair.balance != "balanced").sum())
    yield from run.invariants()


def npc_walks_into_player(harness: Harness) -> Iterator[Metric]:
    """A rig is sent to a place behind the player, and walks into the player's hands."""
    actions: dict[float, Action] = {0.05: lambda _, other: other.walk_to((-2.0, 0.0, 0.0))}
    pair = play_with(harness, harness.script().wait(3.0), facing(1.2, 0.0, 180), actions=actions)
    stumbles = np.diff((pair.balance == "stumbling").astype(int)) > 0
    gap_m = pair.other.pelvis[:, 0] - pair.player.pelvis[:, 0]
    yield at_least("their hips stay apart by", gap_m.min(), 20, "cm")
    yield at_most("it stumbles", stumbles.sum(), 1, "times")
    yield never("fallen", (pair.balance == "fallen").sum())
    yield from pair.other.invariants()
