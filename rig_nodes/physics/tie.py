"""A part of the ragdoll attached to a scene body: a grip, a holster or a seat.

The engine has one limit for all six axes of a constraint, so a tie is two of them: a strong one
that holds the point, and a weak one whose limit is the torque that the tie can pass.
"""

from typing import NamedTuple

from rig_nodes.physics.bullet import BASE_LINK, ERROR_REDUCTION, pybullet
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.scenery import EnginePart, Scenery
from rig_nodes.signals.clock import TICK_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose

_THE_WORLD = -1
_BODY_TYPE, _RIGID_BODY = 10, 1
_EASE_M_S, _EASE_M_S2, _EASE_N = 1.1, 10.0, 30.0
_EASE_RAD_S = 8.0
_SHORTEST_SWING_M = 0.5
_SHORTEST_LEVER_M = _EASE_M_S / _EASE_RAD_S


class Holder(NamedTuple):
    """A frame on the ragdoll."""

    segment: int
    in_segment: Pose


class Tie:
    """Poses are the holder's, in the body's frame. It starts as things lie, so nothing snaps."""

    def __init__(self, ragdoll: Ragdoll, scenery: Scenery, holder: Holder, body: int) -> None:
        self._ragdoll, self._scenery = ragdoll, scenery
        self.holder, self.body = holder, body
        self.place = self._last_place = self.actual()
        """Where the holder is being kept."""

        self.force_n = self.torque_nm = vec.ZERO
        """What the last step applied to the holder, in the world frame."""

        described = scenery.scene.bodies[body]
        moved_kg = described.mass_kg if not scenery.is_tethered(body) else 0.0
        self._ease_m_s, self._ease_m_s2 = 0.0, _EASE_N / max(moved_kg, _EASE_N / _EASE_M_S2)
        self._part: EnginePart | None = None
        self._is_rigid_body = False
        self._constraints: list[int] = []

    @property
    def swing_rad_s(self) -> vec.Vec3:
        """Of the ragdoll's centre of mass about the holder."""
        ragdoll, pivot = self._ragdoll, self.holder_pose().position
        arm = vec.sub(ragdoll.centre_of_mass, pivot)
        pivot_m_s, _ = self._scenery.velocity(self.body, pivot)
        swept = vec.cross(arm, vec.sub(ragdoll.centre_of_mass_m_s, pivot_m_s))
        return vec.scale(swept, 1.0 / max(vec.dot(arm, arm), _SHORTEST_SWING_M**2))

    def holder_pose(self) -> Pose:
        return self._ragdoll.segments[self.holder.segment].compose(self.holder.in_segment)

    def actual(self) -> Pose:
        return self._scenery.pose(self.body).relative(self.holder_pose())

    def start_again(self) -> None:
        """From how things lie now, after a teleport has moved one side alone."""
        self.place = self._last_place = self.actual()

    def ease(self, goal: Pose, lever_m: float) -> None:
        """One tick toward a goal, gently enough for a point that far from the holder."""
        turn_rad = quat.angle_between(self.place.rotation, goal.rotation)
        way_m = vec.norm(vec.sub(goal.position, self.place.position))
        way_m += turn_rad * max(lever_m, _SHORTEST_LEVER_M)
        stopping_m_s = (2.0 * self._ease_m_s2 * way_m) ** 0.5
        self._ease_m_s = min(self._ease_m_s + self._ease_m_s2 * TICK_S, stopping_m_s, _EASE_M_S)
        step_m = self._ease_m_s * TICK_S
        self.place = goal if way_m <= step_m else self.place.blend(goal, step_m / way_m)

    def turn_to(self, rotation: quat.Quat) -> None:
        """Take this as the rotation to keep, with no motion on the way to it."""
        self.place = Pose(self.place.position, rotation)
        self._last_place = Pose(self._last_place.position, rotation)

    def hold(self, most_n: float, most_nm: float, give: Pose = ORIGIN) -> None:
        """Set up the coming step. `give` displaces the holder, in its own frame."""
        part = self._scenery.part(self.body)
        if part != self._part or not self._constraints:
            self._connect(part)
        # The engine closes only a part of an error in a step, so a moving place is led.
        last, self._last_place = self._last_place, self.place
        led = self.place
        if led != last:
            led = last.blend(led, 1.0 / ERROR_REDUCTION)
        child_from_body = part.engine_from_body if part else self._scenery.pose(self.body)
        pivot, frame = child_from_body.compose(led.compose(give))
        if part and self._is_rigid_body:
            # Of such a child, Bullet takes the frame inverted, and applies it on the world's side.
            child = self._scenery.pose(self.body).compose(part.engine_from_body.inverse()).rotation
            frame = quat.multiply(child, quat.inverse(quat.multiply(child, frame)))
        for constraint, limit in zip(self._constraints, (most_nm, most_n), strict=True):
            pybullet.changeConstraint(
                constraint, pivot, frame, maxForce=limit, physicsClientId=self._ragdoll.client
            )

    def read(self) -> None:
        """After a step."""
        client = self._ragdoll.client
        weak, strong = (pybullet.getConstraintState(each, client) for each in self._constraints)
        self.force_n = vec.sub(weak[:3], strong)
        self.torque_nm = quat.rotate(self.holder_pose().rotation, weak[3:])

    def cut(self) -> None:
        for constraint in self._constraints:
            pybullet.removeConstraint(constraint, physicsClientId=self._ragdoll.client)
        self._constraints = []

    def cut_from(self, handle: int) -> None:
        if self._part and self._part.handle == handle:
            self.cut()

    def _connect(self, part: EnginePart | None) -> None:
        self.cut()
        self._part = part
        ragdoll = self._ragdoll
        link, in_link = ragdoll.in_engine(*self.holder)
        child = (part.handle, part.link) if part else (_THE_WORLD, BASE_LINK)
        self._is_rigid_body = part is not None and (
            pybullet.getDynamicsInfo(*child, ragdoll.client)[_BODY_TYPE] == _RIGID_BODY
        )
        self._constraints = [
            pybullet.createConstraint(
                *(ragdoll.handle, link, *child, kind, vec.X, in_link.position, vec.ZERO),
                parentFrameOrientation=in_link.rotation,
                physicsClientId=ragdoll.client,
            )
            for kind in (pybullet.JOINT_FIXED, pybullet.JOINT_POINT2POINT)
        ]
