"""Limits of the support force and torque on the pelvis, in each support mode."""

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.scene.model import EARTH_GRAVITY_M_S2
from rig_nodes.signals.stance import NO_SUPPORT, Support
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

# At strength 1, in body weights on Earth.
_MAX_LIFT, _MAX_SIDE = 8.0, 1.5
_MAX_STEADY_SIDE = 0.8
"""A stride can push hard for a moment; against a steady push the feet have only their friction."""

_MAX_LIFT_WHILE_HOLDING = 2.5
"""Less than a grip can hold, so that standing up does not tear a hand off a rail."""

_MAX_SHUFFLE = 1.2
"""More than the friction of a lying body."""

# As fractions of the body's height.
_BALANCE_LEVER, _ROLLING_LEVER, _FLIGHT_LEVER, _TIPTOE = 0.4, 0.12, 0.06, 0.06
_HEEL_HEIGHT, _KNEE_HEIGHT = 0.83, 0.5

_LEAST_FOOTING = 0.2


class SupportLimits:
    def __init__(self, person: Measurements, gravity_m_s2: float, strength: float) -> None:
        self._height_m = person.height_m
        self._power_n = strength * person.mass_kg * EARTH_GRAVITY_M_S2
        self._torque_nm = self._power_n * _BALANCE_LEVER * person.height_m
        self.weight_n = person.mass_kg * gravity_m_s2
        self.limp = _MAX_LIFT * self._power_n <= self.weight_n

    def standing(self, body: int, point: Vec3, steady: bool, carried_n: float | None) -> Support:
        """`carried_n` is the weight that the hands take, where they are on something fixed."""
        lift, side = _MAX_LIFT, _MAX_STEADY_SIDE if steady else _MAX_SIDE
        if carried_n is not None:
            lift = _MAX_LIFT_WHILE_HOLDING
            side *= clamp(1.0 - carried_n / max(self.weight_n, 1.0), _LEAST_FOOTING, 1.0)
        power_n = self._power_n
        return Support(True, body, point, lift * power_n, side * power_n, self._torque_nm)

    def on_ledge(self, body: int, point: Vec3, above_feet_m: float) -> Support:
        """Support from a ledge: a little at shoulder height, and full at hip height."""
        footing = smoothstep(_HEEL_HEIGHT, _KNEE_HEIGHT, above_feet_m / self._height_m)
        power_n = self._power_n * max(footing, _LEAST_FOOTING)
        lift_n, side_n = _MAX_LIFT_WHILE_HOLDING * power_n, _MAX_SIDE * power_n
        return Support(True, body, point, lift_n, side_n, self._torque_nm)

    def on_tiptoe(self, lifted_m: float) -> Support:
        """Toes carry no weight, but keep the balance until they leave the ground."""
        touching = smoothstep(_TIPTOE, 0.5 * _TIPTOE, lifted_m / self._height_m)
        return NO_SUPPORT._replace(max_torque_nm=touching * self._torque_nm)

    def lying(self, body: int, point: Vec3, holds: bool) -> Support:
        """The floor carries the weight. Elbows and heels roll the body and shift it sideways."""
        side_n = 0.0 if holds else _MAX_SHUFFLE * self._power_n
        return Support(
            False, body, point, 0.0, side_n, _ROLLING_LEVER / _BALANCE_LEVER * self._torque_nm
        )

    def in_flight(self) -> Support:
        """A person keeps their feet under them in a fall. With no gravity there is no up."""
        most_nm = min(self.weight_n, self._power_n) * _FLIGHT_LEVER * self._height_m
        return NO_SUPPORT._replace(max_torque_nm=0.0 if self.limp else most_nm)

    def righting(self) -> Support:
        return NO_SUPPORT._replace(max_torque_nm=self._torque_nm)
