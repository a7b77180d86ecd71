"""The running world. Edits from any thread collect in a draft, which the next step commits."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.errors import InputError
from rig_nodes.files import SCENE_SUFFIXES, check_suffix, written_whole
from rig_nodes.npc.stored_tracking import with_stored_tracking
from rig_nodes.plugins.config import RigConfig
from rig_nodes.scene.changes import REQUESTED, SceneChange, TimedForce
from rig_nodes.scene.document.saving import document_text
from rig_nodes.scene.editor import SceneEditor
from rig_nodes.scene.limits import check_layers, check_size
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.collisions import Impact
from rig_nodes.signals.events import RESPAWN, EventRow
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.sound import Cue
from rig_nodes.signals.stages import PhysicsStage, WorldSettings
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.signals.texts import Texts
from rig_nodes.signals.world import (
    PLAYER,
    Changes,
    Drag,
    SceneEdit,
    SceneEvent,
    SceneItem,
)
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.world import blows, items
from rig_nodes.world.added_rig import RECORDED_ACTIONS, AddedRig
from rig_nodes.world.contact_reports import ContactReports
from rig_nodes.world.deployment import deploy_edit, self_contained, unused_id
from rig_nodes.world.editor import Editor
from rig_nodes.world.edits import numbers
from rig_nodes.world.effects import Effects
from rig_nodes.world.event_log import EventLog
from rig_nodes.world.out_of_bounds import OutOfBounds
from rig_nodes.world.queries import Queries
from rig_nodes.world.rig_drivers import RigDrivers
from rig_nodes.world.rig_edits import (
    check_rigs,
    check_several_rigs,
    give_tracking,
    prepare_with_rigs,
)
from rig_nodes.world.subscribers import Subscribers
from rig_nodes.world.timed_forces import apply_forces

_TICKS_BETWEEN_RECLAIMS = 36
_PLAYER_MARGIN_M = 0.6
"""Round the player's joints: a limb's length, plus a hand's travel while a prop wakes."""


def _settings(config: RigConfig) -> WorldSettings:
    given = config.stage_settings("engine").model_dump(include=set(WorldSettings.model_fields))
    return WorldSettings(**given)


def check_scene(config: RigConfig) -> None:
    """Refuses a scene that is too large or unsupported, before an engine loads it."""
    check_size(config.scene.bodies, config.scene.joints, _settings(config).max_props)
    check_layers(config.scene.bodies)
    check_rigs(config.scene.bodies, config)
    if not _settings(config).first_player:
        check_several_rigs("a world with no first player", config)
    _engine_check(config)(config.scene)


def _engine_check(config: RigConfig) -> Callable[[Scene], object]:
    """The engine's own check for features that it does not support, if it has one."""
    return getattr(config.stage_class("engine"), "check_scene", lambda _: None)


class World(Editor, Queries):
    """Edits, lists and saves the scene while a rig runs.

    Bodies and joints are found by id or name. A character's id can stand for a body. An invalid
    edit raises an InputError at once.
    """

    def __init__(self, stage: PhysicsStage, config: RigConfig) -> None:
        self._lock = threading.RLock()
        self._commits = 0
        self.scene_events: Subscribers[SceneEvent] = Subscribers()
        self.impacts: Subscribers[Impact] = Subscribers()
        self.cues: Subscribers[Cue] = Subscribers()
        self.steps: Subscribers[MuscleCommand] = Subscribers()
        """Given the first player's command of each step, after every other callback."""

        self._changes: Subscribers[Changes] = Subscribers()
        self._movement_callbacks: list[Callable[[int, list[SceneItem]], object]] = []
        self.start(stage, config)

    def start(self, stage: PhysicsStage, config: RigConfig) -> None:
        """Forgets all but the callbacks, and takes a new engine. Call it inside `together`."""
        self._stage, self._physics_scene, settings = stage, stage.physics_scene, _settings(config)
        self._max_props, self._check_scene = settings.max_props, _engine_check(config)
        self._timed_forces: tuple[TimedForce, ...] = ()
        self._event_log = EventLog()
        self.rigs = RigDrivers(stage, config, has_first_player=settings.first_player)
        self._out_of_bounds = OutOfBounds(stage.scene.gravity_m_s2, settings.reclaim_depth_m)
        self._out_of_bounds.include(stage.scene.bodies)
        self._room = stage.scene.spawn
        self._edits: tuple[SceneEdit, ...] = ()
        self._drag: Drag | None = None
        self._sensed: set[tuple[int, int]] = set()
        self._reported: dict[str, tuple[float, ...]] = {}
        self._contact_reports = ContactReports(stage, self.impacts, self.cues)
        self._effects = Effects(self._physics_scene)
        self._draft = self._new_draft()
        self._draft.notes = tuple(
            SceneChange(j.id, REQUESTED) for j in stage.scene.joints if j.active
        )
        self._before_step: Callable[[int], object] | None = None
        # Recorders and replays wrap the engine, which is how they reach both runners' worlds.
        if attach := getattr(stage, "attach_world", None):
            attach(self)

    @property
    def draft(self) -> SceneEditor:
        """The scene with the edits that wait for the next step. Read it inside `together`."""
        return self._draft

    @contextmanager
    def together(self) -> Iterator[None]:
        """Makes the block's edits take effect in one tick, or not at all if it raises."""
        with self._lock:
            before, commits = (self._draft.copy(), self._edits), self._commits
            try:
                yield
            except BaseException:
                # A step inside the block has already committed the earlier edits.
                if self._commits == commits:
                    self._draft, self._edits = before
                raise

    def edit(self, edits: Iterable[SceneEdit]) -> list[str]:
        """Applies all of the edits or none. Returns the ids of what they create."""
        edits = tuple(map(self_contained, edits))
        prepared = [self._effects.prepare(e) or prepare_with_rigs(e, self.rigs) for e in edits]
        with self.together():
            self._edits += edits
            before = self._draft.scene
            made = [made for each in prepared for made in each(self._draft) or ()]
            if self._draft.scene is not before:
                self._check_scene(self._draft.scene)
            return made

    def amend(self, change: Callable[[SceneEditor], object], *recorded_as: SceneEdit) -> None:
        """Changes the draft directly. A recording holds only the edits that are given with it."""
        with self.together():
            self._edits += recorded_as
            change(self._draft)

    def deploy(
        self,
        model: Path | str,
        character_id: str | None = None,
        pose: Pose = ORIGIN,
        profile: Path | str | None = None,
    ) -> str:
        """Adds a model as a ragdoll at a pose. Returns its id, by default the file's name."""
        from rig_nodes.character.character import load_character  # Slow to import.

        character = load_character(model, profile)
        if character_id is None:
            with self._lock:
                character_id = unused_id(model, {*self._draft.characters(), *self._draft.indices})
        self.edit([deploy_edit(character, character_id, pose)])
        return character_id

    def drag(self, body: str, point_on_body: Sequence[float], goal: Sequence[float]) -> None:
        """Pulls a point of a dynamic body toward a goal. Other kinds of body ignore it."""
        drag = Drag(body, numbers("the point", point_on_body, 3), numbers("the goal", goal, 3))
        with self._lock:
            self._drag = drag

    def let_go(self) -> None:
        self.drag("", vec.ZERO, vec.ZERO)

    def replay(self, changes: Changes) -> None:
        """Repeats what `on_changes` reported."""
        for edit in changes.edits:
            if edit.action in RECORDED_ACTIONS:
                self.amend(AddedRig.of(edit).prepare(self.rigs, edit.action), edit)
            else:
                self.edit([edit])
        if changes.drag:
            self.drag(*changes.drag)
        for rig, tracking in changes.rig_tracking.items():
            # A run that repeats no edits lacks the rigs that they added.
            with self._lock, suppress(InputError):
                give_tracking(self._draft, self.rigs, rig, tracking)
        with self._lock:
            self.rigs.given_commands.update(changes.rig_commands)

    @property
    def texts(self) -> Texts:
        """The signs and messages of the last step. It is the same object until they change."""
        return self._effects.feedback.texts

    def snapshot(self) -> Scene:
        """The current world and player, as a scene that a `RigConfig` can continue from."""
        with self._lock:
            scene, rig = items.snapshot(self._draft, self._physics_scene), self._stage.rig_state()
            scene = self._effects.drives.in_snapshot(scene)
            return self.rigs.snapshot(replace(scene, spawn=self._room, rig=rig))

    def prepare_save(self) -> Callable[[], str]:
        """Takes a snapshot. The result makes its document, which is slow and needs no lock."""
        with self._lock:
            snapshot, inputs = self.snapshot(), self.rigs.tracking_inputs(self._draft)
        return lambda: document_text(with_stored_tracking(snapshot, inputs))

    def save(self, path: Path | str) -> None:
        """Writes the snapshot as a scene document. The file is replaced atomically."""
        check_suffix(Path(path), "a snapshot", SCENE_SUFFIXES)
        text = self.prepare_save()()
        with written_whole(Path(path)) as partial:
            partial.write_text(text, encoding="utf-8")

    def on_event(self, callback: Callable[[SceneEvent], object]) -> None:
        self.scene_events.add(callback)

    def on_movement(self, callback: Callable[[int, list[SceneItem]], object]) -> None:
        """Registers a callback for each tick's active joints that moved."""
        self._movement_callbacks.append(callback)

    def on_impact(self, callback: Callable[[Impact], object]) -> None:
        """Registers a callback for each impact between any two bodies."""
        self.impacts.add(callback)

    def on_sound(self, callback: Callable[[Cue], object]) -> None:
        """Registers a callback for each sound that starts or changes."""
        self.cues.add(callback)

    def on_changes(self, callback: Callable[[Changes], object]) -> None:
        self._changes.add(callback)

    def before_step(self, callback: Callable[[int], object]) -> None:
        """Lets a replay make edits that take effect in the tick that it is called with."""
        self._before_step = callback

    def step(self, tick: int, command: MuscleCommand) -> BodyState:
        """Commits the edits and steps the engine. Callbacks then run, outside the lock."""
        with self._lock:
            if self._before_step:
                self._before_step(tick)
            edits, drag = self._edits, self._drag
            self._commit(tick)
            rig_tracking, rig_commands = self.rigs.drive(tick)
            state = self._with_respawn(self._stage.step(tick, command))
            self._event_log.write(self.rigs.observe(state, self._draft, self._with_respawn))
            self._observe(state)
            if not (feedback := self._effects.feedback).is_idle:
                feedback.add_vibrations(self.rigs.states)
                state = self.rigs.states[PLAYER_RIG]
                feedback.advance(tick)
            events = self._event_log.take(tick)
            moved = self.moved_joints() if self._movement_callbacks else []
            npcs = self.rigs.npcs
            impacts = self._contact_reports.collect(
                tick, self.rigs.states, edits, has_npcs=bool(npcs)
            )
            if impacts:
                blows.strike(npcs, self._draft, impacts)
        if self._changes and (edits or drag or rig_tracking or rig_commands):
            self._changes.send([Changes(tick, edits, drag, rig_tracking, rig_commands)])
        self.scene_events.send(events)
        for on_movement in self._movement_callbacks if moved else ():
            on_movement(tick, moved)
        self._contact_reports.send()
        if self.steps:
            self.steps.send([command])
        return state

    def _new_draft(self) -> SceneEditor:
        physics_scene = self._physics_scene
        return SceneEditor(
            physics_scene.scene, physics_scene.removed, physics_scene.described, self._max_props
        )

    def _commit(self, tick: int) -> None:
        draft, physics_scene = self._draft, self._physics_scene
        self.rigs.update_draft(draft)
        edits, self._edits, self._commits = self._edits, (), self._commits + 1
        if draft.notes or draft.scene is not physics_scene.scene:
            if draft.scene is not physics_scene.scene:
                bodies = draft.scene.bodies
                self._out_of_bounds.include(
                    bodies[index] for index in (*draft.added, *draft.placed)
                )
                physics_scene.update(draft.scene, draft.removed, draft.placed)
                self._effects.follow_scene(draft)
                self._reported = {
                    k: v for k, v in self._reported.items() if k in physics_scene.engaged
                }
            self.rigs.sync(tick, draft.orders)
            self._event_log.write(draft.notes)
            self._event_log.settle(physics_scene.scene.joints, physics_scene.engaged)
            self._draft = self._new_draft()
            for push in draft.pushes:
                physics_scene.push(push.body, vec.scale(push.impulse_n_s, TICK_RATE_HZ), push.point)
                blows.push(self.rigs.npcs, draft, push)
            self._timed_forces += draft.efforts
        if edits:
            self._effects.apply(edits, self._draft)
        if self._effects.drives.paths:
            self._event_log.write(self._effects.advance_paths())
        if self._timed_forces:
            self._timed_forces = apply_forces(self._timed_forces, physics_scene)
        if self._drag:
            (body, point, goal), self._drag = self._drag, None
            physics_scene.drag(None)
            with suppress(InputError):
                for index in self._draft.find_bodies(body)[:1] if body else ():
                    part = physics_scene.scene.bodies[index].character
                    if part is None or part.dynamics.can_drag:
                        physics_scene.drag((index, point, goal))

    def _with_respawn(self, state: BodyState) -> BodyState:
        """Adds the event on which ground control returns a player who fell out of the world."""
        spawn = self._stage.scene.spawn.position
        if state.tick % _TICKS_BETWEEN_RECLAIMS or not self._out_of_bounds.is_below(
            state.centre_of_mass, spawn
        ):
            return state
        event = EventRow(RESPAWN, PELVIS, NO_BODY, NO_BODY, spawn, 0.0)
        return replace(state, events=(*state.events, event))

    def _observe(self, state: BodyState) -> None:
        """Reports sensor events, and removes broken joints and fallen bodies."""
        draft, physics_scene, bodies = (
            self._draft,
            self._physics_scene,
            self._physics_scene.scene.bodies,
        )
        self._room = state.room
        along = list(zip(*(segment.position for segment in state.segments), strict=True))
        physics_scene.player_bounds = [
            *(min(each) - _PLAYER_MARGIN_M for each in along),
            *(max(each) + _PLAYER_MARGIN_M for each in along),
        ]
        for joint_id in physics_scene.broken:
            self._event_log.write([SceneChange(joint_id, "broken")])
            draft.remove(physics_scene.engaged[joint_id])
        if state.tick % _TICKS_BETWEEN_RECLAIMS == 0:
            for index in self._out_of_bounds.fallen(state.bodies, physics_scene.scene):
                body = bodies[index]
                if body.id in draft.indices and not body.trail:
                    whole = draft.characters()[body.character.id] if body.character else [index]
                    main = [each for each in whole if not bodies[each].trail]
                    if all(
                        physics_scene.is_adrift(each) and not bodies[each].anchor for each in main
                    ):
                        for each in main:
                            draft.remove(each, "reclaimed")
        before, self._sensed = self._sensed, physics_scene.sensed()
        for sensor, other in sorted(before ^ self._sensed):
            change = "left" if (sensor, other) in before else "entered"
            visitor = "player" if other == PLAYER else bodies[other].id
            self._event_log.write([SceneChange(bodies[sensor].id, change, visitor)])
