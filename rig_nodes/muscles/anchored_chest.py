"""The chest pose from which an arm that grips something fixed is solved.

Such an arm moves the body and not the hand. It is solved from the target chest, tilted about the
eyes as the simulated chest is, so the trunk swings under the hands and the head stays still.
"""

import math

from rig_nodes.anatomy.joints import ARMS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose, turn_about
from rig_nodes.spatial.scalar import move_toward, smoothstep
from rig_nodes.spatial.vec import Vec3

_FOLLOW_PER_TICK = 0.05

# On a rope the hands move against the body's rocking, by this far for each radian per second.
_ROPE_FOLLOW_PER_TICK, _ROPE_DAMPING_M_S, _MAX_ROPE_DAMPING_M = 0.25, 0.07, 0.12

# Between two hands that are this far apart, the arms themselves bring the trunk back to level.
_WIDE_M, _LEVELLING_PART = 0.3, 0.25

# Joint targets far from a pose that the arm is too weak to leave would twist the body.
_MOST_OFFSET_M = 0.08
_DAMPING_HEIGHT_M = 0.25
_KEEPING_UP_M, _CLAVICLE_RAD_S = 0.03, 3.0


class AnchoredChest:
    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self.tip_in_room = vec.ZERO
        self.clavicles: list[tuple[float, float]] = []
        """The target's clavicle angles, except that a stalled arm's stay as they are."""

    def rest(self, target: BodyTarget) -> None:
        self.tip_in_room = vec.ZERO
        self.clavicles = [_clavicle(target, side) for side in range(2)]

    def start(self, target: BodyTarget, chest_error: Pose) -> None:
        """For a body that is hanging already: its tilt is taken as settled."""
        self.tip_in_room = quat.rotate(
            target.chest.rotation, quat.to_rotation_vector(chest_error.rotation)
        )

    def chest(self, target: BodyTarget, chest_error: Pose, state: BodyState) -> Pose:
        """`chest_error` is the simulated chest in the frame of its target."""
        error = quat.to_rotation_vector(chest_error.rotation)
        tip = quat.rotate(target.chest.rotation, error)
        if all(hand.tethered for hand in state.hands):
            across = vec.level(vec.sub(target.hands[0].position, target.hands[1].position))
            sideways = vec.reject(tip, vec.unit(across))
            part = _LEVELLING_PART * min(vec.norm(across) / _WIDE_M, 1.0)
            tip = vec.add_scaled(tip, sideways, -part)
        holds = [hand for hand in state.hands if hand.tethered]
        on_rope = not state.grounded and all(hand.held_mass_kg for hand in holds)
        before, follow = self.tip_in_room, _ROPE_FOLLOW_PER_TICK if on_rope else _FOLLOW_PER_TICK
        self.tip_in_room = vec.lerp(before, tip, follow)
        if on_rope:
            rocking_rad_s = vec.scale(vec.sub(self.tip_in_room, before), 1.0 / TICK_S)
            damping = vec.cross(rocking_rad_s, (0.0, 0.0, -_ROPE_DAMPING_M_S))
            damping = vec.limit(damping, _MAX_ROPE_DAMPING_M)
        else:
            damping = self._damping(target, tip, state)
        tipped = turn_about(target.head.position, quat.from_rotation_vector(self.tip_in_room))

        self.clavicles = self.clavicles or [_clavicle(target, side) for side in range(2)]
        offset = self._head_offset(target, state)
        keeping_up = smoothstep(2.0 * _KEEPING_UP_M, _KEEPING_UP_M, vec.norm(offset))
        for side, hand in enumerate(state.hands):
            step_rad = _CLAVICLE_RAD_S * TICK_S * keeping_up if hand.tethered else math.inf
            pairs = zip(self.clavicles[side], _clavicle(target, side), strict=True)
            forward_rad, up_rad = (move_toward(now, wanted, step_rad) for now, wanted in pairs)
            self.clavicles[side] = forward_rad, up_rad
        back = vec.shortened(vec.scale(offset, -1.0), _MOST_OFFSET_M)
        return tipped.compose(target.chest).moved(vec.add(back, damping))

    def _damping(self, target: BodyTarget, tip: Vec3, state: BodyState) -> Vec3:
        """On a door, the tilt's lag damps a sway under high hands but excites one under low."""
        pairs = zip(target.hands, state.hands, strict=True)
        heights_m = [at.position[2] for at, hand in pairs if hand.tethered and hand.held_mass_kg]
        hands_z_m = max(heights_m, default=math.inf)
        short_m = max(_DAMPING_HEIGHT_M - (hands_z_m - target.head.position[2]), 0.0)
        return vec.cross(vec.sub(tip, self.tip_in_room), (0.0, 0.0, -short_m))

    def _head_offset(self, target: BodyTarget, state: BodyState) -> Vec3:
        """From the head to where it would be if the tracked hands were on their holds."""
        eyes = self._skeleton.eyes(state.segments).position
        offsets = [
            vec.sub(
                quat.unrotate(state.room.rotation, vec.sub(hand.hold.position, eyes)),
                vec.sub(tracked.position, target.head.position),
            )
            for hand, tracked in zip(state.hands, target.hands, strict=True)
            if hand.tethered
        ]
        return vec.lerp(offsets[0], offsets[-1], 0.5)


def _clavicle(target: BodyTarget, side: int) -> tuple[float, float]:
    forward_rad, up_rad = target.angles_rad[ARMS[side]][:2]
    return forward_rad, up_rad
