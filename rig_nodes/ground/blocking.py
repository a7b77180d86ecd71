"""Moves the room back when something blocks the body, so that the view stays out of walls."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.segments import ABDOMEN, ARM_SEGMENTS, CHEST, FINGERS, HEAD, NECK, PELVIS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.lean_over import LIMIT_SPARE_M, Limit
from rig_nodes.ground.room import Room
from rig_nodes.signals.body_state import BodyState, Contact
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

# How far a target may be inside a contact before the room moves. Arms and dynamic bodies yield
# first. The trunk stops just short of static ones: the spine is too stiff to press on them stably.
_FIRM_SLACK_M, _SOFT_SLACK_M = -0.002, 0.03
_LEAST_SOFT_FORCE_N = 20.0
_LEANING_IN_M_S = 0.2
_STOPS_WALK_N_PER_KG = 4.5
_UPWARD, _PUSHING_UP_M_S = 0.5, 0.6
_BRACED_N_PER_KG, _BRACED_S = 2.0, 0.25
_CREEP_M_S, _CREEP_S = 0.06, 0.6
"""Arms that have bounced off a wall come back to it this slowly, or they would bounce again."""

_SAME_WALL_COS = 0.5
_SQUEEZING_SHARE, _OPPOSED_COS = 0.3, -0.3
_BLOCKED_S = 0.5
_ON_THE_FEET = ("standing", "squatting")

_ARM_BELOW_SHOULDER = frozenset((*ARM_SEGMENTS[0][1:], *ARM_SEGMENTS[1][1:], *FINGERS))
_PART_OF_SEGMENT = {
    **dict.fromkeys((PELVIS, ABDOMEN), PELVIS),
    **dict.fromkeys((CHEST, ARM_SEGMENTS[0][0], ARM_SEGMENTS[1][0]), CHEST),
    **dict.fromkeys((NECK, HEAD, *_ARM_BELOW_SHOULDER), HEAD),
}


class Contacts:
    """Pushes the room out of whatever the ragdoll's upper body touches."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._braced_left_s = self._blocked_left_s = 0.0
        self._bracing: list[Contact] = []
        self._braced_normal: Vec3 | None = None

    @property
    def arms_braced(self) -> bool:
        """Whether the arms have recently pushed hard horizontally."""
        return self._braced_left_s > 0.0

    @property
    def is_blocked(self) -> bool:
        """Whether the upper body has just pressed on something static that it does not lie on."""
        return self._blocked_left_s > 0.0

    def reset(self) -> None:
        self._braced_left_s, self._braced_normal = 0.0, None

    def allowed(self, stick_m_s: Vec3) -> Vec3:
        """The stick's velocity, less any part into a wall that the arms are braced against."""
        if self._braced_normal is None:
            return stick_m_s
        into_m_s = -vec.dot(stick_m_s, self._braced_normal)
        into_m_s -= 0.0 if self.arms_braced else _CREEP_M_S
        return vec.add_scaled(stick_m_s, self._braced_normal, max(into_m_s, 0.0))

    def hip_limits(self, state: BodyState) -> list[Limit]:
        hips = state.segments[PELVIS].position
        return [
            (vec.add_scaled(hips, c.normal, -_FIRM_SLACK_M - c.gap_m + LIMIT_SPARE_M), c.normal)
            for c in state.contacts
            if c.segment == PELVIS and c.static and abs(c.normal[2]) < _UPWARD
        ]

    def push_back(self, room: Room, target: BodyTarget, state: BodyState) -> None:
        """A projection and not a feedback loop, so a late state cannot make it overshoot."""
        self._braced_left_s -= TICK_S
        carried = [hand.holding for hand in state.hands if not hand.tethered]
        touching = [contact for contact in state.contacts if contact.body not in carried]
        self._blocked_left_s -= TICK_S
        most_normal_z = math.inf if target.posture in _ON_THE_FEET else _UPWARD
        if any(c.static and c.force_n > 0.0 and c.normal[2] < most_normal_z for c in touching):
            self._blocked_left_s = _BLOCKED_S
        arms = [contact for contact in touching if contact.segment in _ARM_BELOW_SHOULDER]
        push_n = sum(contact.force_n * vec.norm(vec.level(contact.normal)) for contact in arms)
        mass_kg = self._skeleton.measurements.mass_kg
        if push_n > _BRACED_N_PER_KG * mass_kg:
            self._braced_left_s, self._bracing = _BRACED_S, arms
        hardest = max(arms, key=lambda contact: contact.force_n, default=None)
        if self._braced_left_s < -_CREEP_S:
            self._braced_normal = None
        elif hardest and hardest.static and push_n > _STOPS_WALK_N_PER_KG * mass_kg:
            self._braced_normal = vec.unit(vec.level(hardest.normal))
        elif push_n and self._braced_normal and not _any_faces(arms, self._braced_normal):
            self._braced_normal = None  # They press on something else now.
        # A body that has shoved itself off a wall takes the room along, though it touches nothing.
        contacts = [*touching, *self._bracing] if self.arms_braced else touching
        if not contacts:
            return
        places = {
            PELVIS: (state.segments[PELVIS].position, target.pelvis.position),
            CHEST: (state.segments[CHEST].position, target.chest.position),
            HEAD: (self._skeleton.eyes(state.segments).position, target.head.position),
        }
        age_s = (target.tick - state.tick) * TICK_S
        for contact in contacts:
            if contact.segment not in _PART_OF_SEGMENT or _squeezes(contact, touching):
                continue
            actual, in_room = places[_PART_OF_SEGMENT[contact.segment]]
            if contact.static and contact.segment not in _ARM_BELOW_SHOULDER:
                slack_m = _FIRM_SLACK_M + contact.gap_m
            elif contact.force_n > _LEAST_SOFT_FORCE_N:
                slack_m = _SOFT_SLACK_M
                if contact.static:
                    # Legs that pushed on at full force would bounce on the arms for ever.
                    room.brake(vec.level(contact.normal), _LEANING_IN_M_S)
                actual = vec.add_scaled(actual, state.pelvis_velocity_m_s, age_s)
            else:
                continue
            depth_m = vec.dot(vec.sub(actual, room.pose.apply(in_room)), contact.normal) - slack_m
            if slack_m == _SOFT_SLACK_M and contact.normal[2] > _UPWARD:
                # Raising the room makes the legs push too, so only hips that have risen may do it.
                risen_m = places[PELVIS][0][2] - room.pose.apply(places[PELVIS][1])[2]
                depth_m = min(depth_m, risen_m - slack_m, _PUSHING_UP_M_S * TICK_S)
            if depth_m > 0.0:
                room.push_out(contact.normal, depth_m)


def _any_faces(contacts: Sequence[Contact], normal: Vec3) -> bool:
    return any(vec.dot(contact.normal, normal) > _SAME_WALL_COS for contact in contacts)


def _squeezes(contact: Contact, contacts: Sequence[Contact]) -> bool:
    """A loose thing in a clasp does not block. Following its push, the body would run with it."""
    return not contact.static and any(
        other.body == contact.body
        and other.force_n > _SQUEEZING_SHARE * contact.force_n
        and vec.dot(other.normal, contact.normal) < _OPPOSED_COS
        for other in contacts
    )
