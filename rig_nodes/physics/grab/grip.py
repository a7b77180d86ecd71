"""One hand's grip on one body: easing into place, compliance, rotational slip and sliding."""

import math
from typing import NamedTuple

from rig_nodes.anatomy.joints import SIDE_SIGNS
from rig_nodes.physics.collision import LinkId
from rig_nodes.physics.grab.attachment import Attachment
from rig_nodes.physics.grab.grasp_point import GraspPoint, extent_m
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.hand_state import APART_M, ONE_SPOT_M, SLIDE_M_S
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.scalar import clamp, smoothstep
from rig_nodes.spatial.vec import Vec3

# Per kilogram of the player, at strength 1. A firm grip is stronger than the wrist, so the wrist
# yields first. On something fixed it is weaker, so the hand can turn on its hold.
_MAX_N, _FIRM_NM, _ON_FIXED_NM = 40.0, 0.4, 0.18

_LOOSE_UP_TO, _FIRM_FROM = 0.6, 0.75
_LOOSE_FRICTION_M = 0.006
"""A loose grip's friction torque per newton that it carries."""

_SLIP_RAD = math.radians(8)
_TORN_OFF_M = 0.1
_TURN_ON_FIXED_FRACTION, _SWING_DAMPING_S, _MAX_CORRECTION_RAD = 1.0, 0.6, 0.3

_ROPE_FRICTION, _ROPE_SLIDING_M_S = 0.011, 0.02
"""The friction as a fraction of the tension, and the speed from which all of it acts."""

_ROPE_TORSION_M, _ROPE_TWIST_RAD = 0.006, 0.5
"""The most torque for each newton of tension, and the twist at which that is reached."""

# Two hands steer a body by their line. A grip that held its rotation too would fight the wrists,
# so the first hand holds only the roll about that line, and only as hard as the body needs.
_MIN_ROLL_NM, _ROLL_NM_PER_KG, _ROLL_M_S2 = 0.5, 0.25, 20.0
_SECOND_HAND_FRACTION = 0.3

# The palm's compliance. It must be stiffer under a large mass, or it would oscillate.
_GIVE_M_PER_N, _GIVE_M_KG_PER_N, _MAX_GIVE_M = 4e-5, 6e-4, 0.005
_GIVE_RAD_PER_NM, _GIVE_RAD_KG_M2_PER_NM, _MAX_GIVE_RAD = 4e-3, 6e-4, 0.05
_GIVE_PER_TICK = 0.07
_SHARED_GIVE_M_PER_N, _MAX_SHARED_GIVE_M = 1e-4, 0.02


class GripInput(NamedTuple):
    """A grip's inputs for one tick."""

    grip: float
    strength_kg: float
    """The player's mass times their strength."""

    hanging: bool
    turned_away_rad: float
    """The pelvis's yaw error, extrapolated a little ahead."""

    partner: "Grip | None"
    """The other hand's grip, where that is on the same body."""


class Grip:
    def __init__(
        self,
        physics_scene: PhysicsScene,
        side: int,
        attachment: Attachment,
        grasp: GraspPoint,
        link_id: LinkId,
    ) -> None:
        self._physics_scene, self._palm_sign = physics_scene, -SIDE_SIGNS[side]
        self.attachment, self.grasp, self._link_id = attachment, grasp, link_id
        self.body = attachment.body
        self._read_body()
        self.firm = False
        self.holders = 1
        """How many rigs hold the body."""

        self.sliding_along = self._give_m = self._give_rad = vec.ZERO

    def _read_body(self) -> None:
        """Reads the body's mass and size, which change when it is activated or jointed."""
        physics_scene = self._physics_scene
        described, self._read_at_revision = physics_scene.shaped(self.body), physics_scene.revision
        self.mass_kg = physics_scene.held_mass_kg(self.body)
        self.tethered = physics_scene.is_tethered(self.body)
        self._lever_m = extent_m(described, self.grasp.point) if self.mass_kg else 0.0

    def follow_scene(self) -> None:
        if self._read_at_revision != self._physics_scene.revision:
            self._read_body()

    @property
    def link_id(self) -> LinkId:
        return self._physics_scene.link_id(self.body) or self._link_id

    @property
    def torn_off(self) -> bool:
        return (
            math.dist(self.attachment.actual().position, self.attachment.place.position)
            > _TORN_OFF_M
        )

    @property
    def hold(self) -> Pose:
        return self._physics_scene.pose(self.body).compose(self.attachment.place)

    @property
    def axis(self) -> Vec3:
        return quat.rotate(self._physics_scene.pose(self.body).rotation, self.grasp.axis)

    def slide(self, by_m: float) -> None:
        """Slides along the handle, up to its end."""
        by_m = clamp(by_m, -SLIDE_M_S * TICK_S, SLIDE_M_S * TICK_S)
        before, self.grasp = self.grasp, self.grasp.slid(by_m)
        moved = vec.sub(self.grasp.point, before.point)
        self.attachment.place = self.attachment.place.moved(moved)
        at_the_end = vec.norm(moved) < 0.5 * abs(by_m)
        self.sliding_along = vec.ZERO if at_the_end else self.axis

    def before_step(self, grip_input: GripInput) -> None:
        attachment, partner = self.attachment, grip_input.partner
        tight = grip_input.grip >= _FIRM_FROM and not self.tethered
        self.firm = tight and not (partner and partner.firm)
        actual = attachment.actual().rotation
        max_nm = _FIRM_NM * grip_input.strength_kg
        strain = vec.limit(quat.turn_between(actual, attachment.place.rotation), _SLIP_RAD)
        if self.tethered:
            strain, max_nm = (
                self._hanging_correction(grip_input),
                _ON_FIXED_NM * grip_input.strength_kg,
            )
        elif partner:
            strain, max_nm = self._shared(strain, max_nm, partner)
        if not (self.firm or self.tethered):
            strain = vec.ZERO
        attachment.set_rotation(quat.multiply(quat.from_rotation_vector(strain), actual))
        rotation = attachment.place.rotation
        if self.firm and not partner:
            rotation = self.grasp.aligned(rotation)
        attachment.ease(self.grasp.hand(rotation, self._palm_sign), self._lever_m)
        loose_nm = min(_LOOSE_FRICTION_M * vec.norm(attachment.force_n), max_nm)
        max_nm = loose_nm + (max_nm - loose_nm) * smoothstep(
            _LOOSE_UP_TO, _FIRM_FROM, grip_input.grip
        )
        attachment.hold(_MAX_N * grip_input.strength_kg, max_nm, self._give(grip_input))

    def steady_rope(self, body_m_s: Vec3, turned_away_rad: float) -> None:
        """Applies what a chain of ball joints lacks: a loaded rope's bending friction and torsion.

        Without them a small swing would never end, and the body would spin away from the view.
        """
        if not (self.tethered and self.mass_kg):
            return
        tension_n, hold = vec.norm(self.attachment.force_n), self.hold.position
        max_n = _ROPE_FRICTION * tension_n
        force_n = vec.limit(vec.scale(vec.level(body_m_s), -max_n / _ROPE_SLIDING_M_S), max_n)
        torque_nm = (
            -_ROPE_TORSION_M * tension_n * clamp(turned_away_rad / _ROPE_TWIST_RAD, -1.0, 1.0)
        )
        couple_n = (0.0, torque_nm, 0.0)
        self._physics_scene.push(self.body, couple_n, vec.add(hold, vec.X))
        self._physics_scene.push(self.body, vec.sub(force_n, couple_n), hold)

    def _hanging_correction(self, grip_input: GripInput) -> Vec3:
        """The rotation error to correct on a fixed hold: it turns and stills a hanging body."""
        if not grip_input.hanging:
            return vec.ZERO
        # A rope would only be spun.
        turn = (
            0.0,
            0.0,
            0.0 if self.mass_kg else -_TURN_ON_FIXED_FRACTION * grip_input.turned_away_rad,
        )
        # The solver passes little torque through the light hand, so damp the swing explicitly.
        turn = vec.add_scaled(turn, self.attachment.swing_rad_s, -_SWING_DAMPING_S)
        body = self._physics_scene.pose(self.body).rotation
        return quat.unrotate(body, vec.limit(turn, _MAX_CORRECTION_RAD))

    def _shared(self, strain: Vec3, firm_nm: float, partner: "Grip") -> tuple[Vec3, float]:
        """For a two-handed grip: this hand's share of the rotation error, and its torque limit."""
        here = self.attachment.place.position
        line = vec.sub(partner.attachment.place.position, here)
        apart = smoothstep(ONE_SPOT_M, APART_M, vec.norm(line))
        centre = self._physics_scene.pose(self.body).unapply(
            self._physics_scene.centre_of_mass(self.body)
        )
        off_line_m = vec.norm(vec.reject(vec.sub(centre, here), vec.unit(line)))
        roll_nm = _MIN_ROLL_NM + self.mass_kg * (_ROLL_NM_PER_KG + _ROLL_M_S2 * off_line_m)
        roll_nm = min(roll_nm, firm_nm)
        if not self.firm:
            return strain, _SECOND_HAND_FRACTION * roll_nm
        swing = vec.reject(strain, vec.unit(line))
        return vec.add_scaled(strain, swing, -apart), firm_nm + apart * (roll_nm - firm_nm)

    def _give(self, grip_input: GripInput) -> Pose:
        offset = turn = vec.ZERO
        max_m = _MAX_GIVE_M
        if self.holders > 1 and not self.tethered:
            # No two people move quite alike, and their arms would fight over the difference.
            hand, max_m = self.attachment.holder_pose().rotation, _MAX_SHARED_GIVE_M
            offset = vec.scale(quat.unrotate(hand, self.attachment.force_n), -_SHARED_GIVE_M_PER_N)
        elif self.firm and not grip_input.partner:
            inertia_kg_m2 = self.mass_kg * max(self._lever_m, _MAX_GIVE_M) ** 2
            m_per_n = min(_GIVE_M_PER_N, _GIVE_M_KG_PER_N / self.mass_kg)
            rad_per_nm = min(_GIVE_RAD_PER_NM, _GIVE_RAD_KG_M2_PER_NM / inertia_kg_m2)
            hand = self.attachment.holder_pose().rotation
            offset = vec.scale(quat.unrotate(hand, self.attachment.force_n), -m_per_n)
            turn = vec.scale(quat.unrotate(hand, self.attachment.torque_nm), -rad_per_nm)
        elif self._give_m == vec.ZERO:
            return ORIGIN
        self._give_m = vec.lerp(self._give_m, vec.limit(offset, max_m), _GIVE_PER_TICK)
        self._give_rad = vec.lerp(self._give_rad, vec.limit(turn, _MAX_GIVE_RAD), _GIVE_PER_TICK)
        return Pose(self._give_m, quat.from_rotation_vector(self._give_rad))
