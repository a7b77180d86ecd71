"""Produces the muscle commands of one non-player rig."""

from dataclasses import replace
from typing import Literal

from rig_nodes.anatomy.segments import LEG_SEGMENTS, PELVIS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.npc.blow import Blow
from rig_nodes.npc.flinch import Flinch
from rig_nodes.npc.off_feet_controller import OffFeetController
from rig_nodes.npc.pose_command import PoseCommand
from rig_nodes.npc.rest import Rest, repeated
from rig_nodes.npc.role_setup import config_of, has_leg_collision
from rig_nodes.npc.stamina import Stamina
from rig_nodes.npc.standing_controller import StandingController, transformed
from rig_nodes.npc.tracking_input import TrackingInput, saved_form, with_arms_out, without_sticks
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import NpcProgress, NpcRole, PostureCommand, RigCommand
from rig_nodes.scene.rig_bodies import role_of, start_of, upright
from rig_nodes.scene.rig_state import RigState
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import TrueBodyStage
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN
from rig_nodes.spatial.scalar import move_toward, smoothstep
from rig_nodes.spatial.vec import Vec3

BalanceState = Literal["balanced", "stumbling", "fallen"]

_STARTLING_S, _CALMING_S = 0.3, 0.7
_SETTLING_TICKS = 8
"""Impacts are found from the last few ticks, which a new rig does not have."""

_BEARINGS: dict[str, PostureCommand] = {"arise": "arise", "kneel": "kneel", "die": "die"}


class Driver:
    """Switches between the standing and off-feet controllers.

    The rig's tracking is paused while it stumbles, kneels or lies.
    """

    def __init__(
        self, pelvis: SceneBody, gravity_m_s2: Vec3, tracking_input: TrackingInput
    ) -> None:
        member, self.role = role_of(pelvis)
        room, progress = start_of(pelvis)
        self.saved = progress.body if progress else None
        self._config = config_of(member, Scene((), gravity_m_s2, room, self.saved))
        self.skeleton, self.leg_collision = Skeleton(member.person), has_leg_collision(self._config)
        self.tracking_input = tracking_input
        self._true_body: TrueBodyStage = self._config.build_stage("true_body")
        self._standing = StandingController(self._config, steady=self.role.steady)
        self._off_feet: OffFeetController | None = None
        sensitivity = getattr(self._config.stage_settings("muscle_controller"), "fatigue", 1.0)
        self.stamina = Stamina(self.skeleton.measurements.mass_kg, sensitivity)
        self._flinch, self._rest = Flinch(self.skeleton), Rest()
        self._posture, self._goal = self.role.posture, progress.goal if progress else None
        self._starts_down = progress is not None and progress.fallen
        if progress:
            self.tracking_input.skip(progress.played_ticks)
        self._moves: list[RigCommand] = []
        self._ticks, self._target_ticks, self._startle = 0, 0, 0.0
        self._room_from_tracked = ORIGIN
        self._last: MuscleCommand | None = None
        self._changes: list[str] = []
        self.state: BodyState | None = None
        self.balance: BalanceState = "fallen" if self._starts_down else "balanced"

    @property
    def status(self) -> str:
        return self.balance

    def accept(self, order: RigCommand) -> None:
        if order.command == "move":
            self._moves.append(order)
        elif order.command == "walk_to":
            if self._posture != "die":
                self._posture, self._goal = "arise", order.point
        else:
            self._posture, self._goal = _BEARINGS[order.command], None

    def take_blow(self, blow: Blow) -> None:
        """A steady rig ignores it, as does one that is dead or has only just been added."""
        if self.role.steady or self._posture == "die" or self._ticks < _SETTLING_TICKS:
            return
        assert self._last is not None
        assert self.state is not None
        if self.balance != "fallen" and not self.stamina.has_collapsed:
            self.stamina.take(blow, self._last.strength)
            self._changes += ["collapsed"] if self.stamina.has_collapsed else []
        self._flinch.take(blow, self.state)
        self._standing.take_blow(blow.impulse_n_s)

    def command(self, tick: int) -> MuscleCommand:
        """This tick's command. Repeated calls in one tick return the same one."""
        if self._last is None:
            self._last = self._first_command(tick)
        elif self._last.tick != tick and self.state is not None:
            self._ticks += 1
            self.stamina.step()
            self._flinch.step(self.stamina.exhaustion)
            command = self._next_command(tick, self.state)
            # Getting up uses only part of the muscles' strength, and could not do with less.
            self._last = command if self.balance == "fallen" else self.stamina.weakened(command)
        return self._last

    def observe(self, state: BodyState) -> list[str]:
        """Stores the state after a step, and returns the names of the events that it caused."""
        self.state, before = state, self.balance
        if self._off_feet:
            self.balance = "balanced" if self._off_feet.is_balanced else "fallen"
        elif not self._starts_down:
            self.balance = "stumbling" if self._standing.stumbles else "balanced"
        changes, self._changes = self._changes, []
        return changes if self.balance == before else [*changes, self.balance]

    def role_with_progress(self, body: RigState) -> NpcRole:
        """The rig's role with its current progress, for a snapshot."""
        assert self._last is not None
        room = self._last.stance.room.compose(self._standing.place)
        kneels = self._posture == "kneel" and self.balance == "balanced"
        progress = NpcProgress(
            upright(room.compose(self._room_from_tracked)),
            body,
            max(self.tracking_input.played_ticks - 1, 0),
            self._starts_down or (self._off_feet is not None and not kneels),
            self._goal,
            saved_form(tracking) if (tracking := self.tracking_input.current) else None,
            self._config.measurements.avatar,
        )
        role = replace(self.role, posture=self._posture, progress=progress)
        if self.tracking_input.has_source:
            return role
        return replace(role, recording="", script="", ticks="")

    def _first_command(self, tick: int) -> MuscleCommand:
        command = self._standing.command(self._next_target(tick), None, None, self._flinch)
        self._pose_command = PoseCommand(self.skeleton, self._config.scene.gravity_m_s2, command)
        is_down = self._starts_down or (self.saved is not None and self._posture != "arise")
        return self._pose_command.limp(command) if is_down else command

    def _next_command(self, tick: int, state: BodyState) -> MuscleCommand:
        off_feet = self._off_feet
        if off_feet is None:
            assert self._last is not None
            falls = self._standing.falls(state, self.stamina.exhaustion)
            falls |= self._starts_down or self.stamina.has_collapsed
            if falls or self._posture != "arise":
                off_feet = OffFeetController(
                    self._pose_command, self._last.stance, self._target, balanced=not falls
                )
                if self._starts_down:
                    off_feet.lie()
                self._off_feet, self._starts_down = off_feet, False
        elif self._posture == "arise" and (room := off_feet.room_once_standing):
            self._standing = StandingController(self._config, steady=self.role.steady)
            self._off_feet, off_feet, state = None, None, replace(state, room=room)
        if moves := bool(self._moves):
            self._move(off_feet or self._standing, state)
        if off_feet:
            posture = "die" if self.stamina.has_collapsed else self._posture
            command = self._flinch.on_command(off_feet.command(tick, state, posture))
            # With targets from when it stood, physics would take its arms to be trapped.
            left, right = (self.skeleton.grip(state.segments, side) for side in range(2))
            return replace(command, hands=(left, right))
        if self._rest.has_settled(state, is_left_alone=self._is_left_alone(moves)):
            assert self._last is not None
            return repeated(self._last, tick)
        command = self._standing.command(self._next_target(tick), state, self._goal, self._flinch)
        if self._goal is not None and self._standing.has_arrived:
            self._goal = None
            self._changes.append("arrived")
        return command

    def _is_left_alone(self, moves: bool) -> bool:
        is_upset = self._standing.stumbles or self._flinch.is_moving or self.stamina.level < 1.0
        return self.tracking_input.is_idle and not (moves or is_upset or self._goal is not None)

    def _move(self, controller: OffFeetController | StandingController, state: BodyState) -> None:
        order, self._moves = self._moves[-1], []
        now_rad = quat.heading_rad(state.segments[PELVIS].rotation)
        turn_rad = 0.0 if order.heading_rad is None else order.heading_rad - now_rad
        controller.teleport(order.point, turn_rad)

    def _next_target(self, tick: int) -> BodyTarget:
        """The next body target, with recentring undone so that a loop continues in place."""
        stumbles, tracking_input = self._standing.stumbles, self.tracking_input
        if not stumbles:
            tracking_input.advance()
        tracking = tracking_input.tracking(self._stride_m())
        if stumbles or self._goal is not None:
            tracking = without_sticks(tracking)
        over_s = _STARTLING_S if stumbles else _CALMING_S
        self._startle = move_toward(self._startle, self._standing.alarm, TICK_S / over_s)
        if self._startle:
            height_m = self.skeleton.player.tracked.height_m
            tracking = with_arms_out(tracking, smoothstep(0.0, 1.0, self._startle), height_m)
        tracking = replace(tracking, tick=tick, time_s=self._target_ticks * TICK_S)
        self._target_ticks += 1
        target = self._true_body.step(tracking)
        if target.room_from_steady != ORIGIN:
            self._room_from_tracked = target.room_from_steady.inverse()
            target = replace(transformed(target, self._room_from_tracked), room_from_steady=ORIGIN)
        self._target = target
        return target

    def _stride_m(self) -> float:
        if self.state is None:
            return 0.0
        segments = self.state.segments
        left, right = (segments[leg[-1]].position for leg in LEG_SEGMENTS)
        return quat.unrotate(segments[PELVIS].rotation, vec.sub(left, right))[0]
