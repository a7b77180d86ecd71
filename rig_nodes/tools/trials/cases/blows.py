"""Trials of an NPC that is struck: it flinches, staggers, and is worn down."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.measurements import DEFAULT_MASS_KG
from rig_nodes.anatomy.segments import CHEST, HANDS, HEAD, SEGMENT_NAMES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import vec
from rig_nodes.tools.trials.equipment import RIGHT, hammer, holding, scaled_kg, weight
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.trial_run import Array, length, spread, tick_at
from rig_nodes.tools.trials.two_rigs import Action, Pair, facing, play_with
from rig_nodes.world.other_rig import OtherRig

_AHEAD = facing(2.0, 0.0, 180)
_FIRST_BLOW_S = 0.1
_THROWN_M_S, _THROWN_FROM_M = 5.0, 0.25


class _Throw(NamedTuple):
    segment: int
    mass_kg: float


def _pelted(harness: Harness, seconds: float, throws: Mapping[float, _Throw]) -> tuple[Pair, Array]:
    """Throws a ball at a segment at each of those times. Also returns the rig's stamina."""
    balls: list[SceneBody] = []
    stamina = []

    def act(rig: Rig, other: OtherRig) -> None:
        assert other.state is not None
        stamina.append(other.stamina)
        for ball, (time_s, throw) in zip(balls, throws.items(), strict=True):
            since = other.state.tick - tick_at(time_s)
            if since == 0:
                centre = skeleton.segments[throw.segment].centre_of_mass
                aim = other.state.segments[throw.segment].apply(centre)
                rig.world.move(ball.id, vec.add_scaled(aim, vec.X, -_THROWN_FROM_M))
                rig.world.push(ball.id, vec.scale(vec.X, ball.mass_kg * _THROWN_M_S))
            elif since == tick_at(0.2):
                rig.world.remove(ball.id)

    skeleton, scale = Skeleton(harness.person), harness.person.mass_kg / DEFAULT_MASS_KG
    for number, throw in enumerate(throws.values()):
        ball = weight(scale * throw.mass_kg, (-2.0, 0.2 * number, 1.0), f"ball {number}")
        balls.append(replace(ball, gravity_scale=0.0))
    actions: dict[float, Action] = {tick * TICK_S: act for tick in range(1, tick_at(seconds))}
    pair = play_with(harness, harness.script().wait(seconds), _AHEAD, actions=actions, props=balls)
    return pair, np.array(stamina)


def _from_hips_m(pair: Pair, segment: int) -> Array:
    """How far a segment has moved from where it was beside the hips."""
    beside = pair.other.segments[:, segment] - pair.other.pelvis
    return length(beside - beside[0])


def npc_flinches(harness: Harness) -> Iterator[Metric]:
    """A 1 kg ball at 5 m/s hits a rig's head, its chest or its hand."""
    for segment in (HEAD, CHEST, HANDS[RIGHT]):
        pair, _ = _pelted(harness, 1.3, {_FIRST_BLOW_S: _Throw(segment, 1.0)})
        how, eyes = SEGMENT_NAMES[segment], pair.other.head - pair.other.pelvis
        eyes_m, hand_m = length(eyes - eyes[0]), _from_hips_m(pair, HANDS[RIGHT])
        moved_m = hand_m if segment in HANDS else eyes_m
        yield between(f"{how}: gives way by", moved_m.max(), 3, 30, "cm")
        yield at_most(f"{how}: a second later is off by", moved_m[-1], 2.5, "cm")
        if segment in HANDS:
            yield at_most(f"{how}: the eyes move, of that,", eyes_m.max() / hand_m.max(), 35, "%")
        yield from pair.other.invariants()


def npc_staggers(harness: Harness) -> Iterator[Metric]:
    """Balls of 2, 4 and 8 kg at 5 m/s hit a rig's chest."""
    before_m = 0.0
    for mass_kg in (2.0, 4.0, 8.0):
        pair, _ = _pelted(harness, 2.0, {_FIRST_BLOW_S: _Throw(CHEST, mass_kg)})
        moved_m = pair.other.pelvis[-1, 0] - pair.other.pelvis[0, 0]
        yield between(f"{mass_kg:g} kg: is driven back", moved_m, mass_kg, 6 * mass_kg, "cm")
        if before_m:
            yield at_least(f"{mass_kg:g} kg: of the last distance", moved_m / before_m, 150, "%")
        yield never(f"{mass_kg:g} kg: fallen", (pair.balance == "fallen").sum())
        yield never(f"{mass_kg:g} kg: ends off balance", pair.balance[-1] != "balanced")
        before_m = moved_m


def npc_is_worn_down(harness: Harness) -> Iterator[Metric]:
    """A 2 kg ball at 5 m/s hits a rig's chest five times, 0.8 s apart. It is then left alone."""
    times_s = [_FIRST_BLOW_S + 0.8 * number for number in range(5)]
    pair, stamina = _pelted(harness, 15.0, dict.fromkeys(times_s, _Throw(CHEST, 2.0)))
    fell_s = pair.first_s("fallen")
    starts = [tick_at(time_s) for time_s in times_s]
    driven_m = np.diff(pair.other.pelvis[starts, 0])
    yield between("collapses after", sum(time_s < fell_s for time_s in times_s), 3, 5, "blows")
    yield at_least("the third drives it back, of the first,", driven_m[2] / driven_m[0], 130, "%")
    yield between("is up after", pair.first_s("balanced", fell_s) - fell_s, 3, 10, "s")
    yield at_least("its stamina ends at", stamina[-1], 100, "%")
    yield from pair.other.invariants()


def npc_hit_with_hammer(harness: Harness, blows: int = 5) -> Iterator[Metric]:
    """The player swings a 1.5 kg hammer at a rig that faces them, five times."""
    player, stamina = holding(harness, RIGHT), []
    back, through = (
        player.head((0.2, -0.3, 1.3), -20, -70),
        player.head((0.55, -0.05, 1.3), -10, 25),
    )
    player.move(0.0, hands=(player.hands((0.1, 0.3, 1.0))[0], back)).wait(0.3)
    for _ in range(blows):
        player.move(0.3, hands=(None, through)).move(0.4, hands=(None, back))
    tool = hammer(scaled_kg(harness, 1.5), back.apply((-0.08, 0, 0)), back.apply((0.3, 0, 0)))
    actions: dict[float, Action] = {player.time_s: lambda _, other: stamina.append(other.stamina)}
    place = facing(0.3 + 0.52 * player.scale, 0.1, 180)
    pair = play_with(harness, player.wait(0.3), place, actions=actions, props=[tool])
    yield at_least("its hips are driven by", spread(pair.other.pelvis), 1.5 * blows, "cm")
    yield at_least("its head gives way by", _from_hips_m(pair, HEAD).max(), 3, "cm")
    yield at_most("its stamina ends at", stamina[0], 100 - 6 * blows, "%")
    yield from pair.other.invariants()


def npc_shoved_with_palms(harness: Harness) -> Iterator[Metric]:
    """From a stand, the player shoves a rig's chest with open hands: in 0.6 s, and in 0.3 s."""
    for seconds in (0.6, 0.3):
        player = harness.script()
        player.move(0.0, hands=player.hands((0.4, 0.08, 1.32), -110)).wait(0.1)
        player.move(seconds, hands=player.hands((0.68, 0.08, 1.32), -110)).wait(1.4)
        pair = play_with(harness, player, facing(0.72 * player.scale, 0.0, 180))
        moved_m, how = spread(pair.other.pelvis), f"in {seconds:g} s"
        yield between(f"{how}: it staggers back by", moved_m, 15, 100, "cm")
        yield at_most(f"{how}: the player is pushed back by", spread(pair.player.pelvis), 10, "cm")
        yield never(f"{how}: fallen", (pair.balance == "fallen").sum())
