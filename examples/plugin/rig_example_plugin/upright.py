"""A True Body: a rigid, upright torso that hangs under the head."""

import math

from pydantic import Field

from rig_nodes import Pose, Tracking
from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.joints import ARMS, SIDE_SIGNS
from rig_nodes.anatomy.segments import CHEST
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.stages import Settings, Setup
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN

STRAIGHT_TRUNK = (0.0,) * ARMS[0].start
RESTING_HAND_IN_CHEST_M = (0.15, 0.25, -0.3)


class UprightSettings(Settings):
    elbows_out_deg: float = Field(default=20.0, ge=0.0, le=90.0)
    """How far the elbows point outward from straight down. `--set` and ROS parameters reach it."""


class Upright:
    settings_type = UprightSettings

    def __init__(self, setup: Setup, settings: UprightSettings) -> None:
        skeleton = setup.skeleton
        trunk = skeleton.segment_poses(ORIGIN, STRAIGHT_TRUNK)
        self._eyes_from_pelvis = skeleton.eyes(trunk).inverse()
        self._pelvis_from_chest = trunk[CHEST]
        self._arms = [Arm(skeleton.proportions, side) for side in range(len(SIDE_SIGNS))]
        out_rad = math.radians(settings.elbows_out_deg)
        self._elbows = [(0.0, sign * math.sin(out_rad), -math.cos(out_rad)) for sign in SIDE_SIGNS]
        self._floor_z_m = -skeleton.measurements.floor_offset_m

        # A device that is not tracked stays where it was: the head in the room, a hand on the body.
        self._eyes = Pose((0.0, 0.0, self._floor_z_m + skeleton.measurements.eye_height_m))
        x, y, z = RESTING_HAND_IN_CHEST_M
        self._grips = [Pose((x, sign * y, z)) for sign in SIDE_SIGNS]

    def step(self, tracking: Tracking) -> BodyTarget:
        if tracking.head:
            heading = quat.about(vec.Z, quat.heading_rad(tracking.head.rotation))
            self._eyes = Pose(tracking.head.position, heading)
        pelvis = self._eyes.compose(self._eyes_from_pelvis)
        chest = pelvis.compose(self._pelvis_from_chest)
        angles_rad = STRAIGHT_TRUNK
        for side, hand in enumerate(tracking.hands):
            if hand:
                self._grips[side] = chest.relative(hand)
            angles_rad += self._arms[side].angles(self._grips[side], 0.0, 0.0, self._elbows[side])
        left_elbow, right_elbow = (quat.rotate(chest.rotation, each) for each in self._elbows)
        return BodyTarget(
            tick=tracking.tick,
            pelvis=pelvis,
            angles_rad=angles_rad,
            chest=chest,
            head=self._eyes,
            hands=(chest.compose(self._grips[0]), chest.compose(self._grips[1])),
            elbows_toward=(left_elbow, right_elbow),
            floor_z_m=self._floor_z_m,
            room_from_steady=ORIGIN,
            controls=tracking.controls,
        )
