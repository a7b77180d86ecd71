import math

import pytest

from rig_nodes import Measurements
from rig_nodes.ground.terrain import Terrain
from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.stance import NO_BODY
from rig_nodes.spatial import vec

FEET = [(x_m, y_m, 0.0) for y_m in (0.1, -0.1) for x_m in (0.3, 0.4)]


def ground(terrain, edge_x_m, mass_kg):
    """The hips squat over the origin, and the ground starts at the edge."""
    hits = [
        ProbeHit(0, (x, y, 0.0), vec.Z, vec.ZERO, vec.ZERO, mass_kg)
        if x > edge_x_m
        else ProbeHit(NO_BODY, (x, y, z), vec.Z, vec.ZERO, vec.ZERO)
        for _, (x, y, z) in terrain.rays(vec.ZERO, 0.5, vec.ZERO, FEET, None)
    ]
    return terrain.read(hits).ground


@pytest.mark.parametrize(("mass_kg", "stands"), [(0.0, True), (1.0, False)])
def test_only_fixed_ground_under_the_feet_bears_hips_that_are_over_a_drop(mass_kg, stands):
    terrain = Terrain(Measurements(1.75, 65), math.radians(50))
    assert ground(terrain, -1.0, mass_kg) is not None
    assert (ground(terrain, 0.28, mass_kg) is not None) == stands
