"""Closest-point, ray and contact queries in MuJoCo."""

from collections.abc import Iterator, Sequence

import numpy as np

from rig_nodes.physics.collision import LinkId
from rig_nodes.physics.interface.proximity import LinkContact, Surface
from rig_nodes.physics.mujoco import mujoco
from rig_nodes.physics.mujoco.body_registry import MujocoBodyRegistry
from rig_nodes.physics.mujoco.engine import GROUND, QUERY_RADIUS_M, Engine
from rig_nodes.signals.body_state import ProbeHit
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import vec
from rig_nodes.spatial.vec import Vec3

_new = tuple.__new__

_ONLY_GROUND = np.array([group == GROUND for group in range(mujoco.mjNGROUP)], np.uint8)
_EVERY_BODY = -1
_PAST_A_FACE = 1e-7
"""As a fraction of the ray."""


class MujocoProximity:
    is_exact_on_boxes = True

    def __init__(self, engine: Engine, registry: MujocoBodyRegistry) -> None:
        self._engine, self._registry = engine, registry
        self._ray = np.zeros(6)
        self._start, self._way = self._ray[:3], self._ray[3:]
        self._geom, self._normal = np.zeros(1, np.int32), np.zeros(3)

    def surfaces(self, centre: Vec3, within_m: float, of_rigs: bool = True) -> list[Surface]:
        engine, found = self._engine, []
        engine.data.geom_xpos[engine.query_sphere] = centre
        for geom in self._registry.geoms_near(centre, within_m):
            if near := engine.gap(engine.query_sphere, geom, within_m - QUERY_RADIUS_M):
                body, link_id, _ = self._registry.owner_of_geom[geom]
                found.append(Surface(near[0] + QUERY_RADIUS_M, body, link_id, *near[1:]))
        return sorted(found)

    def pressing(self, link_id: LinkId) -> Iterator[LinkContact]:
        engine, owners = self._engine, self._registry.owner_of_geom
        geoms = engine.geoms_of(engine.body_ids[link_id])
        for _, other, point, normal, _, friction_n, force_n in engine.solver.touches(geoms):
            if force_n > 0.0 and other in owners:
                yield LinkContact(owners[other].body, point, normal, force_n, friction_n)

    def cast(self, rays: Sequence[Ray]) -> tuple[ProbeHit, ...]:
        return tuple([self._hit(*ray) for ray in rays])

    def _hit(self, start: Vec3, end: Vec3) -> ProbeHit:
        model, data = self._engine.model, self._engine.data
        x, y, z = start
        dx, dy, dz = end[0] - x, end[1] - y, end[2] - z
        # MuJoCo aborts on a ray of next to no length.
        gone = 0.0 if abs(dx) + abs(dy) + abs(dz) > 1e-6 else 1.0
        while gone < 1.0:
            self._ray[:] = x + gone * dx, y + gone * dy, z + gone * dz, dx, dy, dz
            part = mujoco.mj_ray(
                *(model, data, self._start, self._way, _ONLY_GROUND, True, _EVERY_BODY),
                *(self._geom, self._normal),
            )
            gone += part
            if part < 0.0 or gone > 1.0:
                break
            nx, ny, nz = self._normal.tolist()
            if nx * dx + ny * dy + nz * dz < 0.0:
                body, _, rigid_body = self._registry.owner_of_geom[self._geom.item()]
                point, normal = (x + gone * dx, y + gone * dy, z + gone * dz), (nx, ny, nz)
                if rigid_body is None:
                    return _new(ProbeHit, (body, point, normal, vec.ZERO, vec.ZERO, 0.0))
                mass_kg = (
                    rigid_body.mass_kg if rigid_body.dynamic and not rigid_body.frozen else 0.0
                )
                return ProbeHit(
                    body, point, normal, rigid_body.velocity_at(point), rigid_body.spin, mass_kg
                )
            # It started inside a shape, and this is where it comes out.
            gone += _PAST_A_FACE
        return _new(ProbeHit, (NO_BODY, end, vec.ZERO, vec.ZERO, vec.ZERO, 0.0))
