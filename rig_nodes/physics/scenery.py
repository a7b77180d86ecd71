"""The scene's bodies in the engine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from rig_nodes.anatomy.urdf import add_collider, add_link
from rig_nodes.errors import unknown_name
from rig_nodes.physics.bullet import BASE_LINK, Group, load_urdf, pybullet, set_collision
from rig_nodes.scene.mass import mass_distribution
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.signals.body_state import BodyPose, ProbeHit
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3

# Bullet's friction ignores the velocity of a massless body, so a kinematic one is made immense.
_KINEMATIC_MASS_KG = 1e9

# A loose body is ground if it is this heavy or this long; feet pass over smaller ones.
_LIGHTEST_GROUND_KG = 10.0
_SHORTEST_GROUND_M = 0.6

_AT_REST_M_S = 0.001


@dataclass(frozen=True)
class _Loaded:
    described: SceneBody
    handle: int
    engine_from_body: Pose
    """Bullet keeps a body by its centre of mass and principal axes."""


class EnginePart(NamedTuple):
    """A body that can move, as the engine knows it."""

    handle: int
    link: int
    engine_from_body: Pose
    """Constraints are given in the engine's frame, which is at the centre of mass."""


class Scenery:
    def __init__(self, client: int, scene: Scene) -> None:
        self._client = client
        self.scene = scene
        """Its bodies are only ever appended to; a removed one keeps its place."""

        self.revision = 0
        self._gravity = scene.gravity_m_s2
        self._ids = {index: body.id for index, body in enumerate(scene.bodies)}
        self._moving: dict[int, _Loaded] = {}
        self._index_of_handle: dict[int, int] = {}
        self._filters: dict[int, tuple[Group, Group]] = {}
        self.removed: tuple[int, ...] = ()
        for index, body in enumerate(scene.bodies):
            if body.kind == "static":
                # Bullet sees a lone shape coming, but the parts of a compound only once they touch.
                for shape in body.shapes:
                    self._index_of_handle[self._load(replace(body, shapes=(shape,))).handle] = index
            else:
                self._moving[index] = self._load(body)
                self._index_of_handle[self._moving[index].handle] = index

    def _load(self, body: SceneBody) -> _Loaded:
        mass_kg = {"static": 0.0, "kinematic": _KINEMATIC_MASS_KG}.get(body.kind, body.mass_kg)
        body_from_engine, inertia = ORIGIN, (mass_kg, mass_kg, mass_kg)
        if body.kind == "dynamic":
            body_from_engine, inertia = mass_distribution(body.shapes, mass_kg)
        elif body.kind == "static":
            body_from_engine = body.shapes[0].pose
        robot = Element("robot", name="body")
        link = add_link(robot, "body", mass_kg, vec.ZERO, inertia)
        for shape in body.shapes:
            centred = shape.pose == body_from_engine
            in_engine = ORIGIN if centred else body_from_engine.relative(shape.pose)
            add_collider(link, replace(shape, pose=in_engine))
        pose = body.pose.compose(body_from_engine)
        client = self._client
        handle = load_urdf(client, robot, pose, fixed=body.kind == "static", articulated=False)
        # Bullet multiplies the two sides' values, so roots make that their geometric mean.
        pybullet.changeDynamics(
            handle,
            BASE_LINK,
            lateralFriction=math.sqrt(body.friction),
            restitution=math.sqrt(body.restitution),
            physicsClientId=client,
        )
        group, mask = Group.FIXED, Group.PROBE | Group.LOOSE | Group.RAGDOLL
        if body.kind == "dynamic":
            group, mask = Group.LOOSE, mask | Group.FIXED
            # A thin rod's length, from its moment of inertia.
            length_m = math.sqrt(12.0 * max(inertia) / mass_kg)
            if mass_kg < _LIGHTEST_GROUND_KG and length_m < _SHORTEST_GROUND_M:
                mask &= ~Group.PROBE
        set_collision(client, handle, BASE_LINK, group, mask)
        self._filters[handle] = group, mask
        if body.kind != "static":
            pybullet.resetBaseVelocity(
                handle, body.velocity_m_s, body.angular_velocity_rad_s, physicsClientId=client
            )
        return _Loaded(body, handle, body_from_engine.inverse())

    def before_step(self, time_s: float) -> None:
        """Put each kinematic body where its steady motion has it, ready for a step."""
        for loaded in self._moving.values():
            body = loaded.described
            if body.kind != "kinematic":
                continue
            turn = quat.from_rotation_vector(vec.scale(body.angular_velocity_rad_s, time_s))
            pybullet.resetBasePositionAndOrientation(
                loaded.handle,
                vec.add_scaled(body.pose.position, body.velocity_m_s, time_s),
                quat.multiply(turn, body.pose.rotation),
                physicsClientId=self._client,
            )
            # The step will add gravity to this.
            velocity = vec.add_scaled(body.velocity_m_s, self._gravity, -TICK_S)
            pybullet.resetBaseVelocity(
                loaded.handle, velocity, body.angular_velocity_rad_s, physicsClientId=self._client
            )

    def after_step(self) -> None:
        """Nothing is kept between steps yet."""

    def body_at(self, handle: int, link: int) -> int | None:
        """The scene body that a part in the engine belongs to."""
        return self._index_of_handle.get(handle)

    def part(self, index: int) -> EnginePart | None:
        """None for a body that is static or gone. It may change when joints do."""
        loaded = self._moving.get(index)
        return EnginePart(loaded.handle, BASE_LINK, loaded.engine_from_body) if loaded else None

    def pose(self, index: int) -> Pose:
        loaded = self._moving.get(index)
        if loaded is None:
            return self.scene.bodies[index].pose
        return self._engine_pose(loaded).compose(loaded.engine_from_body)

    def velocity(self, index: int, point: Vec3) -> tuple[Vec3, Vec3]:
        """The velocity of a body at a point of the world, and its spin."""
        loaded = self._moving.get(index)
        if loaded is None:
            return vec.ZERO, vec.ZERO
        velocity, spin = pybullet.getBaseVelocity(loaded.handle, physicsClientId=self._client)
        arm = vec.sub(point, self._engine_pose(loaded).position)
        return vec.add(velocity, vec.cross(spin, arm)), spin

    def assembly(self, index: int) -> tuple[int, ...]:
        """The dynamic bodies that joints tie to this one, and itself if it is dynamic."""
        return (index,) if self.scene.bodies[index].kind == "dynamic" else ()

    def is_tethered(self, index: int) -> bool:
        """It is not dynamic, or joints tie it to the world or to a body that is not."""
        return self.scene.bodies[index].kind != "dynamic"

    def carry(self, index: int, motion: Pose) -> None:
        """Take a body's assembly, and its velocities, through a rigid motion."""
        loaded = self._moving[index]
        velocities = pybullet.getBaseVelocity(loaded.handle, physicsClientId=self._client)
        pose = motion.compose(self._engine_pose(loaded))
        pybullet.resetBasePositionAndOrientation(loaded.handle, *pose, physicsClientId=self._client)
        velocity, spin = (quat.rotate(motion.rotation, each) for each in velocities)
        pybullet.resetBaseVelocity(loaded.handle, velocity, spin, physicsClientId=self._client)

    def set_use(self, index: int, use: Literal["free", "held", "stowed"]) -> None:
        """A held body is never ground and never sleeps. A stowed one also touches nothing."""
        if loaded := self._moving.get(index):
            group, mask = self._filters[loaded.handle]
            mask = {"free": mask, "held": mask & ~Group.PROBE, "stowed": Group.NOTHING}[use]
            set_collision(self._client, loaded.handle, BASE_LINK, group, mask)

    def anything_loose_moves(self) -> bool:
        return any(
            vec.norm(pybullet.getBaseVelocity(body.handle, self._client)[0]) > _AT_REST_M_S
            for body in self._moving.values()
            if body.described.kind == "dynamic"
        )

    def has(self, index: int) -> bool:
        return index in self._ids

    def push(self, index: int, force_n: Vec3, point: Vec3) -> None:
        part = self.part(index)
        if part and self.scene.bodies[index].kind == "dynamic":
            pybullet.applyExternalForce(
                part.handle, part.link, force_n, point, pybullet.WORLD_FRAME, self._client
            )

    def remove(self, body_id: str) -> None:
        indices = {known: index for index, known in self._ids.items()}
        if body_id not in indices:
            raise unknown_name("body", body_id, indices)
        index = indices[body_id]
        del self._ids[index]
        self._moving.pop(index, None)
        for handle in [h for h, owner in self._index_of_handle.items() if owner == index]:
            del self._index_of_handle[handle]
            pybullet.removeBody(handle, physicsClientId=self._client)
        self.removed += (index,)

    def poses(self) -> tuple[BodyPose, ...]:
        return tuple(
            BodyPose(index, self._engine_pose(body).compose(body.engine_from_body))
            for index, body in self._moving.items()
        )

    def cast(self, rays: Sequence[Ray]) -> tuple[ProbeHit, ...]:
        if not rays:
            return ()
        starts, ends = zip(*rays, strict=True)
        found = pybullet.rayTestBatch(starts, ends, physicsClientId=self._client)
        hits = []
        for end, (handle, _, _, point, normal) in zip(ends, found, strict=True):
            index = self._index_of_handle.get(handle, NO_BODY)
            if index == NO_BODY:
                hits.append(ProbeHit(index, end, normal, vec.ZERO, vec.ZERO))
                continue
            body = self.scene.bodies[index]
            mass_kg = body.mass_kg if body.kind == "dynamic" else 0.0
            hits.append(ProbeHit(index, point, normal, *self.velocity(index, point), mass_kg))
        return tuple(hits)

    def _engine_pose(self, body: _Loaded) -> Pose:
        return Pose(*pybullet.getBasePositionAndOrientation(body.handle, self._client))
