"""Trials of the Scaled Body: the same player in very different bodies, with no retuning."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.avatar import Avatar
from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.proportions import GRIP_PAST_WRIST_M, on_side
from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST, HEAD
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2, ENDLESS_FLOOR, Scene
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3
from rig_nodes.tools.trials.equipment import RIGHT, holding, weight
from rig_nodes.tools.trials.harness import Harness, MissingDataError
from rig_nodes.tools.trials.metric import Metric, at_least, at_most, between, never
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, FORWARD, block, on_floor
from rig_nodes.tools.trials.trial_run import Array, TrialRun, during, length, speed, spread, tick_at
from rig_nodes.tracking.profile import read_profile
from rig_nodes.tracking.sources.recording import Recording
from rig_nodes.tracking.sources.script import Script

AVATARS = {
    "small": Avatar(0.9, 30.0, hip_height_m=0.32, head_height_m=0.68, shoulder_width_m=0.22),
    "huge": Avatar(2.2, 430.0, shoulder_width_m=0.7, hip_width_m=0.32),
    "long arms": Avatar(1.7, 90.0, hip_height_m=0.72, arm_length_m=1.0),
}
"""The first has short legs and a big head, and the last one's fists hang below its knees."""

_RISE_M, _RUN_M, _STEPS = 0.18, 0.28, 10
_STAIRS_AT_M, _LANDING_M, _PAST_STAIRS_M = 0.8, 1.5, 1.0
_WALK_M_S = 2.5
_SPEEDS_M_S = {1.0: _WALK_M_S, 0.56: 0.5 * _WALK_M_S}
"""By the push of the stick."""

_DOWN, _UP = (0.0, -1.0), (0.0, 1.0)
_HOLD_S = 0.15
_MODELS = (".glb", ".gltf", ".vrm", ".pmx", ".zip")


def _play(
    harness: Harness, avatar: Avatar, player: Script, scene: Scene = ENDLESS_FLOOR
) -> TrialRun:
    return harness.play(player, scene, person=harness.person.wearing(avatar))


def _named(name: str, metrics: list[Metric]) -> Iterator[Metric]:
    return (metric._replace(what=f"{name}: {metric.what}") for metric in metrics)


def _hand_error_m(run: TrialRun) -> Array:
    """Against the retargeted hands."""
    aimed = run.each(lambda t: [t.state.room.apply(hand.position) for hand in t.target.hands])
    return length(run.hands - aimed)


def _support_per_weight(run: TrialRun, avatar: Avatar) -> Array:
    assert avatar.mass_kg
    weight_n = avatar.mass_kg * EARTH_GRAVITY_M_S2
    return run.each(lambda tick: tick.state.support_force_n[2] / weight_n)


def avatar_stands(harness: Harness) -> Iterator[Metric]:
    """Two seconds at rest."""
    for name, avatar in AVATARS.items():
        run, settled = _play(harness, avatar, harness.script().wait(2.0)), during(0.5)
        support = _support_per_weight(run, avatar)[settled]
        eyes_m = avatar.heights_m["eye_height_m"]
        metrics = [
            between("least support, of its weight", support.min(), 98, 102, "%"),
            between("most support", support.max(), 98, 102, "%"),
            between("the view's height, of its eyes'", run.view[-1, 2] / eyes_m, 99, 101, "%"),
            at_most("eyes from the view", length(run.head - run.view).max(), 5, "mm"),
            at_most("drift", spread(run.segments[settled]), 2, "mm"),
        ]
        yield from _named(name, metrics + run.invariants())


def avatar_walks(harness: Harness) -> Iterator[Metric]:
    """Full stick for 2.5 s, and then a metre in the room."""
    player = (
        harness.script().sticks(2.5, left=FORWARD).wait(0.8).walk(1.5, (1.0, 0.0, 0.0)).wait(0.2)
    )
    for name, avatar in AVATARS.items():
        run, cruising = _play(harness, avatar, player), during(0.7, 2.4)
        pace = speed(run.pelvis[cruising, :2]) / (_WALK_M_S * avatar.pace)
        stepped_m = run.head[-1, 0] - run.head[tick_at(3.3), 0]
        scale = avatar.size_m / harness.person.height_m
        support = _support_per_weight(run, avatar).mean()
        metrics = [
            between("slowest, of its own speed", pace.min(), 95, 105, "%"),
            between("fastest", pace.max(), 95, 105, "%"),
            between("mean support, of its weight", support, 98, 102, "%"),
            between("a step in the room, to its scale", stepped_m / scale, 99, 101, "%"),
            at_most("eyes from the view", length(run.head - run.view).max(), 2, "cm"),
            at_most("hands trail", _hand_error_m(run).max(), 2, "cm"),
            never("not grounded", (~run.grounded).sum()),
        ]
        yield from _named(name, metrics + run.invariants())


def climb_stairs(harness: Harness, avatar: Avatar, steps: int, push: float) -> list[Metric]:
    """Up, over a landing and down."""
    far_x = _STAIRS_AT_M + _LANDING_M + 2 * steps * _RUN_M
    blocks = (
        block(
            f"step_{i}",
            (_STAIRS_AT_M + i * _RUN_M, far_x - i * _RUN_M),
            (i * _RISE_M, (i + 1) * _RISE_M),
        )
        for i in range(steps)
    )
    # Time enough for the way along the slopes, and a little more.
    way_m = far_x + 2 * steps * (math.hypot(_RUN_M, _RISE_M) - _RUN_M) + _PAST_STAIRS_M
    seconds = way_m / (_SPEEDS_M_S[push] * avatar.pace)
    player = harness.script().sticks(seconds, left=(0.0, push)).wait(0.6)
    run = _play(harness, avatar, player, on_floor(*blocks))
    climbed_m = run.view[:, 2].max() - run.view[0, 2]
    return [
        at_most("off the top's height by", abs(climbed_m - steps * _RISE_M), 3, "cm"),
        at_least("ends past the stairs by", run.pelvis[-1, 0] - far_x, 0.5, "m"),
        between(
            "mean support, of its weight", _support_per_weight(run, avatar).mean(), 98, 102, "%"
        ),
        at_most("eyes from the view", length(run.head - run.view).max(), 5, "cm"),
        at_most("hand error", _hand_error_m(run).max(), 5, "cm"),
        never("not grounded", (~run.grounded).sum()),
        *run.invariants(),
    ]


def avatar_stairs(harness: Harness) -> Iterator[Metric]:
    """The player's own ten steps of 18 by 28 cm, up and down, at full and at half stick."""
    for name, avatar in AVATARS.items():
        for how, push in zip(("full stick", "half stick"), _SPEEDS_M_S, strict=True):
            yield from _named(f"{name}, {how}", climb_stairs(harness, avatar, _STEPS, push))


def _at_full_stretch(
    harness: Harness, way: Vec3, clavicle_deg: tuple[int, int]
) -> tuple[Pose, Pose]:
    """The grips of an upright player whose arms and wrists are straight. `way` is the left's."""
    skeleton = Skeleton(harness.person)
    body = skeleton.proportions
    trunk = skeleton.segment_poses(ORIGIN.moved((0.0, 0.0, body.hip_height_m)), [0.0] * 11)
    grips = []
    for side, sign in enumerate(SIDE_SIGNS):
        arm, along = Arm(body, side), vec.unit(on_side(way, sign))
        shoulder = trunk[CHEST].apply(arm.clavicle(*map(math.radians, clavicle_deg)).position)
        hand = quat.shortest_arc((0.0, 0.0, -1.0), along)
        fist = vec.add_scaled(shoulder, along, arm.straight_m + GRIP_PAST_WRIST_M)
        grips.append(Pose(fist, quat.multiply(hand, body.hand_from_grip.rotation)))
    return grips[0], grips[1]


def avatar_stretches(harness: Harness) -> Iterator[Metric]:
    """Both arms straight, each way, with the shoulders carried along as a person's are."""
    player, times_s = harness.script(), {}
    for how, way, clavicle_deg in (
        ("down", (0.1, 0.3, -1.0), (0, 0)),
        ("sideways", (0.0, 1.0, 0.0), (0, 5)),
        ("half ahead", (1.0, 1.0, 0.0), (10, 5)),
        ("ahead", (1.0, 0.0, 0.0), (20, 5)),
        ("ahead, together", (1.0, -0.26, 0.0), (20, 5)),
        ("overhead", (0.3, 0.2, 1.0), (5, 30)),
    ):
        player.move(0.8, hands=_at_full_stretch(harness, way, clavicle_deg))
        times_s[how] = player.wait(3 * _HOLD_S).time_s
    for name, avatar in AVATARS.items():
        run = _play(harness, avatar, player)
        shoulders, wrists = ([arm[at] for arm in ARM_SEGMENTS] for at in (1, 3))
        stretch = length(run.segments[:, wrists] - run.segments[:, shoulders])
        stretch /= avatar.shoulder_to_wrist_m
        metrics = [
            at_least(how, stretch[during(end_s - _HOLD_S, end_s)].min(), 98, "%")
            for how, end_s in times_s.items()
        ]
        yield from _named(name, metrics + run.invariants())


def avatar_hands_meet(harness: Harness) -> Iterator[Metric]:
    """Low, near, at full stretch, high, to each side, and in a crouch."""
    player, times_s = harness.script(), []
    for x, y, z, pitch_deg in (
        (0.25, 0.0, 0.95, -20),
        (0.25, 0.0, 1.35, -90),
        (0.66, 0.0, 1.4, -65),
        (0.25, 0.0, 1.9, -130),
        (0.35, 0.25, 1.25, -65),
        (0.25, -0.3, 1.1, -40),
    ):
        grip = player.head((x, y, z), pitch_deg)
        times_s.append(player.move(0.8, hands=(grip, grip)).wait(_HOLD_S).time_s)
    grip = player.head((0.55, 0.0, 0.65), -40)
    player.move(1.0, player.head((0.3, 0.0, 1.05), 30), (grip, grip))
    times_s.append(player.wait(2 * _HOLD_S).time_s)
    for name, avatar in AVATARS.items():
        run = _play(harness, avatar, player)
        gaps = length(run.hands[:, 0] - run.hands[:, 1])
        widest_m = max(gaps[during(end_s - _HOLD_S, end_s)].max() for end_s in times_s)
        yield from _named(name, [at_most("gap", widest_m, 2, "cm"), *run.invariants()])


def avatar_crouches(harness: Harness) -> Iterator[Metric]:
    """By the stick: a crouch, on to prone, and up again. Then in each avatar's own posture."""
    player = harness.script()
    player.move(0.0, hands=player.hands((0.42, 0.22, 1.52), -100))
    player.sticks(0.1, right=_DOWN).wait(0.1).sticks(0.1, right=_DOWN)
    times_s = {"crouched": (player.wait(1.2).time_s, 55, 75)}
    times_s["prone"] = (player.sticks(3.0, right=_DOWN).wait(0.3).time_s, 5, 30)
    times_s["up again"] = (player.sticks(0.3, right=_UP).wait(2.2).time_s, 99, 101)
    for name, avatar in AVATARS.items():
        run = _play(harness, avatar, player)
        height = run.head[:, 2] / avatar.heights_m["eye_height_m"]
        metrics = [
            between(f"{how}, eye height", height[tick_at(time_s)], least, most, "%")
            for how, (time_s, least, most) in times_s.items()
        ]
        yield from _named(name, metrics + run.invariants())

    squat = harness.script()
    squat.move(1.0, squat.head((0.25, 0.0, 1.1), 30), squat.hands((0.4, 0.2, 0.7))).wait(0.3)
    usual, upright, hips_out = (
        _play(harness, replace(AVATARS["huge"], crouch_lean=lean, crouch_curl=curl), squat)
        for lean, curl in ((1.0, 1.0), (0.4, 1.0), (1.6, 0.0))
    )

    def setback_m(run: TrialRun) -> float:
        return float(run.segments[-1, HEAD, 0] - run.pelvis[-1, 0])

    fold_rad = hips_out.ticks[-1].state.angles_rad[[2, 5]].sum()
    yield at_least("upright: hips further in", setback_m(usual) - setback_m(upright), 10, "cm")
    yield at_least("hips out: further out", setback_m(hips_out) - setback_m(usual), 10, "cm")
    yield at_most("hips out: the belly folds", abs(fold_rad), 3, "deg")
    for how, run in (("upright", upright), ("hips out", hips_out)):
        yield at_most(f"{how}: eyes from the usual", length(run.head - usual.head).max(), 1, "cm")


def avatar_powers(harness: Harness) -> Iterator[Metric]:
    """The same 20 kg held straight out, and a walk, in different bodies."""
    player = holding(harness, RIGHT)
    held = (None, player.hands((0.66, 0.2, 1.43), -65)[RIGHT])
    player.move(0.0, hands=held).wait(1.2)
    small, huge = AVATARS["small"], AVATARS["huge"]
    for how, avatar, holds in (
        ("small", small, False),
        ("small, with a strength of 4", replace(small, strength=4.0), True),
        ("huge", huge, True),
    ):
        x, y, z = _play(harness, avatar, harness.script().move(0.0, hands=held)).hands[0, RIGHT]
        run = _play(harness, avatar, player, on_floor(weight(20.0, (x, y, z))))
        sag_m = abs(z - run.hands[-1, RIGHT, 2])
        yield (
            at_most(f"{how}: sag", sag_m, 5, "cm")
            if holds
            else at_least(f"{how}: sag", sag_m, 10, "cm")
        )
        yield never(f"{how}: not held", (run.holding(RIGHT)[1:] != FIRST_PROP).sum())
        yield from _named(how, run.invariants())
    run = _play(harness, replace(small, speed=1.4), harness.script().sticks(1.2, left=FORWARD))
    pace_m_s = speed(run.pelvis[during(0.8), :2]).mean()
    yield between("small, with a speed of 1.4: walks at", pace_m_s, 3.4, 3.6, "m/s")


def avatar_switches(harness: Harness) -> Iterator[Metric]:
    """Through each avatar and back to the player's own body, away from the room's origin."""
    order = [*AVATARS.items(), ("own body", None)]
    starts = [tick_at(0.5 + index) for index in range(len(order) + 1)]
    events = {
        tick: partial(Rig.wear, avatar=avatar)
        for tick, (_, avatar) in zip(starts, order, strict=False)
    }
    player = (
        harness.script().walk(0.0, (1.0, -0.7, 0.0), 40).wave(len(order) + 0.5, (0.1, 0, 0), 1.0)
    )
    run = harness.play(player, events=events)
    for (name, avatar), start, end in zip(order, starts, starts[1:], strict=False):
        skeleton = Skeleton(harness.person.wearing(avatar))
        worn = TrialRun(skeleton, run.ticks[start:end])
        weight_n = skeleton.measurements.mass_kg * EARTH_GRAVITY_M_S2
        support = worn.each(lambda tick: tick.state.support_force_n[2])[1:].mean() / weight_n
        off_m = np.abs(worn.head[:, 2] - skeleton.eye_height_m).max()
        metrics = [
            at_most("the view moves along", spread(run.view[start - 1 : end, :2]), 1, "mm"),
            at_most("eyes off their height by", off_m, 1, "cm"),
            between("mean support, of its weight", support, 98, 102, "%"),
            at_most("hand error", _hand_error_m(worn).max(), 2, "cm"),
        ]
        yield from _named(name, metrics)
    yield from run.invariants()


def avatar_models(harness: Harness) -> Iterator[Metric]:
    """Each humanoid among the data folder's models, with a drafted profile, on a real recording."""
    # They are slow to import, and every trial is imported with the list.
    from rig_nodes.character.avatar.file import load_avatar
    from rig_nodes.character.drafting.humanoid import NotHumanoidError

    recording = harness.recordings("vr")[0]
    person = read_profile(recording.with_suffix(".yaml"))
    if harness.data is None or not (harness.data / "models").is_dir():
        raise MissingDataError("needs models in the data folder's models/")
    humanoids = 0
    models = (harness.data / "models").iterdir()
    for path in sorted(each for each in models if each.suffix.lower() in _MODELS):
        try:
            avatar = load_avatar(path)
        except NotHumanoidError:
            continue
        humanoids += 1
        run = harness.play(Recording(str(recording)), person=person.wearing(avatar))
        errors_m = _hand_error_m(run)[during(1.0)]
        metrics = [
            at_most("hand error, median", np.median(errors_m), 5, "mm"),
            at_most("hand error, p95", np.percentile(errors_m, 95), 20, "mm"),
            at_most("eyes from the view", np.nanmax(length(run.head - run.view)), 5, "cm"),
            never("not grounded", (~run.grounded).sum()),
        ]
        yield from _named(path.stem, metrics + run.invariants())
    yield at_least("humanoids", humanoids, 1, "models")
