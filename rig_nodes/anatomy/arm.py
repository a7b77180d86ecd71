"""The joint angles that put a hand somewhere, in closed form."""

from rig_nodes.anatomy.ball_joint import BallJoint
from rig_nodes.anatomy.joints import ARMS, HINGES, SIDE_SIGNS, SIDES
from rig_nodes.anatomy.limb import fold_limb
from rig_nodes.anatomy.proportions import Proportions, on_side
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.vec import Vec3

_ELBOW_SIDE = -1.0


class Arm:
    """One arm's geometry. Every point and pose is in the chest's frame."""

    def __init__(self, body: Proportions, side: int) -> None:
        self._body = body
        self._sign = SIDE_SIGNS[side]
        self._hinges = HINGES[ARMS[side]]
        self._clavicle_root = on_side(body.clavicle_in_chest, self._sign)
        self._grip_from_hand = body.hand_from_grip.inverse()
        self._shoulder = BallJoint(f"{SIDES[side]}_shoulder_raise")
        self._wrist = BallJoint(f"{SIDES[side]}_forearm_twist")

    def clavicle(self, forward_rad: float, up_rad: float) -> Pose:
        """The clavicle's rotation, placed at the shoulder joint."""
        rotation = quat.multiply(
            quat.about(self._hinges[0].axis, forward_rad), quat.about(self._hinges[1].axis, up_rad)
        )
        reach = quat.rotate(rotation, (0.0, self._sign * self._body.clavicle_m, 0.0))
        return Pose(vec.add(self._clavicle_root, reach), rotation)

    def angles(
        self, grip: Pose, forward_rad: float, up_rad: float, elbow_toward: Vec3
    ) -> tuple[float, ...]:
        """All nine of the arm's angles, within their ranges, given the clavicle's two.

        Where the wrist cannot turn far enough, the arm is solved again for the wrist that it
        has, because hand position outranks hand rotation.
        """
        clavicle = self.clavicle(forward_rad, up_rad)
        grip = clavicle.relative(grip)
        elbow_toward = quat.unrotate(clavicle.rotation, elbow_toward)
        hand = quat.multiply(grip.rotation, self._grip_from_hand.rotation)
        for _ in range(3):
            wrist_point = vec.sub(
                grip.position, quat.rotate(hand, self._body.hand_from_grip.position)
            )
            shoulder, fold, forearm = self._reach(wrist_point, elbow_toward)
            wanted = self._wrist.angles(quat.relative(forearm, hand))
            wrist = self._wrist.within_range(wanted)
            if wrist == wanted:
                break
            hand = quat.multiply(forearm, self._wrist.rotation(wrist))
        return (forward_rad, up_rad, *shoulder, fold, *wrist)

    def _reach(self, wrist: Vec3, elbow_toward: Vec3) -> tuple[Vec3, float, Quat]:
        """Shoulder angles, elbow angle and the forearm's rotation, in the clavicle's frame."""
        body, elbow = self._body, self._hinges[5]
        limb = fold_limb(wrist, elbow_toward, body.upper_arm_m, body.forearm_m, _ELBOW_SIDE)
        wanted = self._shoulder.angles(limb.upper_rotation)
        shoulder = self._shoulder.within_range(wanted)
        upper = limb.upper_rotation if shoulder == wanted else self._shoulder.rotation(shoulder)
        fold = min(limb.fold_rad, elbow.upper_rad)
        return shoulder, fold, quat.multiply(upper, quat.about(elbow.axis, fold))
