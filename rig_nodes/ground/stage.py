"""Ground control: support, where the room sits in the world, and where the feet go."""

import math

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.ground.blocking import Contacts
from rig_nodes.ground.climbing import Climbing
from rig_nodes.ground.gait import Gait
from rig_nodes.ground.getting_up import GettingUp
from rig_nodes.ground.handover import ground_underfoot, place_room
from rig_nodes.ground.lean_over import LeanOver, Limit
from rig_nodes.ground.low_obstacles import LowObstacles
from rig_nodes.ground.room import SETTLE_S, Room
from rig_nodes.ground.settings import GroundSettings
from rig_nodes.ground.sitting import Sitting
from rig_nodes.ground.sticks import Sticks
from rig_nodes.ground.support import SupportLimits
from rig_nodes.ground.support_state import ON_THE_GROUND, SupportMode, SupportState
from rig_nodes.ground.terrain import Footing, Terrain
from rig_nodes.ground.tracked_feet import TrackedFeet
from rig_nodes.ground.view_offset import ViewOffset
from rig_nodes.ground.walk import Walk
from rig_nodes.signals.body_state import BodyState, ProbeHit
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import NO_TICK, TICK_S
from rig_nodes.signals.events import RESPAWN
from rig_nodes.signals.stages import Setup
from rig_nodes.signals.stance import NO_BODY, NO_SUPPORT, Stance, Support
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose, turn_about
from rig_nodes.spatial.vec import Vec3

_SUNK_M = 0.1
_LYING_SLACK_M = 0.05
_SITS_ON_LEDGE = 0.2
"""Hips under this fraction of the eyes' height leave no room for the feet beneath them."""

_BESIDE_SEAT_M = 1.5
_LEGS_CLEAR_S = 0.25


class GroundControl:
    settings_type = GroundSettings

    def __init__(self, setup: Setup, settings: GroundSettings) -> None:
        self._skeleton = setup.skeleton
        person = setup.skeleton.measurements
        self._gravity_m_s2 = max(-setup.scene.gravity_m_s2[2], 0.0)
        self.retune(settings)
        self._room = Room(setup.scene.spawn)
        self._from_snapshot = setup.scene.rig is not None
        self._sticks = Sticks(setup.skeleton, settings)
        self._terrain = Terrain(person, math.radians(settings.max_slope_deg))
        self._contacts = Contacts(setup.skeleton)
        self._view = ViewOffset(person.mass_kg)
        self._lean_over = LeanOver(setup.skeleton)
        self._gait = Gait(setup.skeleton)
        self._tracked_feet = TrackedFeet(setup.skeleton.proportions.ankle_height_m)
        self._climbing = Climbing(person.mass_kg)
        self._sitting: Sitting | None = None
        self._support_state = SupportState(person, self._room, self._climbing, self._terrain.step_m)
        self._walk = Walk(setup, self._room, self._sticks, self._support_state, self._contacts)
        self._pending_turn_rad = 0.0
        self._warp = ORIGIN
        self._teleport: tuple[Vec3, float] | None = None
        self._footing: Footing | None = None
        self._first_ground: ProbeHit | None = None
        self._footing_tick = self._tick = NO_TICK
        self._falling_s, self._warp_tick = 0.0, NO_TICK

    def retune(self, settings: GroundSettings) -> None:
        self._settings = settings
        person = self._skeleton.measurements
        strength = settings.total_strength * self._skeleton.strength
        self._limits = SupportLimits(person, self._gravity_m_s2, strength)

    def teleport(self, floor_point: Vec3, turn_rad: float) -> None:
        self._teleport = floor_point, turn_rad

    def step(self, target: BodyTarget, state: BodyState | None) -> Stance:
        if self._tick == NO_TICK and state is not None:
            place_room(self._room, target, state, self._skeleton, self._terrain.step_m)
            self._warp, self._first_ground = state.warp, ground_underfoot(state)
            state = None  # It may be of another body, with the probes of another stage.
        elif self._tick == NO_TICK and self._from_snapshot:
            self._room.take_over(self._room.pose, target)
        if self._tick == NO_TICK:
            self._warp_tick = target.tick
        room, self._tick = self._room, target.tick
        room.keep_floor(target)
        if state is not None and state.warp != self._warp and state.command_tick >= self._warp_tick:
            # Physics found the requested place blocked, and put the body somewhere else.
            self._warp_by(state.warp.compose(self._warp.inverse()))
            self._warp = state.warp
        # A state from before the last warp describes a place that the body has left.
        current = state if state is not None and state.warp == self._warp else None
        target = self._lean_over.applied(target, room.pose, self._hip_limits(current))
        room.stand_under(target)
        if current is not None:
            self._read_state(target, current)
            self._sit_or_rise(target, current)
        if self._teleport is not None:
            self._carry_out_teleport(*self._teleport)
            self._teleport = current = None
        if self._sitting:
            self._sit(target, current, self._sitting)
        elif self._footing is None:
            self._step_feet(target, ())
        else:
            self._move(target, current, self._footing)
        self._snap_turn(target)

        pelvis = self._pelvis(target)
        base, hips_z_m = self._probed_from(pelvis, current)
        path = vec.scale(self._walk.velocity_m_s, SETTLE_S)
        by_hands = (
            self._support_state.mode in (SupportMode.HANGING, SupportMode.KNEELING)
            and self._climbing.holds
        )
        hold = self._climbing.middle if by_hands else None
        weak_or_lying = self._limits.limp or self._support_state.mode is SupportMode.LYING
        feet, planted = self._feet(target, pelvis)
        return Stance(
            tick=target.tick,
            state_tick=NO_TICK if state is None else state.tick,
            room=room.pose,
            warp=self._warp,
            pelvis=pelvis,
            support=self._support(),
            feet=feet,
            planted=planted,
            legs_rest=weak_or_lying or self._falling_s > _LEGS_CLEAR_S,
            probes=self._terrain.rays(base, hips_z_m, path, self._gait.landings, hold),
        )

    def _feet(
        self, target: BodyTarget, pelvis: Pose
    ) -> tuple[tuple[Pose, Pose], tuple[bool, bool]]:
        gait = self._gait
        gait.are_tracked = min(target.feet_tracked) * self._tracked_feet.fraction == 1.0
        if not any(target.feet_tracked):
            return gait.ankles(pelvis), gait.planted
        is_grounded = self._support_state.mode in ON_THE_GROUND and not self._sitting
        self._tracked_feet.step(is_free=is_grounded and self._walk.velocity_m_s == vec.ZERO)
        ground_z_m = gait.ground_z_m or [self._room.base[2]] * 2
        return self._tracked_feet.blended(
            gait.ankles(pelvis), gait.planted, target, self._room.pose, ground_z_m
        )

    def _pelvis(self, target: BodyTarget) -> Pose:
        getting_up = self._support_state.getting_up
        return getting_up.pelvis if getting_up else self._room.pose.compose(target.pelvis)

    def _probed_from(self, pelvis: Pose, state: BodyState | None) -> tuple[Vec3, float]:
        """The point of the floor to probe round, and the height to probe from."""
        base = self._room.base
        if state is None or state.warp != self._warp:
            return base, pelvis.position[2]
        x, y, z = state.segments[PELVIS].position
        # The target of a body that has been knocked down may be under the floor.
        if z - pelvis.position[2] < _SUNK_M and not self._support_state.getting_up:
            return base, pelvis.position[2]
        return (x, y, base[2]), z

    def _hip_limits(self, state: BodyState | None) -> list[Limit]:
        """Limits for a player who leans. One who walks by the stick is stopped or climbs."""
        standing = (
            self._support_state.mode is SupportMode.STANDING and self._walk.wanted_m_s == vec.ZERO
        )
        if state is None or self._footing is None or not standing:
            return []
        return self._contacts.hip_limits(state) + LowObstacles.hip_limits(self._footing.obstacles)

    def _read_state(self, target: BodyTarget, state: BodyState) -> None:
        """Reads the probes, and decides what supports the body."""
        for event in state.events:
            if event.kind == RESPAWN:
                self.teleport(event.point, 0.0)
        at_spawn = self._footing is None
        self._climbing.update(self._room, target, state)
        self._walk.led.update(state.pull_n)
        self._footing = footing = self._support_state.with_ledge(self._terrain.read(state.probes))
        self._footing_tick = state.tick
        if footing.ground is not None and at_spawn:
            self._room.velocity_m_s = footing.ground.velocity_m_s
        if at_spawn and self._from_snapshot and self._climbing.holds:
            self._support_state.hang_if_aloft(footing, self._head_offset(target, state))
        self._support_state.decide(
            target, state, footing, self._head_offset(target, state), self._limits
        )

    def _move(self, target: BodyTarget, state: BodyState | None, footing: Footing) -> None:
        room, ground = self._room, footing.ground
        self._turn_smoothly(target)
        if self._support_state.mode is SupportMode.KNEELING and state is not None:
            self._kneel(target, state, footing)
            return
        if (getting_up := self._support_state.getting_up) and ground is not None:
            self._get_up(target, state, getting_up, ground)
            return
        if self._support_state.mode not in ON_THE_GROUND or ground is None:
            self._follow_body(target, state)
            return
        self._falling_s = 0.0
        if carried := self._walk.travel(target, state, ground, footing.obstacles, self._settings):
            self._gait.carry(carried)
        age_ticks = self._tick - self._footing_tick - 1
        highest_z_m = self._climbing.highest_floor_z_m(room)
        self._walk.follow_height(footing, ground, age_ticks, highest_z_m)
        if self._settings.full_tilt:
            room.tilt_toward(ground.normal, room.base)
        if state is not None:
            self._contacts.push_back(room, target, state)
        if self._support_state.mode is SupportMode.STANDING:
            if state is not None:
                self._climbing.pull_room(room, target, state, self._head_offset(target, state))
                most_m = self._view.allowed_m(
                    self._settings.max_view_offset_m,
                    state,
                    is_blocked=self._contacts.is_blocked,
                    walks=self._walk.wanted_m_s != vec.ZERO,
                )
                self._view.limit(room, target, state, self._head_offset(target, state), most_m)
            self._step_feet(target, footing.footholds)
            return
        if state is not None:
            room.correct(vec.shortened(vec.level(self._head_offset(target, state)), _LYING_SLACK_M))
        self._gait.relax(
            room.pose.compose(target.pelvis), "on_side" if target.posture == "on_side" else "lying"
        )

    def _get_up(
        self, target: BodyTarget, state: BodyState | None, path: GettingUp, ground: ProbeHit
    ) -> None:
        """Support lifts the pelvis along its path, and the room follows the head."""
        room = self._room
        self._falling_s = 0.0
        self._walk.velocity_m_s, room.velocity_m_s = vec.ZERO, ground.velocity_m_s
        if state is None:
            return
        room.shift(self._climbing.view_shift(self._head_offset(target, state)))
        upright = room.pose.compose(target.pelvis).rotation
        hips_m = target.pelvis.position[2] - target.floor_z_m
        path.crawl_if_pinned(
            state, ground, self._walk.stick_m_s(target, ground, self._settings), hips_m
        )
        path.step(state, ground, upright, hips_m)
        x, y, _ = path.pelvis.position
        eyes = self._skeleton.eyes(state.segments).position
        self._gait.walk(path.pelvis, eyes, (x, y, ground.point[2]), ())

    def _turn_smoothly(self, target: BodyTarget) -> None:
        if turn_rad := self._sticks.smooth_turn_rad(target.controls[1]):
            self._room.move(self._turn(target, turn_rad))

    def _turn(self, target: BodyTarget, turn_rad: float) -> Pose:
        """About the eyes, or about the hands where those are fixed."""
        room = self._room
        pivot = (
            self._climbing.middle if self._climbing.holds else room.pose.apply(target.head.position)
        )
        return turn_about(pivot, quat.about(room.up, turn_rad))

    def _follow_body(self, target: BodyTarget, state: BodyState | None) -> None:
        """With the feet off the ground, the room follows the simulated head."""
        room = self._room
        self._falling_s = (
            self._falling_s + TICK_S if self._support_state.mode is SupportMode.FALLING else 0.0
        )
        self._walk.velocity_m_s = vec.ZERO
        if self._settings.full_tilt:
            room.tilt_toward(vec.Z, room.pose.apply(target.head.position))
        if state is None:
            room.shift(vec.scale(room.velocity_m_s, TICK_S))
        else:
            room.shift(self._climbing.view_shift(self._head_offset(target, state)))
            room.velocity_m_s = state.pelvis_velocity_m_s
        self._gait.relax(
            room.pose.compose(target.pelvis), "climbing" if self._climbing.holds else "hanging"
        )

    def _kneel(self, target: BodyTarget, state: BodyState, footing: Footing) -> None:
        """The legs support the body again, so the room leads it toward the hands' holds."""
        room = self._room
        self._climbing.move_room_to_hands(room)
        self._contacts.push_back(room, target, state)
        self._climbing.keep_near_head(room, self._head_offset(target, state))
        pelvis, ledge = room.pose.compose(target.pelvis), self._support_state.ledge
        is_over_it = footing.ground is not None and footing.ground.point[2] > room.base[2]
        # Feet that are up stay there, or the legs would thrash while the hips sway at the edge.
        is_up = min(self._gait.ground_z_m, default=-math.inf) > room.base[2] + self._terrain.step_m
        if ledge and (is_over_it or is_up) and pelvis.position[2] > ledge.point[2]:
            eyes = room.pose.apply(target.head.position)
            below_m = ledge.point[2] - footing.ground.point[2] if footing.ground else 0.0
            above_m = pelvis.position[2] - ledge.point[2]
            sits = below_m < _SUNK_M and above_m < _SITS_ON_LEDGE * self._skeleton.eye_height_m
            base = (*room.base[:2], ledge.point[2])
            self._gait.walk(pelvis, eyes, base, (), "sitting_on_floor" if sits else "standing")
        else:
            self._gait.relax(pelvis, "mantling")

    def _sit_or_rise(self, target: BodyTarget, state: BodyState) -> None:
        room = self._room
        if state.seat != NO_BODY and not self._sitting:
            self._sitting = Sitting(room, state)
            facing = room.pose.compose(target.pelvis).rotation
            turn_rad = quat.heading_rad(state.seat_pose.rotation) - quat.heading_rad(facing)
            self._pending_turn_rad = turn_rad
        elif state.seat == NO_BODY and self._sitting:
            # A seat that was left far behind has already been left by a teleport.
            if math.dist(self._sitting.exit_point, room.base) < _BESIDE_SEAT_M:
                self._teleport = self._teleport or (self._sitting.exit_point, 0.0)
            self._sitting, self._support_state.mode = None, SupportMode.STANDING

    def _sit(self, target: BodyTarget, state: BodyState | None, sitting: Sitting) -> None:
        self._falling_s, self._walk.velocity_m_s = 0.0, vec.ZERO
        self._turn_smoothly(target)
        if state is not None:
            sitting.ride(self._room, state, self._head_offset(target, state))
        self._gait.relax(self._room.pose.compose(target.pelvis), "sitting")

    def _head_offset(self, target: BodyTarget, state: BodyState) -> Vec3:
        """From the view to where the ragdoll's eyes will be on this tick."""
        eyes = self._skeleton.eyes(state.segments).position
        eyes = vec.add_scaled(eyes, state.pelvis_velocity_m_s, (target.tick - state.tick) * TICK_S)
        return vec.sub(eyes, self._room.pose.apply(target.head.position))

    def _step_feet(self, target: BodyTarget, footholds: tuple[ProbeHit | None, ...]) -> None:
        room = self._room
        pelvis, eyes = room.pose.compose(target.pelvis), room.pose.apply(target.head.position)
        base = room.base
        if self._footing is not None and self._footing.ground is not None:
            base = (base[0], base[1], self._footing.ground.point[2])
        # A player who sits on a real chair, or kneels, still walks by the stick.
        walks = self._walk.wanted_m_s != vec.ZERO and target.posture != "sitting_on_floor"
        posture = "standing" if walks else target.posture
        walls = self._walk.obstacles.walls(self._footing.obstacles) if self._footing else ()
        self._gait.walk(pelvis, eyes, base, footholds, posture, walls)

    def _snap_turn(self, target: BodyTarget) -> None:
        turn_rad = self._sticks.snap_rad(target.controls[1]) + self._pending_turn_rad
        self._pending_turn_rad = 0.0
        if turn_rad and not self._support_state.getting_up:
            self._warp_by(self._turn(target, turn_rad))

    def _carry_out_teleport(self, point: Vec3, turn_rad: float) -> None:
        """The body arrives on its feet. It keeps a walk's velocity, and loses a fall's."""
        room, was_standing = self._room, self._support_state.mode is SupportMode.STANDING
        turn = turn_about(room.base, quat.about(vec.Z, turn_rad))
        self._warp_by(turn.moved(vec.sub(point, room.base)))
        self._walk.obstacles.reset()
        self._support_state.stand()
        ground = self._footing.ground if self._footing and was_standing else None
        ground = (ground or ProbeHit(NO_BODY, point, vec.Z, vec.ZERO, vec.ZERO))._replace(
            point=point
        )
        self._footing, self._footing_tick = Footing(ground, point[2]), self._tick - 1
        room.velocity_m_s = vec.add(self._walk.velocity_m_s, ground.velocity_m_s)

    def _warp_by(self, motion: Pose) -> None:
        self._warp_tick = self._tick
        self._room.warp(motion)
        self._gait.carry(motion)
        self._climbing.follower.turn(motion.rotation)
        self._contacts.reset()
        self._walk.velocity_m_s = quat.rotate(motion.rotation, self._walk.velocity_m_s)
        position, rotation = motion.compose(self._warp)
        self._warp = Pose(position, quat.normalised(rotation))
        if self._footing is not None and (ground := self._footing.ground) is not None:
            # Until the probes report from the new place, take its ground to be like the old.
            point = motion.apply(ground.point)
            self._footing = Footing(ground._replace(point=point), point[2])

    def _support(self) -> Support:
        if self._sitting:
            return NO_SUPPORT
        if self._support_state.mode is SupportMode.FALLING and self._settings.full_tilt:
            return self._limits.righting()
        if self._falling_s and self._footing and self._footing.ground is None:
            return self._limits.in_flight()
        ground = self._footing.ground if self._footing else self._first_ground
        return self._support_state.support(ground, self._limits, self._contacts.arms_braced)
