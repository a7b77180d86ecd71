"""Where the feet would be if the body kept still: under its weight, behind a kneel, or ahead."""

import math

from rig_nodes.anatomy import anthropometry
from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.seated_legs import SeatedLegs
from rig_nodes.signals.body_target import Posture
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import move_toward, smoothstep
from rig_nodes.spatial.vec import Vec3

UNDER_THE_HEAD = 0.45
"""The centre of mass lies about this far along the way from the hips to the eyes."""

# Lengths are fractions of the leg's length.
SLIDING_PER_S = 1.5
_SLIDING_FROM = 0.2
_STANCE_WIDTH = 1.15
_TOE_OUT_RAD = math.radians(6)
_KNEE_RADIUS, _KNEELING_REACH = 0.08, 0.95
_AHEAD_IN_A_SQUAT, _STANDING_HIPS, _SQUATTING_HIPS = 0.11, 0.95, 0.45
_UPRIGHT_COS, _BOWED_COS = math.cos(math.radians(30)), math.cos(math.radians(55))

_SQUATTING, _KNEELING, _KNEELING_S = 1.0, 0.8, 0.4
"""Legs go from squatting to kneeling between these heights of the eyes, at most this fast."""

_BOWED_HIPS, _SOONER = 0.6, 0.2
"""Bowed hips that are lower than this cannot lift the knees, so they kneel that much sooner."""

_ON_THE_HEELS, _UNDER_THE_HEELS = 0.32, 0.26
"""Upright hips that are lower than this are on their way to sitting, and cannot kneel."""


class RestPoses:
    def __init__(self, skeleton: Skeleton) -> None:
        self._body = body = skeleton.proportions
        self._leg_m: float = body.thigh_m + body.shank_m
        # An avatar kneels when a person would whose eyes are as high, whatever its own legs.
        usual_m = (
            skeleton.eye_height_m * (anthropometry.HIP - anthropometry.ANKLE) / anthropometry.EYES
        )
        self._usual_leg_m: float = usual_m if skeleton.avatar else self._leg_m
        self._seated = SeatedLegs(body)
        self._lowered = self._ahead_m = 0.0
        self.squat = self.kneel = 0.0
        """Each is from 0 to 1."""

        self.slid: Vec3 = vec.ZERO
        """How far the feet slide in this tick, under a body that kneels or sits."""

    def step(
        self, pelvis: Pose, eyes: Vec3, base: Vec3, posture: Posture, at_once: bool
    ) -> list[Pose]:
        """The soles' poses in the world. `base` is the ground under the hips."""
        body, hips_m = self._body, pelvis.position[2] - base[2]
        upright = smoothstep(_BOWED_COS, _UPRIGHT_COS, quat.rotate(pelvis.rotation, vec.Z)[2])
        self._seated.step(posture, at_once)
        self._lower(hips_m / self._leg_m, (eyes[2] - base[2]) / self._usual_leg_m, upright, at_once)
        heading_rad = quat.heading_rad(pelvis.rotation)
        facing = quat.about(vec.Z, heading_rad)
        lean = vec.level(vec.sub(eyes, pelvis.position))
        lean = vec.sub(lean, quat.rotate(facing, vec.level(body.eyes_in_head)))
        on_feet = 1.0 - self.kneel - self._seated.sitting
        centre = Pose(vec.add_scaled(base, lean, UNDER_THE_HEAD * on_feet), facing)
        self.squat = on_feet * smoothstep(_STANDING_HIPS, _SQUATTING_HIPS, hips_m / self._leg_m)

        before_m, wanted_m = self._ahead_m, self._wanted_ahead_m(hips_m, upright)
        most_m = SLIDING_PER_S * self._leg_m * TICK_S
        self._ahead_m = wanted_m if at_once else move_toward(before_m, wanted_m, most_m)
        slides = (
            0.0 if at_once else smoothstep(0.0, _SLIDING_FROM, self.kneel + self._seated.sitting)
        )
        self.slid = quat.rotate(facing, (slides * (self._ahead_m - before_m), 0.0, 0.0))
        return [
            Pose(
                centre.apply((self._ahead_m, _STANCE_WIDTH * sign * body.hip_in_pelvis[1], 0.0)),
                quat.about(vec.Z, heading_rad + sign * _TOE_OUT_RAD),
            )
            for sign in SIDE_SIGNS
        ]

    def _lower(self, hips: float, eyes: float, upright: float, at_once: bool) -> None:
        eyes -= _SOONER * (1.0 - upright) * smoothstep(_BOWED_HIPS, _SQUATTING_HIPS, hips)
        sits_down = upright * smoothstep(_ON_THE_HEELS, _UNDER_THE_HEELS, hips)
        wanted = smoothstep(_SQUATTING, _KNEELING, eyes) * (1.0 - sits_down)
        self._lowered = move_toward(self._lowered, wanted, 1.0 if at_once else TICK_S / _KNEELING_S)
        self.kneel = max(self._lowered, self._seated.kneeling) * (1.0 - self._seated.sitting)

    def _wanted_ahead_m(self, hips_m: float, upright: float) -> float:
        ahead_m = self.squat * _AHEAD_IN_A_SQUAT * self._leg_m + self._seated.feet_ahead_m(hips_m)
        # Low hips sit back on the heels under an upright trunk, and go forward under a level one.
        thigh_drop_m = hips_m - _KNEE_RADIUS * self._leg_m
        to_knees_m = math.sqrt(max(0.0, self._body.thigh_m**2 - thigh_drop_m**2))
        behind_m = self.kneel * (self._body.shank_m + (1.0 - 2.0 * upright) * to_knees_m)
        return ahead_m - _KNEELING_REACH * behind_m
