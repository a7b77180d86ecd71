"""An ankle's pose over its foot's sole: flat, up on the toes, or rolled over them to kneel."""

import math

from rig_nodes.anatomy.joints import HINGE_INDEX, HINGES
from rig_nodes.anatomy.segments import ANKLE_TO_TOE
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.ground.foot import Foot
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.scalar import soft_positive
from rig_nodes.spatial.vec import Vec3

_REACH = 0.995
"""As a fraction of the leg's length."""

_HEEL_EASING_S = 0.02
"""The heel starts to rise this early, since a straight knee cannot start to bend at once."""

_ARCH_FOR_THE_HEEL = 0.3
"""The share of a swinging foot's lift that counts as heel lift. The rest keeps its toes clear."""

_ANKLE_UP_RAD = -HINGES[HINGE_INDEX["left_ankle_down"]].lower_rad - math.radians(5)
"""Short of the limit: an ankle that reached it would push the toes into the ground."""

_KNEELING_FOOT_RAD = math.radians(140)
_STEEPEST_TIPTOE_RAD = math.radians(60)
_STEEPEST_INSTEP_SINE = 0.97


class Ankle:
    def __init__(self, skeleton: Skeleton) -> None:
        body = skeleton.proportions
        self._leg_m: float = body.thigh_m + body.shank_m
        self._ankle_m: float = body.ankle_height_m
        self._toe_m: float = ANKLE_TO_TOE * skeleton.measurements.height_m
        self._toe_to_ankle_m: float = math.hypot(self._toe_m, self._ankle_m)
        self._instep_rad: float = math.atan2(self._ankle_m, self._toe_m)

    def heel_to_reach_m(self, foot: Foot, hip: Vec3) -> float:
        """How far the ankle must rise from a flat foot for the leg to reach it."""
        x, y, z = vec.sub(hip, foot.sole.apply((0.0, 0.0, self._ankle_m)))
        return z - math.sqrt(max((_REACH * self._leg_m) ** 2 - x * x - y * y, 0.01))

    def _shank_lean_rad(self, foot: Foot, hip: Vec3, raised_m: float) -> float:
        """Forward over the flat foot, taking thigh and shank to be equally long."""
        x, y, z = foot.sole.unapply(hip)
        z -= self._ankle_m + raised_m
        return math.atan2(x, z) + math.acos(min(math.hypot(x, y, z) / self._leg_m, 1.0))

    def pose(self, foot: Foot, hip: Vec3, kneel: float, speed_m_s: float) -> Pose:
        """`kneel` is from 0 to 1."""
        ankle_m = self._ankle_m
        heel_m = soft_positive(self.heel_to_reach_m(foot, hip), _HEEL_EASING_S * speed_m_s)
        # The ankle bends only so far, so a shank that leans further lifts the heel.
        # That leans the shank further still, so this takes two iterations.
        for _ in range(2):
            forced_rad = self._shank_lean_rad(foot, hip, heel_m + foot.arch_m) - _ANKLE_UP_RAD
            if forced_rad <= 0.0:
                break
            forced_rad = (1.0 - kneel) * min(forced_rad, _STEEPEST_TIPTOE_RAD)
            forced_m = self._toe_to_ankle_m * math.sin(self._instep_rad + forced_rad) - ankle_m
            heel_m = max(heel_m, forced_m - _ARCH_FOR_THE_HEEL * foot.arch_m)
        # Up on the toes, which stay on the ground. The leg trails a rising heel, so the foot waits.
        risen_m, foot.heel_m = min(heel_m, 0.5 * (heel_m + foot.heel_m)), heel_m
        tiptoe_rad = math.asin(
            min((ankle_m + risen_m) / self._toe_to_ankle_m, _STEEPEST_INSTEP_SINE)
        )
        tiptoe_rad -= self._instep_rad
        pitch_rad = tiptoe_rad + kneel * (_KNEELING_FOOT_RAD - tiptoe_rad)
        if kneel > 0.0:
            # The foot rolls over its toes, and must not dip them into the ground.
            toes_m = self._toe_m * math.sin(pitch_rad)
            heel_m = max(heel_m, toes_m + ankle_m * (max(math.cos(pitch_rad), 0.0) - 1.0))
        flat = foot.sole.compose(Pose((0.0, 0.0, self._ankle_m), quat.about(vec.Y, pitch_rad)))
        return flat.moved((0.0, 0.0, heel_m + foot.arch_m))
