"""One foot's target: planted, or on its way to the next place."""

import math
from dataclasses import dataclass

from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, smoothstep

# Steps lie above the straight line between two footholds. The foot rises to clear them over the
# first part of its swing, before it gets going, and comes down over the last.
_RISER_M, _RISEN_AT, _DROPS_FROM, _WAITS_TO_RISE = 0.21, 0.28, 0.63, 0.08

# The foot leaves sharply, to be clear before it moves, and lands softly, as the knee straightens.
_LIFTING_POWER, _LANDING_POWER = 1.4, 1.8
_LEAVES_AT, _ARRIVES_AT = 0.01, 0.92
_SPEEDING_UP, _SLOWING_DOWN = 0.35, 0.5


def _travelled(part_of_swing: float, leaves_at: float) -> float:
    """A trapezoidal velocity profile, which needs the least hip torque."""
    part = clamp((part_of_swing - leaves_at) / (_ARRIVES_AT - leaves_at), 0.0, 1.0)
    early, late = max(_SPEEDING_UP - part, 0.0), max(part - 1.0 + _SLOWING_DOWN, 0.0)
    distance = part - 0.5 * (_SPEEDING_UP - early**2 / _SPEEDING_UP + late**2 / _SLOWING_DOWN)
    return distance / (1.0 - 0.5 * (_SPEEDING_UP + _SLOWING_DOWN))


@dataclass
class Foot:
    """Poses are of the point of the sole under the ankle, in the world."""

    sole: Pose
    start: Pose
    landing: Pose
    swing_s: float = 0.0
    since_lift_s: float = math.inf
    clearance_m: float = 0.0
    travelled: float = 0.0
    """The share of the way from `start` to `landing`."""

    arch_m: float = 0.0
    """How far a swinging foot is above `sole`."""

    heel_m: float = 0.0
    """How far standing on the toes raised the ankle, on the last tick."""

    @property
    def until_landing_s(self) -> float:
        """Negative once planted."""
        return self.swing_s - self.since_lift_s

    @property
    def planted(self) -> bool:
        return self.since_lift_s >= self.swing_s

    def lift(self, swing_s: float, clearance_m: float) -> None:
        self.start = self.landing = self.sole
        self.travelled = 0.0
        self.swing_s, self.since_lift_s, self.clearance_m = swing_s, 0.0, clearance_m

    def swing(self, step_clearance_m: float) -> None:
        """Advances one tick. The foot leaves and meets the ground at rest, so it never scuffs."""
        was_planted = self.planted
        self.since_lift_s += TICK_S
        if was_planted:
            return
        part = min(self.since_lift_s / self.swing_s, 1.0)
        rise_m = self.landing.position[2] - self.start.position[2]
        arch = abs(math.sin(math.pi * part)) ** (_LIFTING_POWER if part < 0.5 else _LANDING_POWER)
        comes_from_the_air = self.clearance_m == 0.0 and rise_m < 0.0
        riser = 0.0 if comes_from_the_air else min(abs(rise_m) / _RISER_M, 1.0)
        leaves_at = _LEAVES_AT + (_WAITS_TO_RISE * riser if rise_m > 0.0 else 0.0)
        lifted = smoothstep(0.0, _RISEN_AT, part) * smoothstep(1.0, _DROPS_FROM, part)
        self.travelled = _travelled(part, leaves_at)
        sole = self.start.blend(self.landing, self.travelled)
        self.sole = sole.moved((0.0, 0.0, step_clearance_m * riser * lifted))
        self.arch_m = self.clearance_m * arch

    def carry(self, motion: Pose) -> None:
        self.sole, self.start, self.landing = (
            motion.compose(pose) for pose in (self.sole, self.start, self.landing)
        )


def on_slope(heading: Quat, normal: vec.Vec3) -> Quat:
    return quat.multiply(quat.shortest_arc(vec.Z, normal), heading)
