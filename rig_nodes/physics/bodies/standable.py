"""Which dynamic bodies can be stood on. Feet, ground probes and fingers ignore the others."""

from rig_nodes.physics.bodies.rigid_body import RigidBody

_LIGHTEST_GROUND_KG = 10.0
_SHORTEST_GROUND_M, _NARROWEST_GROUND_M = 0.6, 0.12


def can_be_stood_on(rigid_body: RigidBody) -> bool:
    """A light, loose pole cannot be: the body's weight beside its axis would spin it away."""
    is_wide = rigid_body.jointed or rigid_body.width_m >= _NARROWEST_GROUND_M
    is_board = is_wide and rigid_body.length_m >= _SHORTEST_GROUND_M
    is_large = is_board or rigid_body.mass_kg >= _LIGHTEST_GROUND_KG
    return is_large and rigid_body.use == "free"
