from itertools import islice

import pytest

from rig_nodes import Game, InputError, Measurements, Pose, Rig, RigConfig
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.render.figures.figure_set import FigureSet
from rig_nodes.render.frame_state import frame_state_of
from rig_nodes.render.gl.primitives import pose_table
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.tools.trials.equipment import RIGHT, weight
from rig_nodes.tools.trials.scene_parts import FIRST_PROP, on_floor
from rig_nodes.tracking.sources.script import Script
from rig_nodes.world import first_player

STANDING = next(iter(Script()))
HOLDING = Script().press(RIGHT, grip=1.0).wait(10)
WITH_A_WEIGHT = RigConfig(scene=on_floor(weight(1.0, HOLDING.ready[RIGHT].position)))


class RigWithOutage(Rig):
    """While `is_cut`, physics gets no new command of the first player's."""

    is_cut = False

    def _deliver(self, command):
        self._delivered = self._delivered if self.is_cut else command
        return self._delivered


def run(rig, script, ticks):
    for tracking in islice(script, ticks):
        for player in rig.other_players.values():
            player.track(STANDING)
        tick = rig.step(tracking)
    return tick


def events_of(rig):
    events = []
    rig.world.on_event(lambda event: event.id == "player" and events.append(event.change))
    return events


def rigs_in_view(tick):
    present = (tick.scene.bodies[at] for at, _ in tick.state.bodies)
    return {body.member.rig for body in present if body.member and body.shapes}


@pytest.fixture
def short_patience(monkeypatch):
    monkeypatch.setattr(first_player, "LETS_GO_AFTER_TICKS", 30)
    monkeypatch.setattr(first_player, "REMOVED_AFTER_TICKS", 50)


def test_among_others_a_silent_first_player_lets_go_vanishes_and_returns(short_patience):
    with RigWithOutage(WITH_A_WEIGHT) as rig:
        script, events = iter(HOLDING), events_of(rig)
        rig.add_player("bob", Pose((0.0, 3.0, 0.0)))
        run(rig, script, 30)
        rig.is_cut = True
        assert run(rig, script, 30).state.hands[RIGHT].holding == FIRST_PROP
        assert run(rig, script, 5).state.hands[RIGHT].holding == NO_BODY
        assert rigs_in_view(rig.tick_of("bob")) == {"player"}

        gone = run(rig, script, 100).state
        assert (gone.is_absent, events) == (True, ["vanished"])
        assert rigs_in_view(rig.tick_of("bob")) == set()
        assert dict(gone.bodies)[FIRST_PROP].position[2] < 0.2
        assert rig.world.ray((-1.0, 0.0, 1.0), (1.0, 0.0, 0.0)) is None

        rig.is_cut = False
        back = run(rig, script, 100).state
        assert (back.is_absent, back.grounded, events) == (False, True, ["vanished", "spawned"])
        hips = back.segments[PELVIS].position
        assert hips == pytest.approx(gone.segments[PELVIS].position, abs=0.05)
        assert rigs_in_view(rig.tick_of("bob")) == {"player"}


def test_alone_a_silent_first_player_holds_on(short_patience):
    with RigWithOutage(WITH_A_WEIGHT) as rig:
        run(rig, script := iter(HOLDING), 30)
        rig.is_cut = True
        state = run(rig, script, 80).state
        assert (state.is_absent, state.hands[RIGHT].holding) == (False, FIRST_PROP)


def test_the_first_player_is_removed_like_any_other_and_the_bag_replays(rig, tmp_path):
    with Rig(WITH_A_WEIGHT, record=tmp_path / "bag") as world:
        script, events = iter(HOLDING), events_of(world)
        world.add_player("bob", Pose((0.0, 3.0, 0.0)))
        run(world, script, 30)
        world.world.remove("player")
        world.rebuild(Measurements(1.6, 50.0))
        tick = run(world, script, 90)
        assert (tick.state.is_absent, events) == (True, ["removed"])
        assert dict(tick.state.bodies)[FIRST_PROP].position[2] < 0.2
        assert world.world.snapshot().rig is None
        skeleton = world.world.skeleton("bob")
        figures = FigureSet(skeleton, (), blocking=True)
        assert not len(
            figures.posed(frame_state_of(skeleton, tick.state, None), pose_table([])).rows
        )
        world.reset()
        assert not run(world, iter(HOLDING), 2).state.is_absent
    assert "replay      exact" in rig(f"run --input {tmp_path}/bag")[1]


def test_without_a_first_player_the_first_to_join_takes_the_spawn_point():
    class Greeting(Game):
        def on_join(self, player):
            joined.append(player.id)

    joined = []
    with Rig(RigConfig(settings={"first_player": False})) as rig:
        rig.attach_game(Greeting)
        script = iter(HOLDING)
        assert run(rig, script, 3).state.is_absent
        bob = rig.add_player("bob")
        run(rig, script, 30)
        assert bob.state.grounded
        assert bob.state.room.position == pytest.approx((0, 0, 0), abs=0.01)
    assert joined == ["bob"]


def test_an_engine_for_one_rig_needs_its_first_player():
    pytest.importorskip("mujoco")
    with pytest.raises(InputError, match="mujoco holds only the player's rig"):
        Rig(RigConfig(settings={"engine": "mujoco", "first_player": False}))
