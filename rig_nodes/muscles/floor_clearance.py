"""Keeps a leg's target above the floor while the hips are low. Supported legs do not collide."""

import math
from collections.abc import Sequence

from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import HINGES, LEGS, SIDE_SIGNS, SIDES, Hinge
from rig_nodes.anatomy.proportions import on_side
from rig_nodes.anatomy.segments import ANKLE_TO_TOE, FOOT_LENGTH
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

_KNEE_RADIUS = 0.03
"""As a fraction of the body's height."""

_ONSET_COS = 0.03
"""The splay is an arc cosine, whose slope at the start is rounded off over this much."""

_HIGHEST_HIPS = 0.7
"""In leg lengths. Higher hips leave the knees clear of the floor."""

_PASSES, _DAMPING_M2, _ANKLE_WEIGHT = 4, 0.02, 4.0
_KNEE_SPARE_M, _HANGING_M = 0.1, 0.2


class FloorClearance:
    """A knee that would enter the floor splays outward. A foot is lifted out of it."""

    def __init__(self, skeleton: Skeleton, side: int) -> None:
        body, height_m = skeleton.proportions, skeleton.measurements.height_m
        self._hip = BallJoint(f"{SIDES[side]}_hip_forward")
        self._hip_point = on_side(body.hip_in_pelvis, SIDE_SIGNS[side])
        self._forward, self._out, self._twist, self._knee, self._ankle, _ = HINGES[LEGS[side]]
        self._thigh_m: float = body.thigh_m
        self._shank_m: float = body.shank_m
        self._knee_to_sole_m: float = body.shank_m + body.ankle_height_m
        self._knee_radius_m: float = _KNEE_RADIUS * height_m
        self._sole_ends = [
            (along * height_m, 0.0, -body.ankle_height_m)
            for along in (ANKLE_TO_TOE, ANKLE_TO_TOE - FOOT_LENGTH)
        ]

    def applied(
        self, angles_rad: Sequence[float], pelvis: Pose, foot: Pose, floor_z_m: float
    ) -> Sequence[float]:
        """`foot` is the ankle's goal in the world. One that is on lower ground may stay there."""
        hips_m = pelvis.apply(self._hip_point)[2] - floor_z_m
        hangs_from_ledge = foot.position[2] < floor_z_m - _HANGING_M
        if hangs_from_ledge or hips_m > _HIGHEST_HIPS * (self._thigh_m + self._shank_m):
            return angles_rad
        forward, out, twist, knee, down, roll = angles_rad
        splay_rad = self._splay_rad(pelvis.rotation, forward, out, twist, hips_m)
        is_splayed, out = splay_rad > out, max(out, splay_rad)
        goal_m = foot.position[2] + self._lowest(foot.rotation)[2] - floor_z_m
        if forward >= self._forward.upper_rad:
            twist = self._swung_aside_rad(pelvis.rotation, (forward, out, twist), knee, hips_m)
        for _ in range(_PASSES):
            thigh = quat.multiply(pelvis.rotation, self._hip.rotation((forward, out, twist)))
            shank = quat.multiply(thigh, quat.about(self._knee.axis, knee))
            from_ankle = self._lowest(quat.multiply(shank, quat.about(self._ankle.axis, down)))
            from_knee = vec.add_scaled(from_ankle, quat.rotate(shank, vec.Z), -self._shank_m)
            from_hip = vec.add_scaled(from_knee, quat.rotate(thigh, vec.Z), -self._thigh_m)
            sole_m = hips_m + from_hip[2]
            if is_splayed and sole_m > goal_m:  # The splay has lifted the foot too.
                by_knee = vec.cross(quat.rotate(shank, self._knee.axis), from_knee)[2]
                unfold_rad = (sole_m - goal_m) * max(by_knee, 0.0) / (by_knee**2 + _DAMPING_M2)
                knee = _within(self._knee, knee - unfold_rad)
                continue
            sunk_m = min(goal_m, 0.0) - sole_m
            if sunk_m <= 0.0:
                break
            # A damped least-squares step. The hip takes no part if that would ground the knee.
            by_hip = _lever_m(self._forward, forward, pelvis.rotation, from_hip)
            to_knee = vec.sub(from_hip, from_knee)
            if by_hip * _lever_m(self._forward, forward, pelvis.rotation, to_knee) < 0.0:
                by_hip *= smoothstep(0.0, _KNEE_SPARE_M, hips_m + to_knee[2] - self._knee_radius_m)
            by_knee = _lever_m(self._knee, knee, shank, from_knee)
            by_ankle = _lever_m(self._ankle, down, shank, from_ankle)
            levers_m2 = by_hip * by_hip + by_knee * by_knee + _ANKLE_WEIGHT * by_ankle * by_ankle
            step = sunk_m / (levers_m2 + _DAMPING_M2)
            forward = _within(self._forward, forward + step * by_hip)
            knee = _within(self._knee, knee + step * by_knee)
            down = _within(self._ankle, down + step * _ANKLE_WEIGHT * by_ankle)
        return forward, out, twist, knee, down, roll

    def _splay_rad(
        self, pelvis: Quat, forward: float, out: float, twist: float, hips_m: float
    ) -> float:
        """The least angle of `hip_out` that keeps the knee on the floor."""
        unsplayed = quat.multiply(pelvis, self._hip.rotation((forward, 0.0, twist)))
        drop_m = self._thigh_m * quat.rotate(unsplayed, vec.Z)[2]
        if drop_m <= max(hips_m - self._knee_radius_m, 0.0):
            return out
        excess = 1.0 - (hips_m - self._knee_radius_m) / drop_m
        splay_rad = math.acos(clamp(1.0 - excess * excess / (excess + _ONSET_COS), 0.0, 1.0))
        return min(splay_rad, self._out.upper_rad)

    def _swung_aside_rad(self, pelvis: Quat, hip_rad: Vec3, knee: float, hips_m: float) -> float:
        """The hip's twist with which the shank passes under a knee that can rise no further."""
        thigh = quat.multiply(pelvis, self._hip.rotation(hip_rad))
        knee_m = hips_m - self._thigh_m * quat.rotate(thigh, vec.Z)[2]
        shank = quat.multiply(thigh, quat.about(self._knee.axis, knee))
        drop_m = self._knee_to_sole_m * quat.rotate(shank, vec.Z)[2]
        if drop_m <= max(knee_m, 0.0):
            return hip_rad[2]
        return _within(self._twist, max(hip_rad[2], math.acos(max(knee_m, 0.0) / drop_m)))

    def _lowest(self, foot: Quat) -> Vec3:
        """From the ankle to the lower end of the sole."""
        toe, heel = [quat.rotate(foot, end) for end in self._sole_ends]
        return vec.lerp(toe, heel, float(heel[2] < toe[2]))


def _lever_m(hinge: Hinge, angle_rad: float, frame: Quat, to_point: Vec3) -> float:
    """How fast a hinge raises a point, or zero if that way is the end of its range."""
    lever_m = vec.cross(quat.rotate(frame, hinge.axis), to_point)[2]
    is_at_end = angle_rad >= hinge.upper_rad if lever_m > 0.0 else angle_rad <= hinge.lower_rad
    return 0.0 if is_at_end else lever_m


def _within(hinge: Hinge, angle_rad: float) -> float:
    return clamp(angle_rad, hinge.lower_rad, hinge.upper_rad)
