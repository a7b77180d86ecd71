"""Which dynamic bodies can be stood on. Feet, ground probes and fingers ignore the others."""

from rig_nodes.physics.bodies.bounds import bounding_radius_m
from rig_nodes.physics.bodies.rigid_body import RigidBody

_LIGHTEST_GROUND_KG = 10.0
_SHORTEST_GROUND_M, _NARROWEST_GROUND_M = 0.6, 0.12
_LARGEST_BALL_RADIUS_M = 0.2
"""A larger ball is higher than a step, and if heavy it is an obstacle."""

_ROUND = 0.33
"""The least moment of inertia over mass times radius squared. A ball has 0.4, a cube 0.22."""


def can_be_stood_on(rigid_body: RigidBody) -> bool:
    """A light, loose pole cannot be: the body's weight beside its axis would spin it away."""
    is_wide = rigid_body.jointed or rigid_body.width_m >= _NARROWEST_GROUND_M
    is_board = is_wide and rigid_body.length_m >= _SHORTEST_GROUND_M
    is_large = is_board or rigid_body.mass_kg >= _LIGHTEST_GROUND_KG
    return is_large and rigid_body.use == "free" and not _is_loose_ball(rigid_body)


def _is_loose_ball(rigid_body: RigidBody) -> bool:
    """It would roll away with the player on it."""
    radius_m = bounding_radius_m(rigid_body.shapes)
    is_round = rigid_body.width_m**2 / 12.0 > _ROUND * radius_m**2
    is_obstacle = radius_m >= _LARGEST_BALL_RADIUS_M and rigid_body.mass_kg >= _LIGHTEST_GROUND_KG
    return is_round and not is_obstacle and not rigid_body.jointed
