"""Moves the room in response to loaded grips, which is how the player climbs."""

import math

from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.ground.room import Room
from rig_nodes.ground.view_following import ViewFollower
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

_STANDING_SLACK_M = 0.04
_KNEELING_M_S, _KNEELING_M_S2, _KNEELING_PER_S, _KNEELING_SLACK_M = 1.0, 5.0, 6.0, 0.1
_LOADED_N_PER_KG = 1.2
_FASTEST_M_S = 3.0


class Climbing:
    def __init__(self, mass_kg: float) -> None:
        self._loaded_n = _LOADED_N_PER_KG * mass_kg
        self.holds: list[Vec3] = []
        """The grip positions of the hands that hold something fixed."""

        self.hands_offset = self.force_n = vec.ZERO
        """The room's shift that would put the tracked hands on the holds, and the grip force."""

        self.loaded = False
        """Whether a grip pulls hard horizontally."""

        self._immovable = False
        self.follower = ViewFollower()

    def update(self, room: Room, target: BodyTarget, state: BodyState) -> None:
        count = len(self.holds)
        self.holds, self.hands_offset, self.force_n, self._immovable = [], vec.ZERO, vec.ZERO, False
        for hand, tracked in zip(state.hands, target.hands, strict=True):
            if hand.tethered:
                self.holds.append(hand.hold.position)
                hands_offset = vec.sub(hand.hold.position, room.pose.apply(tracked.position))
                self.hands_offset = vec.lerp(self.hands_offset, hands_offset, 1.0 / len(self.holds))
                self.force_n = vec.add(self.force_n, hand.grip_force_n)
                self._immovable |= hand.held_mass_kg == 0.0
        if len(self.holds) != count:
            self.follower.hands_changed()

    @property
    def middle(self) -> Vec3:
        return vec.lerp(self.holds[0], self.holds[-1], 0.5)

    def highest_floor_z_m(self, room: Room) -> float:
        """Rising ground lifts the room only as far as a hand on something immovable allows."""
        if not self._immovable:
            return math.inf
        return room.base[2] + max(self.hands_offset[2], 0.0)

    def view_shift(self, head_offset: Vec3) -> Vec3:
        """The room's shift for this tick, while the feet are off the ground."""
        if not self.holds:
            return self.follower.step(head_offset, None)
        return self.follower.step(head_offset, self.hands_offset, rattles=not self._immovable)

    def move_room_to_hands(self, room: Room) -> None:
        """With a knee on a ledge: moves the room one tick toward the hands' holds."""
        wanted_m_s = vec.limit(vec.scale(self.hands_offset, _KNEELING_PER_S), _KNEELING_M_S)
        room.velocity_m_s = vec.toward(room.velocity_m_s, wanted_m_s, _KNEELING_M_S2 * TICK_S)
        room.shift(vec.scale(room.velocity_m_s, TICK_S))

    def keep_near_head(self, room: Room, head_offset: Vec3) -> None:
        before = room.pose.position
        room.correct(vec.shortened(head_offset, _KNEELING_SLACK_M))
        self.follower.start(vec.sub(head_offset, vec.sub(room.pose.position, before)))

    def pull_room(
        self, room: Room, target: BodyTarget, state: BodyState, head_offset: Vec3
    ) -> None:
        """While standing: moves the room toward a fixed hold, and with a body that is held back."""
        self.loaded = False
        if state.hands[0].holding == state.hands[1].holding == NO_BODY:
            return
        force_n = vec.add(state.hands[0].grip_force_n, state.hands[1].grip_force_n)
        self.loaded = vec.norm(vec.level(force_n)) > self._loaded_n
        way = vec.shortened(vec.level(self.hands_offset), _STANDING_SLACK_M)
        start = room.pose.position
        if way != vec.ZERO and (
            self._immovable or vec.dot(force_n, vec.unit(way)) > self._loaded_n
        ):
            room.push_out(vec.unit(way), min(vec.norm(way), _FASTEST_M_S * TICK_S))
        if self.holds:
            pull, behind = (*force_n[:2], min(force_n[2], 0.0)), head_offset
            behind = vec.sub(behind, vec.sub(room.pose.position, start))
        else:
            # A heavy thing that is swung bends the spine. Only one that is stuck holds the hips.
            hips = room.pose.apply(target.pelvis.position)
            pull, behind = vec.level(force_n), vec.sub(state.segments[PELVIS].position, hips)
        depth_m = vec.dot(behind, vec.unit(pull)) - _STANDING_SLACK_M
        if vec.norm(pull) > self._loaded_n and depth_m > 0.0:
            room.push_out(vec.unit(pull), min(depth_m, _FASTEST_M_S * TICK_S))
