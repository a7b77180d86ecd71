import math
from itertools import islice

import pytest

from rig_nodes import Avatar, InputError, Measurements, Pose, Rig, RigConfig, load_scene
from rig_nodes.anatomy.segments import HANDS, PELVIS
from rig_nodes.npc.standing_controller import StandingController
from rig_nodes.npc.tracking_input import TrackingInput
from rig_nodes.scene.model import SceneBody
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.shapes import Sphere
from rig_nodes.tools.trials.equipment import RIGHT, weight
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, block, on_floor
from rig_nodes.tracking.formats.csv_rows import write_rows
from rig_nodes.tracking.sources.script import Script

AHEAD = Pose((3.0, 0.0, 0.0))
HEADER = ",".join(
    f"{d}_{f}" for d in ("head", "left", "right") for f in ["x", "y", "z", "qx", "qy", "qz", "qw"]
)


class Run:
    """A player who stands, or follows a script, for as many ticks as are asked for."""

    def __init__(self, rig, player=None):
        self.rig, self._ticks, self.events = rig, iter(player or Script().wait(60)), []
        rig.world.on_event(lambda event: self.events.append((event.id, event.change, event.other)))

    def __call__(self, ticks):
        return list(self.rig.play(islice(self._ticks, ticks)))[-1]


@pytest.fixture
def run():
    with Rig() as rig:
        yield Run(rig)


def hips(other):
    return other.state.segments[PELVIS].position


def facing_the_player(x_m, y_m=0.0):
    return Pose((x_m, y_m, 0.0), quat.about(vec.Z, math.pi))


def test_a_steady_rig_moves_as_the_player_does_with_the_same_tracking():
    moves = Script().sticks(0.3, left=(0.3, 1.0))
    with Rig() as rig:
        twin = rig.add_rig("twin", Pose((0, 5, 0)), moves, steady=True)
        *_, last = rig.play(moves)
        assert last.state.segments[PELVIS].position[0] > 0.2
        for ours, theirs in zip(last.state.segments, twin.state.segments, strict=True):
            assert theirs.position == pytest.approx(vec.add(ours.position, (0, 5, 0)), abs=1e-3)
        poses = {last.scene.bodies[index].id: pose for index, pose in last.state.bodies}
        assert poses["twin/right_hand"] == twin.state.segments[HANDS[RIGHT]]


def test_a_rig_has_its_own_body_and_settings_and_comes_and_goes(run):
    run(2)
    small = run.rig.add_rig("small", AHEAD, measurements=Measurements(1.2, 30))
    limp = run.rig.add_rig("limp", Pose((0, 3, 0)), settings={"strength": 0})
    assert small.state is None
    run(6)
    assert small.state.support_force_n[2] == pytest.approx(30 * 9.81, rel=0.05)
    assert limp.state.support_force_n == vec.ZERO
    listed = [(item.id, item.kind, item.state) for item in run.rig.world.bodies()[1:]]
    assert listed == [("small", "rig", "balanced"), ("limp", "rig", "fallen")]
    limp.remove()
    small.remove()
    again = run.rig.add_rig("small", AHEAD)
    run(2)
    assert hips(again)[2] == pytest.approx(0.93, abs=0.01)
    again.remove()
    assert run(2).state.bodies == ()
    assert run.rig.others == {}
    assert [event for event in run.events if event[0] != "small"] == [
        ("limp", change, "") for change in ("spawned", "fallen", "removed")
    ]
    with pytest.raises(InputError, match='unknown rig "small"'):
        again.die()


@pytest.mark.parametrize(
    "disturb",
    [
        lambda rig: rig.world.push("other/chest", (80.0, 0.0, 0.0)),
        lambda rig: rig.others["other"].walk_to((6, 0, 0)),
        lambda rig: rig.others["other"].kneel(),
        lambda rig: rig.world.remove("stage"),
    ],
    ids=["a push", "a goal", "a command", "no ground"],
)
def test_a_rig_at_rest_is_not_controlled_again_until_it_is_disturbed(disturb, monkeypatch):
    with Rig(RigConfig(scene=on_floor(block("stage", (2.0, 7.0), (0.0, 0.5))))) as rig:
        other, run = rig.add_rig("other", Pose((3.0, 0.0, 0.5))), Run(rig)
        run(330)
        with monkeypatch.context() as patch:
            patch.delattr(StandingController, "command")
            run(10)
        before = hips(other)
        disturb(rig)
        run(100)
        assert math.dist(before, hips(other)) > 0.1


def test_a_recording_is_scaled_to_the_rig(run, tmp_path):
    rows = [
        f"{t},{t},0,1.638,0,0,0,1,{t + 0.3},.2,1.1,0,0,0,1,{t + 0.3},-.2,1.1,0,0,0,1"
        for t in (0, 0.1)
    ]
    (tmp_path / "step.csv").write_text("\n".join([f"t,{HEADER}", *rows]))
    short = Measurements(1.4, 45)
    other = run.rig.add_rig("other", AHEAD, tmp_path / "step.csv", measurements=short)
    run(2)
    start = hips(other)
    assert start[2] == pytest.approx(0.53 * 1.4, abs=0.02)
    run(12)
    assert hips(other)[0] > start[0] + 0.02


@pytest.mark.parametrize(("loop", "sticks"), [(True, [0, 1, 1, 0, 1]), (False, [0, 1, 1, 0, 0])])
def test_tracking_that_ends_starts_again_or_lets_go_of_the_sticks(loop, sticks):
    tracking_input = TrackingInput(Measurements(), Script().sticks(2 / 144, left=(0, 1)), loop=loop)
    for stick in sticks:
        tracking_input.advance()
        assert tracking_input.tracking(0.0).controls[0].stick_y == stick


def test_a_hold_between_rigs_ends_when_one_is_removed(run):
    reaching = Script().press(RIGHT, grip=1.0)
    reaching.move(0.0, hands=(None, reaching.head((0.5, -0.05, 1.3), -65))).wait(1)
    run = Run(run.rig, reaching)
    other = run.rig.add_rig("other", facing_the_player(0.66), reaching)
    tick = run(4)
    assert tick.scene.bodies[tick.state.hands[RIGHT].holding].member.rig == "other"
    assert tick.scene.bodies[other.state.hands[RIGHT].holding].member.rig == "player"
    assert tick.state.hands[RIGHT].held_mass_kg == 65
    run.rig.rebuild(Measurements(1.8, 70))
    assert run(3).state.hands[RIGHT].holding != NO_BODY
    other.remove()
    assert run(3).state.hands[RIGHT].holding == NO_BODY


def test_a_prop_is_held_until_the_last_rig_lets_go():
    ours, theirs = (Script().press(RIGHT, grip=1.0).wait(0.05) for _ in range(2))
    hand = ours.ready[RIGHT].position
    place = facing_the_player(2 * hand[0] + 0.16, 2 * hand[1])
    ball = weight(1.0, vec.add(hand, (0.08, 0, 0)), radius_m=0.06)
    with Rig(RigConfig(scene=on_floor(ball))) as rig:
        other = rig.add_rig("other", place, theirs.wait(1))
        run = Run(rig, ours.press(RIGHT, grip=0.0).wait(1))
        assert run(4).state.hands[RIGHT].holding == other.state.hands[RIGHT].holding == FIRST_PROP
        assert run(8).state.hands[RIGHT].holding == NO_BODY
        assert not rig._physics.physics_scene.is_adrift(FIRST_PROP)
        other.remove()
        run(1)
        assert rig._physics.physics_scene.is_adrift(FIRST_PROP)


def test_a_rig_is_moved_sensed_and_dragged():
    gate = SceneBody("gate", "static", Pose((0, 4, 1)), (), sensors=(Sphere(0.3),))
    with Rig(RigConfig(scene=on_floor(gate))) as rig:
        other, run = rig.add_rig("other", AHEAD), Run(rig)
        run(3)
        rig.world.move("other", (0, 4, 0), quat.about(vec.Z, 1.0))
        run(3)
        assert hips(other)[:2] == pytest.approx((0, 4), abs=0.02)
        assert quat.heading_rad(other.state.segments[PELVIS].rotation) == pytest.approx(1, abs=0.02)
        assert ("gate", "entered", "other") in run.events
        assert other.balance == "balanced"
        other.die()
        run(3)
        rig.world.move("other", (5, 4, 0))
        run(2)
        rig.world.drag("other/chest", (0, 0, 0), (5, 4, 3))
        run(30)
        assert hips(other)[:2] == pytest.approx((5, 4), abs=0.2)
        assert hips(other)[2] > 1.2


def test_a_snapshot_continues_each_rig(run, tmp_path):
    walker, dying = run.rig.add_rig("walker", AHEAD), run.rig.add_rig("dying", Pose((0, 3, 0)))
    walker.walk_to((9, 0, 0))
    dying.die()
    run(40)
    run.rig.world.save(tmp_path / "saved.rig")
    assert "player/" not in (tmp_path / "saved.rig").read_text()
    with Rig(RigConfig(scene=load_scene(tmp_path / "saved.rig"))) as loaded:
        later = Run(loaded)
        later(1)
        for name, other in loaded.others.items():
            assert hips(other) == pytest.approx(hips(run.rig.others[name]))
        later(30)
        assert hips(loaded.others["walker"])[0] > hips(walker)[0] + 0.05
        assert hips(loaded.others["dying"])[2] < hips(dying)[2] - 0.05
        assert loaded.others["dying"].balance == "fallen"


@pytest.mark.long
def test_a_kneeling_rig_is_loaded_kneeling(run):
    other = run.rig.add_rig("other", AHEAD)
    other.kneel()
    run(220)
    with Rig(RigConfig(scene=run.rig.world.snapshot())) as loaded:
        later = Run(loaded)
        for _ in range(4):
            later(25)
            assert hips(loaded.others["other"]) == pytest.approx(hips(other), abs=0.02)
        assert later.events == []


def test_a_rig_that_falls_out_of_the_world_is_reclaimed():
    ledge = SceneBody("ledge", "static", Pose((0, 0, -0.01)), (Sphere(0.01),))
    config = RigConfig(scene=on_floor(ledge), settings={"reclaim_depth_m": 0.01})
    with Rig(config) as rig:
        rig.world.remove("floor")
        rig.add_rig("other", Pose((3, 0, -5)))
        run = Run(rig)
        assert run(38).state.bodies == ()
        assert ("other", "reclaimed", "") in run.events


def test_what_cannot_be_done_is_refused_at_once_and_changes_nothing(run):
    rig, world = run.rig, run.rig.world
    rig.add_rig("other", AHEAD)
    segment = {"rig": "r", "name": "head", "heightM": 1.75, "massKg": 65}
    stray = {"rig.sim.rigidbody": {}, "x.rig_nodes.segment": segment}
    refused = {
        "already in the scene": lambda: rig.add_rig("other", AHEAD),
        "other than player": lambda: rig.add_rig("player", AHEAD),
        "height is nan": lambda: rig.add_rig("a", AHEAD, measurements=Measurements(math.nan)),
        'rig "a": .*did you mean strength': lambda: rig.add_rig(
            "a", AHEAD, settings={"strenght": 2}
        ),
        'unknown setting "max_props"': lambda: rig.add_rig("a", AHEAD, settings={"max_props": 2}),
        'rig "a": .*missing.csv': lambda: rig.add_rig("a", AHEAD, "missing.csv"),
        "expected tracking": lambda: rig.add_rig("a", AHEAD, 7),
        "the goal is": lambda: rig.others["other"].walk_to((math.inf, 0, 0)),
        "is for a whole rig": lambda: world.remove("other/head"),
        "cannot take the action deactivate": lambda: world.deactivate("other"),
        "cannot take the action join": lambda: world.join("j", "ball", None, "other/head", AHEAD),
        "a segment of no rig": lambda: world.spawn(
            {"rig": "0.36.0", "entities": [{"id": "s", "components": stray}]}
        ),
    }
    for cause, attempt in refused.items():
        with pytest.raises(InputError, match=cause):
            attempt()
    run(1)
    assert run.events == [("other", "spawned", "")]


def test_an_engine_for_one_rig_says_so():
    pytest.importorskip("mujoco")
    config = RigConfig(settings={"engine": "mujoco"})
    with Rig(config) as rig, pytest.raises(InputError, match="mujoco holds only the player's rig"):
        rig.add_rig("other", AHEAD)


def held_by(rig, rig_id):
    index = rig.others[rig_id].state.hands[RIGHT].holding
    return None if index == NO_BODY else rig.scene.bodies[index].id


@pytest.mark.parametrize("held", ["prop", "player", "second"])
@pytest.mark.parametrize("source", ["python", "file", "deleted file"])
def test_a_snapshot_keeps_what_another_rig_holds(tmp_path, held, source):
    # A rig cannot start with its hand inside another, so it reaches out first.
    script, reach_s = Script(), 0.0 if held == "prop" else 0.2
    script.move(reach_s, hands=(None, script.head((0.5, -0.05, 1.3), -65))).wait(reach_s / 2)
    script.press(RIGHT, grip=1.0).wait(1)
    write_rows(tmp_path / "reach.csv", script)
    place = facing_the_player(0.66, 0.0 if held == "player" else 3.0)
    hand = place.apply((0.5, -0.05, 1.3))
    props = [weight(1.0, hand, radius_m=0.04)] if held == "prop" else []
    with Rig(RigConfig(scene=on_floor(*props))) as rig:
        rig.add_rig("other", place, script if source == "python" else tmp_path / "reach.csv")
        if held == "second":
            rig.add_rig("second", Pose((0, 3, 0)))
        Run(rig)(12 if held == "prop" else 60)
        before = held_by(rig, "other")
        rig.world.save(tmp_path / "saved.rig")
    assert before.startswith(props[0].id if props else held)
    if source == "deleted file":
        (tmp_path / "reach.csv").unlink()
    with Rig(RigConfig(scene=load_scene(tmp_path / "saved.rig"))) as loaded:
        later = Run(loaded)
        for _ in range(3):
            later(4)
            assert held_by(loaded, "other") == before


def test_a_snapshot_keeps_another_rigs_avatar(run, tmp_path):
    person = Measurements(avatar=Avatar(height_m=1.2))
    other = run.rig.add_rig("other", AHEAD, measurements=person)
    run(2)
    run.rig.world.save(tmp_path / "saved.rig")
    with Rig(RigConfig(scene=load_scene(tmp_path / "saved.rig"))) as loaded:
        Run(loaded)(10)
        assert loaded.others["other"].state.centre_of_mass == pytest.approx(
            other.state.centre_of_mass, abs=0.01
        )


@pytest.mark.parametrize("source", ["file", "list"])
def test_a_snapshot_goes_on_playing_a_rigs_tracking_in_an_empty_folder(run, tmp_path, source):
    script = Script().move(0.3, hands=(None, Script().head((0.5, -0.2, 1.5), -65)))
    write_rows(tmp_path / "wave.csv", script)
    tracking = tmp_path / "wave.csv" if source == "file" else list(script)
    other = run.rig.add_rig("other", AHEAD, tracking, measurements=Measurements(1.6), loop=True)
    run(14)
    run.rig.world.save(tmp_path / "saved.rig")
    run(56)
    (tmp_path / "wave.csv").unlink()
    assert "wave.csv" not in (tmp_path / "saved.rig").read_text()
    with Rig(RigConfig(scene=load_scene(tmp_path / "saved.rig"))) as loaded:
        loaded.world.save(tmp_path / "saved.rig")
    with Rig(RigConfig(scene=load_scene(tmp_path / "saved.rig"))) as loaded:
        Run(loaded)(56)
        hands = (rig.state.segments[HANDS[RIGHT]] for rig in (other, loaded.others["other"]))
        assert math.dist(*(hand.position for hand in hands)) < 0.03


def test_a_snapshot_does_not_return_to_a_source_that_track_replaced(run, tmp_path):
    write_rows(tmp_path / "walk.csv", Script().sticks(1.0, left=(0.0, 1.0)))
    other = run.rig.add_rig("other", AHEAD, tmp_path / "walk.csv")
    other.track(next(iter(Script())))
    run(5)
    with Rig(RigConfig(scene=run.rig.world.snapshot())) as loaded:
        Run(loaded)(60)
        assert loaded.others["other"].state.centre_of_mass[0] == pytest.approx(3.0, abs=0.1)


def test_tracking_too_long_for_a_snapshot_is_named_by_its_path(run, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("rig_nodes.npc.stored_tracking.MAX_STORED_S", 0.5)
    write_rows(tmp_path / "long.csv", Script().wait(1.0))
    run.rig.add_rig("other", AHEAD, tmp_path / "long.csv")
    run.rig.world.save(tmp_path / "saved.rig")
    assert 'rig "other": its tracking is not saved' in caplog.text
    assert "long.csv" in (tmp_path / "saved.rig").read_text()
