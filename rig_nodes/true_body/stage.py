"""The `true_body` stage: where the person's joints are, from their head and hands."""

import math

from rig_nodes.anatomy.arm import Arm
from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.anatomy.segments import CHEST
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.stages import Settings, Setup
from rig_nodes.signals.tracking import Tracking
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp, smoothstep, wrap_angle


class TrueBodySettings(Settings):
    pass


class TrueBody:
    settings_type = TrueBodySettings

    def __init__(self, setup: Setup, settings: TrueBodySettings) -> None:
        self._skeleton = skeleton = setup.skeleton
        self._arms = [Arm(skeleton.proportions, side) for side in range(2)]
        self._head_joint = BallJoint("head_turn")
        self._head = Pose((0.0, 0.0, skeleton.measurements.eye_height_m))
        self._heading_rad: float | None = None
        self._time_s = 0.0
        hanging = skeleton.segment_poses(ORIGIN, [0.0] * 29)
        self._held = [hanging[CHEST].relative(skeleton.grip(hanging, side)) for side in range(2)]

    def step(self, tracking: Tracking) -> BodyTarget:
        skeleton, person = self._skeleton, self._skeleton.measurements
        head = self._head = tracking.head or self._head
        gaze = quat.heading_rad(head.rotation)
        heading = gaze if self._heading_rad is None else self._heading_rad
        heading += wrap_angle(gaze - heading) * -math.expm1((self._time_s - tracking.time_s) / 0.3)
        self._heading_rad, self._time_s = heading, tracking.time_s
        lean = 1.5 * smoothstep(1.0, 0.1, head.position[2] / person.eye_height_m)
        rotation = quat.from_euler(0.0, lean, heading)
        nod = self._head_joint.within_range(
            self._head_joint.angles(quat.relative(rotation, head.rotation))
        )
        angles = [0.0] * 8 + list(nod)
        poses = skeleton.segment_poses(Pose(vec.ZERO, rotation), angles)
        eyes = skeleton.eyes(poses)
        shift = vec.sub(head.position, eyes.position)
        chest = poses[CHEST].moved(shift)
        hands, elbows = [], []
        for side, tracked in enumerate(tracking.hands):
            grip = self._held[side] = chest.relative(tracked) if tracked else self._held[side]
            toward = vec.unit((-0.5, 0.4 * SIDE_SIGNS[side], -0.7))
            forward, up = clamp(0.5 * grip.position[0], -0.4, 0.4), 0.0
            angles += self._arms[side].angles(grip, forward, up, toward)
            hands.append(chest.compose(grip))
            elbows.append(quat.rotate(chest.rotation, toward))
        return BodyTarget(
            tracking.tick,
            Pose(shift, rotation),
            tuple(angles),
            chest,
            eyes.moved(shift),
            (hands[0], hands[1]),
            (elbows[0], elbows[1]),
            -person.floor_offset_m,
            ORIGIN,
            tracking.controls,
        )
