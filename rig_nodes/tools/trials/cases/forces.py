"""Trials of the forces that are reported: at contacts, at the feet, and in the legs."""

from collections.abc import Iterator

import numpy as np

from rig_nodes.anatomy.joints import SIDES
from rig_nodes.anatomy.segments import LEG_SEGMENTS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.embedded import Tick
from rig_nodes.runner.ground_reaction import GroundReaction
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2, SceneBody
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.shapes import Box
from rig_nodes.tools.trials.equipment import RIGHT, holding, scaled_kg, weight
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import block, on_floor
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, tick_at

# The bottom of a squat on force plates. docs/reference/forces.md has the source.
_MEASURED_HEIGHT_M, _MEASURED_EYES = 1.68, (0.29, 0.0, 1.03)
_MEASURED_KNEE_NM_PER_KG, _MEASURED_HIP_NM_PER_KG = 0.89, 0.76


def _reaction(tick: Tick) -> GroundReaction:
    reaction = tick.ground_reaction
    assert reaction is not None
    return reaction


def _on_table_n(run: TrialRun, part: slice) -> tuple[Array, Array]:
    """The mean normal force and friction from the table."""

    def summed(tick: Tick) -> Array:
        rows = [(each.force_n, each.friction_n) for each in tick.contacts if each.body == "table"]
        return np.sum(rows, axis=0) if rows else np.zeros((2, 3))

    force_n, friction_n = run.each(summed)[part].mean(axis=0)
    return force_n - friction_n, friction_n


def wipes_table(harness: Harness) -> Iterator[Metric]:
    """A hand, and then a held cube, is pressed on a table and drawn along it."""
    for how in ("hand", "cube"):
        player = holding(harness, RIGHT) if how == "cube" else harness.script()
        above = player.head((0.4, -0.3, 1.05), -65)
        pressed = above.moved((0.0, 0.0, -0.2))
        player.move(0.0, hands=(player.hands((0.1, 0.3, 1.2))[0], above)).wait(0.1)
        start_s = player.move(0.5, hands=(None, pressed)).wait(0.2).time_s
        player.move(1.2, hands=(None, pressed.moved((0.0, 0.35 * player.scale, 0.0))))
        top_m = above.position[2] - (0.09 if how == "hand" else 0.12)
        props = [block("table", (0.3 * player.scale, 1.2), (top_m - 0.05, top_m))]
        if how == "cube":
            at = above.moved((0.0, 0.0, -0.04)).position
            props.append(SceneBody("cube", "dynamic", Pose(at), (Box((0.04,) * 3),), 0.3))
        run, wiping = harness.play(player, on_floor(*props)), during(start_s + 0.4, start_s + 0.8)
        normal_n, friction_n = _on_table_n(run, wiping)
        support_n = run.each(lambda tick: tick.state.support_force_n)[wiping].mean(axis=0)
        weight_n = harness.weight_n + sum(each.mass_kg for each in props[1:]) * EARTH_GRAVITY_M_S2
        acceleration_m_s2 = np.diff(run.centre_of_mass, 2, axis=0)[wiping].mean(axis=0) / TICK_S**2
        needed_n = harness.person.mass_kg * acceleration_m_s2 + (0.0, 0.0, weight_n)
        unbalanced_n = length(normal_n + friction_n + support_n - needed_n)
        yield at_least(f"{how}: presses with", normal_n[2], 20, "N")
        yield between(f"{how}: drag, of that", -friction_n[1] / normal_n[2], 50, 87, "%")
        yield at_most(f"{how}: force unaccounted for", unbalanced_n, 3, "N")


def _knee_by_statics_nm(
    tick: Tick, skeleton: Skeleton, side: int, foot_force_n: Array, foot_point: Array
) -> float:
    """The torque that balances the shank and the foot, from their weights and the ground's push."""
    segments = tick.state.segments
    _, shank, foot = LEG_SEGMENTS[side]
    knee = np.array(segments[shank].position)
    moment_nm = np.cross(foot_point - knee, foot_force_n)
    for each in (shank, foot):
        own = skeleton.segments[each]
        centre = segments[each].apply(own.centre_of_mass)
        moment_nm += np.cross(centre - knee, (0.0, 0.0, -own.mass_kg * EARTH_GRAVITY_M_S2))
    return -float(moment_nm @ quat.rotate(segments[shank].rotation, vec.Y))


def stands_by_statics(harness: Harness) -> Iterator[Metric]:
    """The player stands, squats, and holds 5 kg out to the right. Each pose is held still."""
    for how in ("standing", "squatting", "loaded"):
        player, props, load_kg = holding(harness, RIGHT), [], 0.0
        if how == "squatting":
            player.move(0.8, player.head((0.25, 0.0, 1.1), 10), player.hands((0.55, 0.2, 0.9)))
        elif how == "loaded":
            hand, load_kg = player.head((0.15, -0.5, 1.15), -65, -70), scaled_kg(harness, 5.0)
            player.move(0.0, hands=(None, hand))
            props = [weight(load_kg, hand.position)]
        tick = harness.play(player.wait(1.5), on_floor(*props)).ticks[-1]
        reaction, mass_kg = _reaction(tick), harness.person.mass_kg + load_kg
        moment = harness.person.mass_kg * np.array(tick.state.centre_of_mass)
        moment += sum(load_kg * np.array(pose.position) for _, pose in tick.state.bodies)
        forces_n = np.array([foot.force_n for foot in reaction.feet])
        points = np.array([foot.centre_of_pressure for foot in reaction.feet])
        centre = forces_n[:, 2] @ points / forces_n[:, 2].sum()
        knees_nm = [
            reaction.weight_bearing_torques_nm[f"{name}_knee"]
            - _knee_by_statics_nm(
                tick, Skeleton(harness.person), side, forces_n[side], points[side]
            )
            for side, name in enumerate(SIDES)
        ]
        share = forces_n[:, 2].sum() / (mass_kg * EARTH_GRAVITY_M_S2)
        yield between(f"{how}: the feet bear, of the weight,", share, 99.5, 100.5, "%")
        off_m = length((centre - moment / mass_kg)[:2])
        yield at_most(f"{how}: the pressure's centre is off the mass's by", off_m, 1, "mm")
        yield at_most(f"{how}: a knee is off statics by", np.abs(knees_nm).max(), 0.2, "N·m")
        if how == "loaded":
            right = forces_n[RIGHT, 2] / forces_n[:, 2].sum()
            yield between(f"{how}: the right foot bears", right, 60, 85, "%")


def squats_like_a_person(harness: Harness) -> Iterator[Metric]:
    """The head goes where a person's did in a squat of 2.8 s that was measured on force plates."""
    player = harness.script()
    forward = player.hands((0.5, 0.2, 1.35), -80)
    low = player.head(_MEASURED_EYES, 20), player.hands((0.7, 0.2, 1.1), -80)
    player.move(0.0, hands=forward).move(1.4, *low).move(1.4, player.upright, forward)
    bottom = harness.play(player, on_floor()).ticks[tick_at(1.4)]
    torques_nm = _reaction(bottom).weight_bearing_torques_nm
    both_legs_kg = (
        len(SIDES) * harness.person.mass_kg * harness.person.height_m / _MEASURED_HEIGHT_M
    )
    knee, hip = (
        -sum(torques_nm[f"{side}_{joint}"] for side in SIDES) / both_legs_kg
        for joint in ("knee", "hip_forward")
    )
    measured_knee, measured_hip = _MEASURED_KNEE_NM_PER_KG, _MEASURED_HIP_NM_PER_KG
    yield between("the knee's torque, of the measured", knee / measured_knee, 60, 140, "%")
    yield between("the hip's", hip / measured_hip, 60, 140, "%")
    yield between("their sum", (knee + hip) / (measured_knee + measured_hip), 80, 120, "%")


def walks_on_its_feet(harness: Harness) -> Iterator[Metric]:
    """At a walk, the planted feet bear the weight, and a swinging foot bears nothing."""
    player = harness.script()
    run = harness.play(player.sticks(3.0, (0.0, 0.5 * player.scale**0.5)), on_floor())
    ticks = run.ticks[during(1.0)]
    reactions = [(tick, reaction) for tick in ticks if (reaction := tick.ground_reaction)]
    lift_n = np.array([[foot.force_n[2] for foot in each.feet] for _, each in reactions])
    planted = np.array([tick.state.planted for tick, _ in reactions])
    yield at_least("there is a reaction for", len(reactions) / len(ticks), 99, "%")
    yield between(
        "its mean, of the weight", lift_n.sum(axis=1).mean() / harness.weight_n, 98, 102, "%"
    )
    yield never("a swinging foot bears weight", lift_n[~planted].any())
