"""Continuous collision: a fast body is stopped at a wall that it would have stepped over."""

from rig_nodes.physics.bullet import pybullet
from rig_nodes.physics.props.loading import inner_radius_m
from rig_nodes.physics.props.lump import Lump
from rig_nodes.spatial import vec
from rig_nodes.spatial.pose import ORIGIN

_MISSED = 1.0


def start_sweeping(lump: Lump) -> bool:
    """Returns whether `stop_at_walls` must follow each step.

    Bullet sweeps only a lone centred shape, and not from a step in which it already touches.
    """
    if len(lump.shapes) == 1 and lump.shapes[0].pose == ORIGIN and not lump.jointed:
        pybullet.changeDynamics(
            *lump.solid,
            ccdSweptSphereRadius=inner_radius_m(lump.shapes[0]),
            physicsClientId=lump.client,
        )
    return bool(lump.shapes) and not lump.jointed


def stop_at_walls(lump: Lump) -> None:
    """After a step, take it back to where its first shape met something."""
    before = lump.before[0]
    way_m = vec.norm(vec.sub(lump.pose.position, before.position))
    radii_m = [inner_radius_m(shape) for shape in lump.shapes]
    if way_m <= min(radii_m):
        return
    starts, ends = (
        [pose.apply(shape.pose.position) for shape in lump.shapes] for pose in (before, lump.pose)
    )
    hits = pybullet.rayTestBatch(starts, ends, physicsClientId=lump.client)
    parts = [
        hit[2] - radius_m / way_m
        for hit, radius_m in zip(hits, radii_m, strict=True)
        if hit[2] < _MISSED and hit[0] != lump.handle
    ]
    if parts:
        lump.put(before.blend(lump.pose, max(min(parts), 0.0)), lump.velocity, lump.spin)
