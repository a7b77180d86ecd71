"""Replaces the learned trunk near the floor, where there is too little motion capture to learn.

Each posture gives the hips a height, which sets how far the trunk tilts under the tracked head.
Lengths are in body heights.
"""

import math

from rig_nodes.anatomy.proportions import Proportions
from rig_nodes.signals.body_target import Posture
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import clamp, move_toward, smoothstep, soft_positive, wrap_angle
from rig_nodes.true_body.jump_filter import Hands
from rig_nodes.true_body.lying import Lying
from rig_nodes.true_body.resting import OFF_THE_FLOOR, SITTING_TO, Cues, Rest, Resting
from rig_nodes.true_body.trunk import Trunk, leaning

PRONE_EYES_M = 0.2
"""With the eyes this far above the floor, the body lies flat."""

# Heights of the hips.
LYING_HIPS, _SIDE_HIPS, _SITTING_HIPS = 0.076, 0.097, 0.073
_SQUATTING_HIPS, _ALL_FOURS_HIPS, _KNEELING_HIPS = 0.15, 0.245, 0.275
_BENT_KNEES_HIPS, _DOWN_HIPS = 0.42, 0.115
_HIPS_KNEE = 0.09
_STICK_HIPS = 0.235
"""The lowest in a stick crouch, so that on the way to a crawl the knees can pass under them."""

# Heights of the head's joint, and of the eyes.
_SQUATTING_HEAD, _ALL_FOURS_HEAD, _CRAWLING_HEAD = 0.48, 0.24, 0.40
_RECLINED_HEAD, _SUPINE_HEAD, _SLUMPED_HEAD = 0.36, 0.17, 0.405
_ALL_FOURS_EYES, _PRONE_MARGIN_M = 0.32, 0.01

_SLUMP_RAD = math.radians(60)
_SHORTENING_PER_RAD2 = 0.068
"""The share of its length that the trunk loses as it curls."""

_STEEPEST_RAISED_HIPS_COS = -0.6
_UPRIGHT_KNEE = 0.03
_LEVEL_GAZE, _BOWED_GAZE = 0.2, 0.8
_CHANGE_S, _SITTING_DOWN_S, _RISING_S = 0.8, 0.4, 0.12
_ON_SIDE = math.sin(math.radians(45))


class LowPostures:
    def __init__(self, body: Proportions, height_m: float) -> None:
        self._height_m = height_m
        spine = (body.waist_in_pelvis, body.spine_in_abdomen, body.neck_in_chest, body.head_in_neck)
        self._back = sum([z for _, _, z in spine]) / height_m
        self._resting, self._lying = Resting(), Lying()
        self._is_first = True
        self._seated = self._reclined = self._upright = self._by_stick = 0.0
        self._turn_rad = math.pi
        self._highest_hips = _KNEELING_HIPS
        self.posture: Posture = "standing"

    def step(
        self,
        trunk: Trunk,
        eyes_z_m: float,
        head_joint: Pose,
        hands: Hands,
        floor_z_m: float,
        by_stick: bool,
        dt_s: float,
    ) -> Trunk:
        """A player who is lowered `by_stick` squats, crawls or lies prone."""
        cues = self._cues(trunk, head_joint, hands, floor_z_m, dt_s)
        height = cues.head[2]
        self._resting.step(cues, dt_s)
        if by_stick:
            self._resting.stand(cues.head)
        self._by_stick = move_toward(self._by_stick, float(by_stick), dt_s / _SITTING_DOWN_S)
        self._ease(cues, trunk.heading_rad, dt_s)
        if self._upright:
            trunk = self._sitting_up(trunk, height)
        if height < _SQUATTING_HIPS + _HIPS_KNEE + self._back:
            trunk = self._near_floor(trunk, height, eyes_z_m - floor_z_m, by_stick)
        self.posture = self._name(trunk, height)
        return trunk

    def _cues(
        self, trunk: Trunk, head_joint: Pose, hands: Hands, floor_z_m: float, dt_s: float
    ) -> Cues:
        head, *tracked = [
            vec.scale(vec.add_scaled(pose.position, vec.Z, -floor_z_m), 1.0 / self._height_m)
            for pose in (head_joint, hands[0], hands[1])
            if pose is not None
        ]
        hand_line = vec.sub(tracked[0], tracked[-1]) if tracked else vec.ZERO
        self._lying.step(head[2], head_joint.rotation, hand_line, dt_s)
        facing = (math.cos(trunk.heading_rad), math.sin(trunk.heading_rad), 0.0)
        gaze_down = -quat.rotate(head_joint.rotation, vec.X)[2]
        return Cues(head, facing, gaze_down, tracked, self._lying.face_down)

    def _ease(self, cues: Cues, heading_rad: float, dt_s: float) -> None:
        """Moves each posture's weight toward what the player now rests on."""
        rest = self._resting.rest
        most = 1.0 if self._is_first else dt_s / _CHANGE_S
        if not self._reclined and self._lying.face_down:
            aside_rad = wrap_angle(self._lying.toward_head_rad - heading_rad)
            self._turn_rad = math.copysign(math.pi, aside_rad)
        self._seated = move_toward(
            self._seated, float(rest in (Rest.SEAT, Rest.BACK)), most * _CHANGE_S / _SITTING_DOWN_S
        )
        self._reclined = move_toward(self._reclined, float(rest is Rest.BACK), most)
        if self._resting.is_rising and rest is Rest.KNEES:
            # Someone who stands up from a stoop keeps the hips behind, as on the way down.
            self._upright = move_toward(self._upright, 0.0, dt_s / _RISING_S)
        else:
            is_upright = rest in (Rest.CHAIR, Rest.KNEES)
            self._upright = move_toward(self._upright, float(is_upright), most)
        if rest is Rest.CHAIR:
            self._highest_hips = (
                self._resting.settled_at[2] - self._back + 0.4 * _UPRIGHT_KNEE * self._back
            )
        elif rest is Rest.KNEES:
            # With the head up, the hips sink to the heels. Bowed, they stay over the knees.
            on_heels = clamp(cues.head[2] - self._back, _SQUATTING_HIPS, _KNEELING_HIPS)
            bowed = smoothstep(_LEVEL_GAZE, _BOWED_GAZE, cues.gaze_down)
            self._highest_hips = on_heels + bowed * (_KNEELING_HIPS - on_heels)
        self._is_first = False

    def _sitting_up(self, trunk: Trunk, height: float) -> Trunk:
        """Straightens a trunk whose lean would lift the hips off the chair, or the knees."""
        tilt_rad = math.hypot(trunk.lean_rad, trunk.side_lean_rad)
        most_rad = _tilt_rad((height - self._highest_hips) / self._back)
        if tilt_rad <= most_rad:
            return trunk
        kept = 1.0 - _eased(self._upright) * (1.0 - most_rad / tilt_rad)
        return trunk._replace(
            lean_rad=kept * trunk.lean_rad,
            side_lean_rad=kept * trunk.side_lean_rad,
            curl_rad=kept * trunk.curl_rad,
        )

    def _near_floor(self, trunk: Trunk, height: float, eyes_m: float, by_stick: bool) -> Trunk:
        lying = self._lying
        flat = 0.0 if by_stick else lying.weight
        on_hands = smoothstep(_SQUATTING_HEAD, _ALL_FOURS_HEAD, height)
        low = smoothstep(OFF_THE_FLOOR, SITTING_TO, height)
        seated = low * _eased(self._seated)
        grounded = on_hands + seated * (1.0 - on_hands)
        risen = smoothstep(PRONE_EYES_M + _PRONE_MARGIN_M, _ALL_FOURS_EYES * self._height_m, eyes_m)
        slump_rad = _SLUMP_RAD * smoothstep(SITTING_TO, _SLUMPED_HEAD, height)
        slump_rad *= smoothstep(_SUPINE_HEAD, _RECLINED_HEAD, height)
        curl_rad = (1.0 - grounded) * trunk.curl_rad + seated * slump_rad
        back = self._back * (1.0 - _SHORTENING_PER_RAD2 * curl_rad * curl_rad)

        side_lean_rad = (1.0 - low) * trunk.side_lean_rad
        on_feet = height - back * math.cos(trunk.lean_rad)
        lowest = _SQUATTING_HIPS + _eased(self._by_stick) * (_STICK_HIPS - _SQUATTING_HIPS)
        squatting = lowest + soft_positive(on_feet - lowest, _HIPS_KNEE)
        hips = squatting + on_hands * (
            LYING_HIPS + risen * (_ALL_FOURS_HIPS - LYING_HIPS) - squatting
        )
        hips += seated * (LYING_HIPS + risen * (_SITTING_HIPS - LYING_HIPS) - hips)

        heading_rad = trunk.heading_rad + flat * wrap_angle(lying.heading_rad - trunk.heading_rad)
        # The direction of the tilt, counted from the heading: forward, or back, or between.
        toward_rad = self._turn_rad * _eased(self._reclined)
        toward_rad += flat * wrap_angle(lying.toward_head_rad - heading_rad - toward_rad)
        hips += flat * math.sin(toward_rad) ** 2 * (_SIDE_HIPS - hips)
        tilt_rad = _tilt_rad((height - hips) / back)
        lean_rad = tilt_rad * (1.0 + low * (math.cos(toward_rad) - 1.0))
        # Between forward and back the hips pass as near under the head as the floor lets them.
        least_rad = _tilt_rad((height - (_SITTING_HIPS + flat * (hips - _SITTING_HIPS))) / back)
        onset = smoothstep(_SQUATTING_HIPS + _HIPS_KNEE + self._back, OFF_THE_FLOOR, height)
        free = 1.0 - grounded
        return Trunk(
            heading_rad,
            trunk.lean_rad + onset * (lean_rad - trunk.lean_rad),
            side_lean_rad - low * least_rad * math.sin(toward_rad),
            (1.0 - on_hands) * trunk.twist_rad,
            free * trunk.side_bend_rad,
            curl_rad,
            free * trunk.neck_side_rad,
            free * trunk.neck_bend_rad,
            grounded,
            1.0 - risen,
        )

    def _name(self, trunk: Trunk, height: float) -> Posture:
        rest = self._resting.rest
        hips = height - self._back * math.cos(math.hypot(trunk.lean_rad, trunk.side_lean_rad))
        if rest in (Rest.SEAT, Rest.BACK) and height > _SUPINE_HEAD:
            return "sitting_on_floor"
        if hips < _DOWN_HIPS and height < _ALL_FOURS_HEAD:
            up = quat.unrotate(leaning(0.0, trunk.lean_rad, trunk.side_lean_rad), vec.Z)
            return "on_side" if abs(up[1]) > _ON_SIDE else "supine" if up[0] > 0.0 else "prone"
        if rest is Rest.CHAIR:
            return "sitting_on_chair"
        if height < _CRAWLING_HEAD:
            return "all_fours"
        if rest is Rest.KNEES:
            return "kneeling"
        return "squatting" if hips < _BENT_KNEES_HIPS else "standing"


def _tilt_rad(cosine: float) -> float:
    """The arc cosine, rounded off where the trunk would have to tip all at once."""
    cosine = 1.0 - soft_positive(1.0 - cosine, _UPRIGHT_KNEE)
    return math.acos(max(cosine, _STEEPEST_RAISED_HIPS_COS))


def _eased(progress: float) -> float:
    return smoothstep(0.0, 1.0, progress)
