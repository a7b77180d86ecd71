"""Joint targets for the limbs, solved from the simulated chest and pelvis.

Only the muscles' targets change, so caps and contacts still decide where a limb ends up.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.hand_pose import knuckle_rad
from rig_nodes.anatomy.joints import ARMS, TORSO
from rig_nodes.anatomy.leg import Leg
from rig_nodes.anatomy.segments import ARM_SEGMENTS, CHEST, FINGERS, HANDS, PELVIS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.muscles.anchored_chest import AnchoredChest
from rig_nodes.muscles.arm_compliance import ArmCompliance
from rig_nodes.muscles.floor_clearance import FloorClearance
from rig_nodes.muscles.hand_goals import HandGoals
from rig_nodes.muscles.hanging_arms import HangingArms
from rig_nodes.muscles.resting_load import RestingLoad
from rig_nodes.muscles.self_clearance import SelfClearance
from rig_nodes.muscles.wrist_deflection import WristDeflection
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import EMPTY_HANDS
from rig_nodes.signals.muscle_command import MOST_LATE_TICKS, Floats
from rig_nodes.signals.stance import NO_BODY, Stance
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp
from rig_nodes.spatial.vec import Vec3

_REMEMBERED_TICKS, _FORGET_PER_TICK = 16, 0.1
_RESTING_FOLLOW_PER_TICK = 0.05
"""Arms on a load that rests on the ground move the chest. Following it at once, they oscillate."""

_FASTEST_LEG_RAD_S = 22.0
_DEAD_ZONE_M, _DEAD_ZONE_RAD = 3e-4, 1e-3

# A blocked hand's target is at most this far inside the obstacle. Joint targets for a deeper one
# would drag the hand along the surface, and this is enough to saturate the weakest muscle.
_PRESS_DEPTH_M = 0.04

_FLOOR_COS = 0.7

_WRIST = -3
"""Where the wrist's angles start among an arm's."""

_SWIVEL_BACK_PER_S = 3.0
_SWIVEL_PER_S = 12.0
_SWIVEL_CLEAR_M = 0.003
_MOST_SWIVEL = 1.2


class _Aim(NamedTuple):
    tick: int
    chest: Pose
    pelvis: Pose
    warp: Pose


def _past_dead_zone(error: Pose) -> Pose:
    """The error beyond a dead zone. Usually none, and then the arms are not solved again."""
    offset = vec.shortened(error.position, _DEAD_ZONE_M)
    turn = vec.shortened(quat.to_rotation_vector(error.rotation), _DEAD_ZONE_RAD)
    if offset == turn == vec.ZERO:
        return ORIGIN
    return Pose(offset, quat.from_rotation_vector(turn))


class LimbTargets:
    def __init__(self, skeleton: Skeleton, gravity_m_s2: Vec3) -> None:
        self._skeleton = skeleton
        self._arms = [Arm(skeleton.proportions, side) for side in range(2)]
        self._legs = [Leg(skeleton.proportions, side) for side in range(2)]
        self._floor = [FloorClearance(skeleton, side) for side in range(2)]
        self._goals, self._anchored = HandGoals(), AnchoredChest(skeleton)
        self._hanging, self._compliance = HangingArms(), ArmCompliance()
        self._deflections = [WristDeflection(skeleton.proportions, side) for side in range(2)]
        self._arms_rad: list[Sequence[float]] = [(), ()]
        self._aims: deque[_Aim] = deque(maxlen=_REMEMBERED_TICKS)
        self._chest_error = self._pelvis_error = ORIGIN
        self._swivels = [vec.ZERO, vec.ZERO]
        self._last_legs_rad: list[Sequence[float]] = [(), ()]
        self.clearance = SelfClearance(skeleton)
        self.load = RestingLoad(gravity_m_s2)
        self.goals = (ORIGIN, ORIGIN)
        """The hands' targets in the room, before contacts are allowed for."""

        self._short_m = [0.0, 0.0]
        self.stepped: list[slice] = []
        """The arms whose targets jumped on this tick, as a contact began or ended."""

        self.pressing_m: list[float | None] = [None, None]
        """For each hand that is blocked, how far past the obstacle its target lies."""

    def angles(self, target: BodyTarget, stance: Stance, state: BodyState | None) -> Floats:
        if state is not None:
            self._measure_errors(state)
            if state.warp != stance.warp and stance.support.grounded and not state.grounded:
                self._chest_error = self._pelvis_error = ORIGIN  # A teleport stands the body up.
        self._aims.appendleft(
            _Aim(target.tick, stance.room.compose(target.chest), stance.pelvis, stance.warp)
        )
        self.stepped = []
        angles = list(target.angles_rad[TORSO])
        hands, room = (state.hands, state.room) if state else (EMPTY_HANDS, stance.room)
        self.load.step(hands)
        goals = self._goals.step(target.hands, hands, room, not stance.support.grounded)
        self.goals = goals = self._compliance.applied(goals, hands, room, self.load.resting)
        anchored_chest = None
        if state is not None and (hands[0].tethered or hands[1].tethered):
            if len(self._aims) <= 2 and not stance.support.grounded:
                self._anchored.start(target, self._chest_error)
                self._hanging.tucked = [1.0, 1.0]
            anchored_chest = self._anchored.chest(target, self._chest_error, state)
        else:
            self._anchored.rest(target)
            self._hanging.wrists = [None, None]
        self._hanging.tuck(hands, not (stance.support.grounded or stance.legs_rest))
        for side, goal in enumerate(goals):
            chest = anchored_chest if hands[side].tethered else None
            self._arms_rad[side] = self._arm_angles(side, goal, chest, target, stance, state)
            angles += self._arms_rad[side]
        knuckles = [knuckle_rad(hand.curls) for hand in hands]
        angles_rad = np.array(angles + self._leg_angles(target, stance) + knuckles)
        is_shared = hands[0].holding == hands[1].holding != NO_BODY
        movable = [
            not (is_shared or hand.tethered or hand.own_segment != NO_BODY) for hand in hands
        ]
        self.clearance.step(target.pelvis, angles_rad, movable)
        return angles_rad

    def _arm_angles(
        self,
        side: int,
        grip: Pose,
        anchored_chest: Pose | None,
        target: BodyTarget,
        stance: Stance,
        state: BodyState | None,
    ) -> Sequence[float]:
        self.pressing_m[side] = None
        if state is None:
            return target.angles_rad[ARMS[side]]
        elbow, deflection = ARM_SEGMENTS[side][1:3], self._deflections[side]
        if not [each for each in state.contacts if each.segment in elbow and each.force_n]:
            self._swivels[side] = vec.shortened(self._swivels[side], _SWIVEL_BACK_PER_S * TICK_S)
        deflection.measure(state, self._arms_rad[side] or target.angles_rad[ARMS[side]])
        if deflection.in_room != vec.ZERO:
            grip = grip.moved(vec.scale(deflection.in_room, -1.0))
        unblocked = grip.position
        if state.contacts and state.warp == stance.warp:
            grip = self._short_of_contacts(
                stance.room, grip, side, state, target.posture == "prone"
            )
            self._swivel_blocked_elbow(stance.room, target.elbows_toward[side], side, state)
        short_m = vec.norm(vec.sub(grip.position, unblocked))
        if abs(short_m - self._short_m[side]) > _PRESS_DEPTH_M:
            self.stepped.append(ARMS[side])
        self._short_m[side] = short_m
        if state.hands[side].own_segment != NO_BODY:
            hold = state.room.unapply(state.hands[side].hold.position)
            grip = Pose(vec.toward(hold, grip.position, _PRESS_DEPTH_M), grip.rotation)
        clearance = self.clearance.arms[side]
        if not clearance.is_at_rest():
            grip = grip.moved(clearance.offset)
        as_tracked = grip is target.hands[side] and self._swivels[side] == vec.ZERO
        if (
            as_tracked
            and self._chest_error is ORIGIN
            and anchored_chest is None
            and not self._hanging.tucked[side]
        ):
            return target.angles_rad[ARMS[side]]
        chest = anchored_chest or target.chest.compose(self._chest_error)
        elbow_toward = vec.add(target.elbows_toward[side], self._swivels[side])
        elbow_toward = self._hanging.elbow(side, elbow_toward, chest)
        if clearance.swivel_rad:
            elbow_toward = clearance.swivelled(elbow_toward)
        solved = self._arms[side].angles(
            chest.relative(grip),
            *self._anchored.clavicles[side],
            quat.unrotate(chest.rotation, elbow_toward),
        )
        if anchored_chest and not stance.support.grounded:
            wrist_rad = self._hanging.wrist(side, solved[_WRIST:], state)
            return self._arms[side].with_wrist(solved, chest.unapply(grip.position), wrist_rad)
        self._hanging.wrists[side] = None
        return solved

    def _leg_angles(self, target: BodyTarget, stance: Stance) -> list[float]:
        pelvis = stance.pelvis
        if stance.support.grounded:
            pelvis = pelvis.compose(self._pelvis_error)
        elif not stance.legs_rest:
            # Under a tipped trunk the legs hang straight down, and so stay out of the wall.
            tip = quat.from_rotation_vector(
                quat.rotate(stance.room.rotation, vec.level(self._anchored.tip_in_room))
            )
            pelvis = Pose(pelvis.position, quat.multiply(tip, pelvis.rotation))
        legs: list[float] = []
        for side, foot in enumerate(stance.feet):
            solved: Sequence[float] = self._legs[side].angles(pelvis.relative(foot))
            if last := self._last_legs_rad[side]:
                most_rad = _FASTEST_LEG_RAD_S * TICK_S * max(1, target.tick - self._aims[1].tick)
                solved = [
                    clamp(wanted_rad, last_rad - most_rad, last_rad + most_rad)
                    for wanted_rad, last_rad in zip(solved, last, strict=True)
                ]
            self._last_legs_rad[side] = solved
            if stance.support.grounded:
                floor_z_m = stance.support.ground_point[2]
                solved = self._floor[side].applied(solved, pelvis, foot, floor_z_m)
            legs += solved
        return legs

    def _short_of_contacts(
        self, room: Pose, grip: Pose, side: int, state: BodyState, is_prone: bool
    ) -> Pose:
        actual = self._skeleton.grip(state.segments, side).position
        goal, tethered = room.apply(grip.position), state.hands[side].tethered
        for contact in state.contacts:
            squeezes = contact.segment == ARM_SEGMENTS[side][2] and not contact.static
            if (squeezes or contact.segment in (HANDS[side], FINGERS[side])) and not tethered:
                depth_m = vec.dot(vec.sub(actual, goal), contact.normal) - max(contact.gap_m, 0.0)
                goal = vec.add_scaled(goal, contact.normal, max(depth_m - _PRESS_DEPTH_M, 0.0))
                if depth_m > 0.0 and contact.gap_m < _SWIVEL_CLEAR_M:
                    # Prone by the stick, the real hands are under the floor. That is no push-up.
                    if is_prone and contact.normal[2] > _FLOOR_COS:
                        depth_m = 0.0
                    self.pressing_m[side] = max(depth_m, self.pressing_m[side] or 0.0)
        return Pose(room.unapply(goal), grip.rotation)

    def _swivel_blocked_elbow(self, room: Pose, wanted: Vec3, side: int, state: BodyState) -> None:
        """Swivels a blocked elbow's target out of the obstacle, so the hand reaches its own."""
        shoulder, elbow, wrist = [state.segments[i].position for i in ARM_SEGMENTS[side][1:]]
        outward = vec.reject(vec.sub(elbow, shoulder), vec.unit(vec.sub(wrist, shoulder)))
        radius_m = vec.norm(outward)
        actual = quat.unrotate(room.rotation, vec.unit(outward))
        for contact in state.contacts:
            # Static bodies only: the player may be squeezing a dynamic one between the forearms.
            blocks = contact.static and contact.segment in ARM_SEGMENTS[side][1:3]
            if blocks and radius_m > _PRESS_DEPTH_M:
                normal = quat.unrotate(room.rotation, contact.normal)
                aimed = vec.unit(vec.add(wanted, self._swivels[side]))
                # Under load it swivels a little further, to leave the hand room to move.
                clear = contact.gap_m - (_SWIVEL_CLEAR_M if contact.force_n > 0.0 else 0.0)
                depth = vec.dot(vec.sub(actual, aimed), normal) - clear / radius_m
                step = clamp(depth, 0.0, _SWIVEL_PER_S * TICK_S)
                self._swivels[side] = vec.limit(
                    vec.add_scaled(self._swivels[side], normal, step), _MOST_SWIVEL
                )

    def _measure_errors(self, state: BodyState) -> None:
        """Compares with the target of the state's own tick, so a late state is not read as lag."""
        was_skipped = len(self._aims) > 0 and self._aims[0].tick < state.tick
        if was_skipped or state.tick - state.command_tick > MOST_LATE_TICKS:
            # The body had no command for that tick, and compensating for it would fling the arms.
            self._chest_error = _past_dead_zone(self._chest_error.blend(ORIGIN, _FORGET_PER_TICK))
            self._pelvis_error = self._pelvis_error.blend(ORIGIN, _FORGET_PER_TICK)
            return
        for aim in self._aims:
            if aim.tick == state.tick and aim.warp == state.warp:
                error = _past_dead_zone(aim.chest.relative(state.segments[CHEST]))
                if resting := max(self.load.resting):
                    error = self._chest_error.blend(
                        error, 1.0 - resting * (1.0 - _RESTING_FOLLOW_PER_TICK)
                    )
                self._chest_error = error
                self._pelvis_error = aim.pelvis.relative(state.segments[PELVIS])
                return
