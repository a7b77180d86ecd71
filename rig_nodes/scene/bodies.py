"""Gathers a document's colliders into bodies."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rig_nodes.scene.axes import vector_to_world
from rig_nodes.scene.colliders import shape_of
from rig_nodes.scene.findings import Findings, in_component
from rig_nodes.scene.hierarchy import Node
from rig_nodes.scene.model import SceneBody
from rig_nodes.scene.schema import Entity, RigidBody, key_of
from rig_nodes.spatial import vec
from rig_nodes.spatial.shapes import Shape

_SCENERY = RigidBody.model_validate({"bodyType": "static"})
"""What a collider belongs to when there is no rigid body above it."""


def bodies_of(
    entities: Sequence[Entity], nodes: Sequence[Node], metres_per_unit: float, findings: Findings
) -> tuple[SceneBody, ...]:
    """In the document's order."""
    solids: dict[int, dict[int, Shape]] = {}
    for index, (entity, node) in enumerate(zip(entities, nodes, strict=True)):
        if entity.components.rigidbody:
            solids.setdefault(index, {})
        if collider := entity.components.collider:
            place = in_component(index, "collider")
            if shape := shape_of(collider, node.placement, metres_per_unit, place, findings):
                owner = index if node.rigid_body is None else node.rigid_body
                solids.setdefault(owner, {})[index] = shape

    bodies = []
    for index, shapes in sorted(solids.items()):
        motion = _motion(entities[index], index, findings)
        pose = nodes[index].placement.pose
        own_first = sorted(shapes, key=lambda member: member != index)
        bodies.append(
            SceneBody(
                entities[index].id,
                motion.body_type,
                pose,
                tuple(replace(shape, pose=pose.relative(shape.pose)) for shape in shapes.values()),
                motion.mass,
                vector_to_world(motion.velocity, metres_per_unit),
                vector_to_world(motion.angular_velocity_degrees, math.radians(1.0)),
                **_surface(own_first, entities, nodes, findings),
            )
        )
    return tuple(bodies)


def _motion(entity: Entity, index: int, findings: Findings) -> RigidBody:
    body = entity.components.rigidbody or _SCENERY
    if body.body_type != "static":
        return body
    for field in ("velocity", "angular_velocity_degrees"):
        if getattr(body, field) != vec.ZERO:
            place = in_component(index, "rigidbody", key_of(RigidBody, field))
            findings.warn(place, "is ignored on a static body; make it kinematic to move it")
    return _SCENERY


def _surface(
    members: list[int], entities: Sequence[Entity], nodes: Sequence[Node], findings: Findings
) -> dict[str, Any]:
    """A body has one surface: for each property, the first value that its colliders state."""
    surface: dict[str, Any] = {}
    for index in members:
        collider = entities[index].components.collider
        assert collider is not None
        for name, value, where in (
            ("friction", collider.friction, ("collider", "friction")),
            ("restitution", collider.restitution, ("collider", "restitution")),
            ("colour", nodes[index].colour, ("colour",)),
        ):
            if value is not None and surface.setdefault(name, value) != value:
                cause = f"is ignored: a compound has one {name}, the first that it states"
                findings.warn(in_component(index, *where), cause)
    return surface
