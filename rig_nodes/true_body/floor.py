"""The height in the room that counts as the floor: raised to crouch, lowered to sit."""

import math

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.tracking import Controls
from rig_nodes.spatial.scalar import move_toward, smoothstep
from rig_nodes.true_body.crouch_stick import CrouchStick, Lock
from rig_nodes.true_body.low_postures import PRONE_EYES_M

# Eye heights, as fractions of the standing one.
_CROUCHING_EYES, _CRAWLING_EYES, _TALLEST_SITTING_EYES = 0.62, 0.34, 0.78
_KNEELING_EYES = 0.58

_SPEED_M_S, _NEAR_FLOOR_M_S = 1.4, 0.55
"""Between lying and a squat, the spine and the legs need more time."""

_ACCELERATION_M_S2, _BRAKING_M_S2 = 5.5, 2.7
_ARRIVAL_PER_S = 10.0
_ARRIVED_M = 1e-6
_LONGEST_GLIDE_S = 3.0


class Floor:
    def __init__(self, person: Measurements, seated: bool) -> None:
        self._person = person
        self._seated = seated or person.seated_eye_height_m is not None
        self._stick = CrouchStick()
        self._sitting_eyes_m = person.seated_eye_height_m or -math.inf
        self._deepest_m = math.inf
        self._raised_m: float | None = None
        self._speed_m_s = 0.0

    @property
    def is_raised_by_stick(self) -> bool:
        return self._stick.lock != Lock.NONE or self._stick.pull > 0.0 or self._speed_m_s < 0.0

    @property
    def is_real(self) -> bool:
        """Whether it is the floor that the player's feet are on."""
        return not self._raised_m

    def measure_sitting(self, tracked_eyes_z_m: float) -> None:
        """For a player whose seated height has not been calibrated."""
        if self._person.seated_eye_height_m is not None:
            return
        tallest_m = _TALLEST_SITTING_EYES * self._person.eye_height_m
        eyes_m = min(tracked_eyes_z_m + self._person.floor_offset_m, tallest_m)
        self._sitting_eyes_m = max(self._sitting_eyes_m, eyes_m)

    def step(self, eyes_z_m: float, right: Controls, dt_s: float) -> float:
        eyes_m = eyes_z_m + self._person.floor_offset_m
        lift_m = self._seated_lift_m(eyes_m)
        self._stick.step(right, dt_s)
        room_m = max(0.0, eyes_m + lift_m - PRONE_EYES_M)
        # Unless the stick is held, the floor does not follow a head that ducks and rises again.
        self._deepest_m = room_m if self._stick.pull > 0.0 else min(self._deepest_m, room_m)
        goal_m = min(self._crouch_m(room_m), self._deepest_m) - lift_m
        raised_m = goal_m if self._raised_m is None else self._glide(goal_m, eyes_m, dt_s)
        if raised_m > room_m - lift_m:
            raised_m, self._speed_m_s = room_m - lift_m, min(0.0, self._speed_m_s)
        self._raised_m = raised_m
        return raised_m - self._person.floor_offset_m

    def _seated_lift_m(self, eyes_m: float) -> float:
        """The lift from seated to standing height. It shrinks if the person stands up."""
        if not self._seated:
            return 0.0
        standing_m = self._person.eye_height_m
        return max(0.0, standing_m - max(self._sitting_eyes_m, eyes_m))

    def _crouch_m(self, to_prone_m: float) -> float:
        standing_m, stick = self._person.eye_height_m, self._stick
        if stick.lock == Lock.PRONE:
            return to_prone_m
        if stick.lock == Lock.CRAWL:
            return (1.0 - _CRAWLING_EYES) * standing_m
        return (
            (1.0 if stick.lock == Lock.CROUCH else stick.pull)
            * (1.0 - _CROUCHING_EYES)
            * standing_m
        )

    def _glide(self, goal_m: float, eyes_m: float, dt_s: float) -> float:
        raised_m, dt_s = self._raised_m or 0.0, min(dt_s, _LONGEST_GLIDE_S)
        steps = max(1, round(dt_s / TICK_S))
        for _ in range(steps):
            left_m = abs(goal_m - raised_m)
            if left_m < _ARRIVED_M and abs(self._speed_m_s) < _ARRIVED_M * _ARRIVAL_PER_S:
                self._speed_m_s = 0.0
                return goal_m
            eyes = (eyes_m - raised_m) / self._person.eye_height_m
            upright = smoothstep(_KNEELING_EYES, _CROUCHING_EYES, eyes)
            most_m_s = _NEAR_FLOOR_M_S + upright * (_SPEED_M_S - _NEAR_FLOOR_M_S)
            speed = min(most_m_s, math.sqrt(2.0 * _BRAKING_M_S2 * left_m), _ARRIVAL_PER_S * left_m)
            self._speed_m_s = move_toward(
                self._speed_m_s,
                math.copysign(speed, goal_m - raised_m),
                _ACCELERATION_M_S2 * dt_s / steps,
            )
            raised_m += self._speed_m_s * dt_s / steps
        return raised_m
