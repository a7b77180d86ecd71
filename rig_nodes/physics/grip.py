"""One hand's hold on one body: easing in, giving, slipping round and sliding along."""

import math
from typing import NamedTuple

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.physics.overlaps import Solid
from rig_nodes.physics.purchase import Purchase, extent_m
from rig_nodes.physics.scenery import Scenery
from rig_nodes.physics.tie import Tie
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import SLIDE_M_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.quat import Quat
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

# For each kilogram of the player, at strength 1. A firm grip is stronger than the wrist, so the
# wrist gives first. On something fixed it is weaker, so the hand can turn on its hold.
_MOST_N, _FIRM_NM, _ON_FIXED_NM = 40.0, 0.4, 0.15

_LOOSE_UP_TO, _FIRM_FROM = 0.6, 0.75
_LOOSE_FRICTION_M = 0.006
"""The lever of a loose grip's friction, on the weight that it carries."""

_SLIP_RAD = math.radians(8)
_TORN_OFF_M = 0.1
_MOST_SECOND_HAND_TURN_RAD = math.radians(45)
_TURN_ON_FIXED_PART = 0.15

# The palm gives by this much under load. Under a great mass it must be stiffer, or it would ring.
_GIVE_M_PER_N, _GIVE_M_KG_PER_N, _MOST_GIVE_M = 4e-5, 6e-4, 0.005
_GIVE_RAD_PER_NM, _GIVE_RAD_KG_M2_PER_NM, _MOST_GIVE_RAD = 4e-3, 6e-4, 0.05
_GIVE_PER_TICK = 0.07


class Squeeze(NamedTuple):
    """What the person does with a hand, and what the body is capable of."""

    grip: float
    tracked: Pose
    power_kg: float
    """The player's mass times their strength."""

    shared: bool
    """The other hand holds the same body."""


class Grip:
    def __init__(
        self, scenery: Scenery, side: int, tie: Tie, purchase: Purchase, solid: Solid
    ) -> None:
        self._scenery, self._palm_sign = scenery, -SIDE_SIGNS[side]
        self.tie, self.purchase, self._solid = tie, purchase, solid
        self.body = tie.body
        described = scenery.scene.bodies[tie.body]
        self.mass_kg = described.mass_kg if described.kind == "dynamic" else 0.0
        self.tethered = scenery.is_tethered(tie.body)
        self._lever_m = extent_m(described, purchase.point) if self.mass_kg else 0.0
        self.firm = True
        self.sliding_along = self._give_m = self._give_rad = vec.ZERO

    @property
    def solid(self) -> Solid:
        part = self._scenery.part(self.body)
        return (part.handle, part.link) if part else self._solid

    @property
    def torn_off(self) -> bool:
        return math.dist(self.tie.actual().position, self.tie.place.position) > _TORN_OFF_M

    @property
    def hold(self) -> Pose:
        return self._scenery.pose(self.body).compose(self.tie.place)

    @property
    def axis(self) -> Vec3:
        return quat.rotate(self._scenery.pose(self.body).rotation, self.purchase.axis)

    def slide(self, by_m: float) -> None:
        """Along the handle, up to its end."""
        by_m = clamp(by_m, -SLIDE_M_S * TICK_S, SLIDE_M_S * TICK_S)
        before, self.purchase = self.purchase, self.purchase.slid(by_m)
        moved = vec.sub(self.purchase.point, before.point)
        self.tie.place = self.tie.place.moved(moved)
        at_the_end = vec.norm(moved) < 0.5 * abs(by_m)
        self.sliding_along = vec.ZERO if at_the_end else self.axis

    def before_step(self, squeeze: Squeeze) -> None:
        tie = self.tie
        self.tethered = self._scenery.is_tethered(self.body)
        self.firm = squeeze.grip >= _FIRM_FROM and not self.tethered
        actual = tie.actual().rotation
        if self.tethered:
            tracked = quat.relative(
                self._scenery.pose(self.body).rotation, squeeze.tracked.rotation
            )
            tie.turn_to(quat.slerp(actual, tracked, _TURN_ON_FIXED_PART))
        elif not self.firm:
            tie.turn_to(actual)
        elif (slip_rad := quat.angle_between(actual, tie.place.rotation)) > _SLIP_RAD:
            tie.turn_to(quat.slerp(actual, tie.place.rotation, _SLIP_RAD / slip_rad))
        tie.ease(self.purchase.hand(self._goal_rotation(squeeze), self._palm_sign), self._lever_m)
        tie.hold(_MOST_N * squeeze.power_kg, self._most_nm(squeeze), self._give(squeeze))

    def _goal_rotation(self, squeeze: Squeeze) -> Quat:
        now = self.tie.place.rotation
        if not self.firm:
            return now
        aligned = self.purchase.aligned(now)
        # Two hands place the body between them, so it would be the wrist that had to turn.
        too_far = squeeze.shared and quat.angle_between(now, aligned) > _MOST_SECOND_HAND_TURN_RAD
        return now if too_far else aligned

    def _most_nm(self, squeeze: Squeeze) -> float:
        firm_nm = (_ON_FIXED_NM if self.tethered else _FIRM_NM) * squeeze.power_kg
        loose_nm = min(_LOOSE_FRICTION_M * vec.norm(self.tie.force_n), firm_nm)
        return loose_nm + (firm_nm - loose_nm) * smoothstep(_LOOSE_UP_TO, _FIRM_FROM, squeeze.grip)

    def _give(self, squeeze: Squeeze) -> Pose:
        offset = turn = vec.ZERO
        if self.firm and not squeeze.shared:
            inertia_kg_m2 = self.mass_kg * max(self._lever_m, _MOST_GIVE_M) ** 2
            m_per_n = min(_GIVE_M_PER_N, _GIVE_M_KG_PER_N / self.mass_kg)
            rad_per_nm = min(_GIVE_RAD_PER_NM, _GIVE_RAD_KG_M2_PER_NM / inertia_kg_m2)
            hand = self.tie.holder_pose().rotation
            offset = vec.scale(quat.unrotate(hand, self.tie.force_n), -m_per_n)
            turn = vec.scale(quat.unrotate(hand, self.tie.torque_nm), -rad_per_nm)
        elif self._give_m == vec.ZERO:
            return ORIGIN
        self._give_m = vec.lerp(self._give_m, vec.limit(offset, _MOST_GIVE_M), _GIVE_PER_TICK)
        self._give_rad = vec.lerp(self._give_rad, vec.limit(turn, _MOST_GIVE_RAD), _GIVE_PER_TICK)
        return Pose(self._give_m, quat.from_rotation_vector(self._give_rad))
