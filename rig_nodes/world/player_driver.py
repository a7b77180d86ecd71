"""Produces the muscle commands of a player who has joined the world."""

import logging
from dataclasses import replace

from rig_nodes.anatomy.segments import PELVIS, SEGMENT_NAMES
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.npc.role_setup import config_of, has_leg_collision
from rig_nodes.npc.tracking_input import without_sticks
from rig_nodes.plugins.config import RigConfig
from rig_nodes.plugins.control_stages import ControlStages
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.other_rigs import RigCommand, RigMember
from rig_nodes.scene.rig_bodies import role_of, start_of
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.tracking import NO_CONTROLS, Tracking
from rig_nodes.spatial import quat
from rig_nodes.spatial.vec import Vec3
from rig_nodes.world.first_player import LETS_GO_AFTER_TICKS, REMOVED_AFTER_TICKS

STOPS_AFTER_TICKS = 12
"""A player who has been silent this long has their sticks centred."""

_UNTRACKED = Tracking(0, 0.0, None, (None, None))

_log = logging.getLogger(__name__)


def try_stages(member: RigMember) -> None:
    ControlStages(config_of(member, Scene()))


class PlayerDriver:
    """Runs the player's control stages, unless it is given the commands of their own."""

    saved = None

    def __init__(self, pelvis: SceneBody, index: int, gravity_m_s2: Vec3, tick: int) -> None:
        self.segments = range(index, index + len(SEGMENT_NAMES))
        """Their indices among the scene's bodies."""

        self.member, self.role = role_of(pelvis)
        self._scene = Scene((), gravity_m_s2, start_of(pelvis)[0])
        self._config = config_of(self.member, self._scene)
        self.skeleton = Skeleton(self.member.person)
        self.leg_collision = has_leg_collision(self._config)
        self._stages: ControlStages | None = None
        self._tracked_tick, self._silent_ticks = tick, 0
        self._given: MuscleCommand | None = None
        self._last: MuscleCommand | None = None
        self._has_failed = False
        self.teleport: tuple[Vec3, float] | None = None
        """A floor point and a turn, which ground control has not been given yet."""

        self.tracking = _UNTRACKED
        self.target: BodyTarget | None = None
        self.state: BodyState | None = None

    @property
    def status(self) -> str:
        return "silent" if self._silent_ticks > LETS_GO_AFTER_TICKS else "playing"

    @property
    def has_vanished(self) -> bool:
        return self._has_failed or self._silent_ticks >= REMOVED_AFTER_TICKS

    def become(self, member: RigMember) -> None:
        """Takes another body, or other settings."""
        assert member.role is not None
        is_same_body = member.person == self.member.person
        self.member, self.role, self._config = member, member.role, config_of(member, self._scene)
        if not is_same_body:
            self.skeleton, self._stages = Skeleton(member.person), None
        elif self._stages:
            self._stages.retune(self._config)

    def accept(self, order: RigCommand) -> None:
        """The only order that a player takes is `move`."""
        turn_rad = 0.0
        if self.state and order.heading_rad is not None:
            turn_rad = order.heading_rad - quat.heading_rad(self.state.segments[PELVIS].rotation)
        self.teleport = order.point, turn_rad

    def give(self, tick: int, tracking: Tracking | None, command: MuscleCommand | None) -> None:
        """What has arrived for the coming step. Call it once for each tick."""
        if tracking:
            self.tracking, self._tracked_tick = tracking, tick
        self._given = command or self._given
        heard_tick = min(self._tracked_tick, self._given.tick if self._given else tick)
        self._silent_ticks = tick - heard_tick

    def command(self, tick: int) -> MuscleCommand:
        """This tick's command. Repeated calls in one tick return the same one."""
        if given := self._given:
            return replace(given, controls=NO_CONTROLS) if self.status == "silent" else given
        if self._last is None or self._last.tick != tick:
            try:
                self._last = self._step_stages(tick)
            except (ArithmeticError, LookupError, TypeError, ValueError):
                # A fault in one player's stages, which may be plugins, must not end the world.
                _log.exception('player "%s" is removed, because a stage failed', self.member.rig)
                self._has_failed = True
        if self._last is None:
            # The body is already in the scene, and needs a pose for its one step.
            self._config = RigConfig(self.member.person, self._scene)
            self._stages, self.tracking = None, _UNTRACKED
            self._last = self._step_stages(tick)
        return self._last

    def _step_stages(self, tick: int) -> MuscleCommand:
        stages = self._stages = self._stages or ControlStages(self._config)
        tracking = replace(self.tracking, tick=tick, time_s=tick * TICK_S)
        if self.status == "silent":
            tracking = replace(tracking, controls=NO_CONTROLS)
        elif self._silent_ticks > STOPS_AFTER_TICKS:
            tracking = without_sticks(tracking)
        if self.teleport and self.state:
            stages.ground.teleport(*self.teleport)
            self.teleport = None
        self.tracking, self.target = tracking, stages.true_body.step(tracking)
        return stages.command(self.target, self.state)
