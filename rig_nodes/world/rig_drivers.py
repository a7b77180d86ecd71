"""Keeps a driver for each NPC and each player who has joined, and runs them in every step."""

from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.plugins.config import RigConfig
from rig_nodes.scene.changes import SceneChange
from rig_nodes.scene.document.source_edits import without
from rig_nodes.scene.editor import SceneEditor
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import PLAYER_RIG, NpcRole, RigCommand, RigMember
from rig_nodes.scene.rig_bodies import player_bodies, role_of, seen_by
from rig_nodes.scene.rig_state import RigState
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import PhysicsStage, Presence
from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial.pose import Pose
from rig_nodes.world.first_player import FirstPlayer
from rig_nodes.world.joining_place import joining_place

if TYPE_CHECKING:
    from rig_nodes.npc.driver import Driver
    from rig_nodes.npc.tracking_input import TrackingInput
    from rig_nodes.world.player_driver import PlayerDriver


class RigDrivers:
    def __init__(self, stage: PhysicsStage, config: RigConfig, *, has_first_player: bool) -> None:
        self._stage, self.config = stage, config
        self.first = FirstPlayer(is_wanted=has_first_player)
        self.npcs: dict[str, Driver] = {}
        self.players: dict[str, PlayerDriver] = {}
        self.states: dict[str, BodyState] = {}
        """Of every rig after the last step, the first player's too."""

        self.given_tracking: dict[str, Tracking] = {}
        self.given_commands: dict[str, MuscleCommand] = {}
        """What the players have sent for the coming step."""

        self._first_person: Measurements | None = None
        self._presence: Presence = "playing"
        """The first player's, as the engine has it."""

        self._scenes_seen: dict[str, tuple[Scene, Scene]] = {}
        self._reserved: list[tuple[NpcRole, TrackingInput]] = []
        self._pelvises: dict[str, int] = {}
        self._updated_scene: Scene | None = None

    @property
    def drivers(self) -> "dict[str, Driver | PlayerDriver]":
        return {**self.npcs, **self.players}

    @staticmethod
    def players_in(draft: SceneEditor) -> list[str]:
        members = (draft.scene.bodies[at].member for at in draft.indices.values())
        return [member.rig for member in members if member and member.is_player]

    def joining_place(self, draft: SceneEditor, promised: Iterable[Pose] = ()) -> Pose:
        first, spawn = self._stage.rig_state(), draft.scene.spawn
        members = ((at, draft.scene.bodies[at].member) for at in draft.indices.values())
        taken = [draft.body(at).pose.position for at, m in members if m and m.role]
        if self.first.presence != "absent":
            taken.append(first.pelvis.position if first else spawn.position)
        taken += (place.position for place in promised)
        return joining_place(spawn, taken, self._stage.physics_scene.cast)

    def scene_seen_by(self, player: str) -> Scene:
        """What a player's renderer should draw. It is the same object until the scene changes."""
        scene, known = self._stage.scene, self._scenes_seen.get(player)
        if known is None or known[0] is not scene:
            known = self._scenes_seen[player] = scene, seen_by(scene, player)
        return known[1]

    def reserve_tracking(self, role: NpcRole, tracking_input: "TrackingInput") -> None:
        """Sets the tracking of a rig that the next step will add."""
        self._reserved.append((role, tracking_input))

    def tracking_input(self, member: RigMember) -> "TrackingInput":
        """The tracking of a rig that exists, or that the next step will add."""
        from rig_nodes.npc.tracking_input import tracking_input_of

        assert member.role is not None
        driver = self.npcs.get(member.rig)
        if driver and driver.role is member.role:
            return driver.tracking_input
        for role, tracking_input in self._reserved:
            if role is member.role:
                return tracking_input
        self.reserve_tracking(member.role, tracking_input_of(member, self.config))
        return self._reserved[-1][1]

    def update_draft(self, draft: SceneEditor) -> None:
        """Keeps the first player's segments in a draft that has other rigs, and only there."""
        if draft.orders and any(order.rig == PLAYER_RIG for order in draft.orders):
            self.first.leave()
        person = None if self.first.presence == "absent" else self._person()
        is_same_body = not self._pelvises or self._first_person is person
        if draft.scene is self._updated_scene and is_same_body:
            return
        remove_orphaned_segments(draft)
        bodies = draft.scene.bodies
        members = {at: m.rig for at in draft.indices.values() if (m := bodies[at].member)}
        players = tuple(at for at, rig in members.items() if rig == PLAYER_RIG)
        if person is None or len(members) == len(players):
            if players:
                _remove_segments(draft, players)
        elif not players:
            draft.add_bodies(player_bodies(person))
        elif not is_same_body:
            replace_segments(draft, players[PELVIS], player_bodies(person))
        self._first_person, self._updated_scene = person, draft.scene

    def _person(self) -> Measurements:
        return self._stage.rigs.person_of(PLAYER_RIG)

    def sync(self, tick: int, orders: Iterable[RigCommand]) -> None:
        """Adds and removes drivers to match a committed draft, and passes on its orders."""
        physics_scene = self._stage.physics_scene
        gone, bodies = set(physics_scene.removed), physics_scene.scene.bodies
        now = {body.id: at for at, body in enumerate(bodies) if _is_rig(body) and at not in gone}
        before, self._pelvises = self._pelvises, now
        for rig in [rig for rig, at in before.items() if now.get(rig) != at]:
            for each in (self.npcs, self.players, self.states, self._scenes_seen):
                each.pop(rig, None)
            self._stage.rigs.remove(rig)
        for rig, at in now.items():
            if player := self.players.get(rig):
                self._update(player, role_of(bodies[at])[0])
            elif rig not in self.npcs:
                self._add(tick, bodies[at])
        self._reserved = []
        for order in orders:
            if driver := self.drivers.get(order.rig):
                driver.accept(order)

    def _update(self, player: "PlayerDriver", member: RigMember) -> None:
        if member is not player.member:
            skeleton = player.skeleton
            player.become(member)
            if player.skeleton is not skeleton:
                self._stage.rigs.rebuild(member.rig, player.skeleton)

    def _add(self, tick: int, pelvis: SceneBody) -> None:
        from rig_nodes.npc.driver import Driver
        from rig_nodes.world.player_driver import PlayerDriver

        gravity_m_s2, rig, (member, _) = self._stage.scene.gravity_m_s2, pelvis.id, role_of(pelvis)
        driver: Driver | PlayerDriver
        if member.is_player:
            driver = self.players[rig] = PlayerDriver(
                pelvis, self._pelvises[rig], gravity_m_s2, tick
            )
            driver.give(tick, self.given_tracking.get(rig), self.given_commands.get(rig))
        else:
            driver = self.npcs[rig] = Driver(pelvis, gravity_m_s2, self.tracking_input(member))
        self._stage.rigs.add(
            rig,
            driver.skeleton,
            driver.command(tick),
            leg_collision=driver.leg_collision,
            saved=driver.saved,
        )

    def drive(self, tick: int) -> tuple[dict[str, Tracking], dict[str, MuscleCommand]]:
        """Sends each rig's command for the coming step. Returns the inputs that were new."""
        tracking, commands = self.given_tracking, self.given_commands
        self.given_tracking, self.given_commands = {}, {}
        if self.first.presence != self._presence:
            self._stage.rigs.first_presence = self._presence = self.first.presence
        for rig, player in self.players.items():
            player.give(tick, tracking.get(rig), commands.get(rig))
            self._stage.rigs.drive(rig, player.command(tick))
        for rig, npc in self.npcs.items():
            self._stage.rigs.drive(rig, npc.command(tick))
            if new := npc.tracking_input.take_new():
                tracking[rig] = new
        return tracking, commands

    def observe(
        self, first: BodyState, draft: SceneEditor, with_respawn: Callable[[BodyState], BodyState]
    ) -> Sequence[SceneChange]:
        """Gives each driver its state, and removes players who have vanished. Returns events."""
        states, changes = self.states, self.first.observe(first, is_alone=not self.players)
        states[PLAYER_RIG] = first
        for rig, player in self.players.items():
            states[rig] = player.state = with_respawn(self._stage.rigs.state_of(rig))
            if player.has_vanished:
                draft.remove(self._pelvises[rig], "vanished")
                remove_orphaned_segments(draft)
        for rig, npc in self.npcs.items():
            states[rig] = self._stage.rigs.state_of(rig)
            changes += [SceneChange(rig, change) for change in npc.observe(states[rig])]
        return changes

    def tracking_inputs(self, draft: SceneEditor) -> "dict[str, TrackingInput]":
        """A copy of each rig's tracking input, which later steps do not change."""
        members = (draft.scene.bodies[at].member for at in draft.indices.values())
        return {
            m.rig: copy(self.tracking_input(m)) for m in members if m and m.role and not m.is_player
        }

    def snapshot(self, scene: Scene) -> Scene:
        """The scene with each NPC's current state, and without the players' segments."""
        joined = {body.id for body in scene.bodies if body.member and body.member.is_player}
        kept = [b for b in scene.bodies if not (b.member and b.member.rig in joined)]
        bodies = [b for b in kept if not (b.member and b.member.rig == PLAYER_RIG)]
        ids = {body.id for body in (*bodies, *player_bodies(Measurements()))}
        for at, body in enumerate(bodies):
            driver = self.npcs.get(body.id)
            if body.member and driver and body.member.role is driver.role:
                saved = _holding_only(self._stage.rigs.saved_state_of(body.id), ids)
                member = replace(body.member, role=driver.role_with_progress(saved))
                bodies[at] = replace(body, pose=saved.pelvis, member=member)
        return replace(scene, bodies=tuple(bodies), rig=scene.rig and _holding_only(scene.rig, ids))


def replace_segments(draft: SceneEditor, pelvis: int, segments: Sequence[SceneBody]) -> None:
    """Gives a rig's bodies another size. They keep their indices, so what holds them holds on."""
    bodies = draft.scene.bodies
    segments = (replace(segments[PELVIS], name=bodies[pelvis].name), *segments[1:])
    after = bodies[pelvis + len(segments) :]
    draft.scene = replace(draft.scene, bodies=(*bodies[:pelvis], *segments, *after))


def remove_orphaned_segments(draft: SceneEditor) -> None:
    """Removes the segments of rigs whose pelvis has been removed."""
    bodies = draft.scene.bodies
    members = {at: m.rig for at in draft.indices.values() if (m := bodies[at].member)}
    present = {PLAYER_RIG, *(rig for at, rig in members.items() if _is_rig(bodies[at]))}
    remains = {at: rig for at, rig in members.items() if rig not in present}
    if remains:
        _remove_segments(draft, remains)
        source = draft.scene.source
        draft.scene = replace(
            draft.scene, source=source and without(source, (), {*remains.values()})
        )


def _remove_segments(draft: SceneEditor, indices: Collection[int]) -> None:
    """With no event for each. The scene becomes a new object, so that the engine is updated."""
    draft.removed += tuple(indices)
    draft.indices = {each: at for each, at in draft.indices.items() if at not in indices}
    draft.scene = replace(draft.scene)


def _is_rig(body: SceneBody) -> bool:
    return body.member is not None and body.member.role is not None


def _holding_only(state: RigState, ids: set[str]) -> RigState:
    return replace(state, attachments={k: v for k, v in state.attachments.items() if v.body in ids})
