"""The scene's bodies and joints in the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from rig_nodes.errors import unknown_name
from rig_nodes.physics.bullet import pybullet
from rig_nodes.physics.props.drag import Leash
from rig_nodes.physics.props.filters import lump_filter
from rig_nodes.physics.props.limb import rate_between
from rig_nodes.physics.props.lump import Lump, Solid, Use
from rig_nodes.physics.props.population import Population
from rig_nodes.physics.props.rest import Bounds
from rig_nodes.physics.scene_changes import Form, assemblies_of, changed_bodies, form_of
from rig_nodes.physics.upkeep import Upkeep
from rig_nodes.scene.joint import Joint, coordinate
from rig_nodes.scene.limits import check_layers
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.signals.body_state import BodyPose, ProbeHit
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

_BODY_POSES = attrgetter("body_poses")


class EnginePart(NamedTuple):
    """A body that can move, as the engine knows it."""

    handle: int
    link: int
    engine_from_body: Pose
    """Constraints are given in the engine's frame, which is at the centre of mass."""


class Scenery:
    def __init__(self, client: int, scene: Scene) -> None:
        check_layers(scene.bodies)
        self._client = client
        self.scene = replace(scene, bodies=(), joints=())
        """Its bodies are only ever appended to; a removed one keeps its place."""

        self.removed: tuple[int, ...] = ()
        self.engaged: dict[str, Joint] = {}
        self.broken: list[str] = []
        """The joints that the last step broke."""

        self.player_bounds: Bounds | None = None
        """Props near it stay awake. While it is not known, all do."""

        self._present: dict[str, tuple[int, SceneBody]] = {}
        self._population = Population(client, scene.gravity_m_s2)
        self._leash = Leash(client, scene.gravity_m_s2)
        self._dragging: tuple[int, Vec3, Vec3] | None = None
        self._uses: dict[int, Use] = {}
        self._upkeep = Upkeep(self._population, scene.gravity_m_s2)
        self._reached: dict[str, float] = {}
        self.revision = -1
        self.update(scene, (), {})

    def on_unload(self, callback: Callable[[int], object]) -> None:
        """Called with an engine body's handle just before it goes. Constraints must go first."""
        self._population.unload_callbacks.append(callback)

    def update(self, scene: Scene, removed: tuple[int, ...], placed: Mapping[int, Pose]) -> None:
        """Become a later form of the scene. `placed` bodies are put down at rest."""
        population, gone = self._population, set(removed)
        present, acting = form = form_of(scene, removed)
        changed = changed_bodies(Form(self._present, self.engaged), form, placed)
        leaving = {
            member
            for index in changed
            if index < len(self.scene.bodies)
            for member in population.built_with(index)
        }
        arriving = {}
        for index in sorted((changed | leaving) - gone):
            body = scene.bodies[index]
            if lump := population.lumps.get(index):
                body = lump.described(index, body)
            if index in placed:
                body = replace(body, pose=placed[index])
            if body.kind == "dynamic" and (index in placed or not body.active):
                body = replace(body, velocity_m_s=vec.ZERO, angular_velocity_rad_s=vec.ZERO)
            arriving[index] = body
        # A joint that is built again goes on from where it is, not from how it started.
        reached = self._reached | {each: self.joint_state(each)[1] for each in self.engaged}
        self._reached = {j.id: reached[j.id] for j in scene.joints if j.id in reached}
        joints = [
            replace(joint, position=reached[joint.id], rate=None) if joint.id in reached else joint
            for joint in acting.values()
        ]
        self._leash.drop()
        population.unload(sorted(leaving))
        population.load(arriving, joints, present)
        population.link(acting, present)
        self.scene, self.removed, self.engaged, self._present = scene, removed, acting, present
        self._alive = {index for index, _ in present.values()}
        self._upkeep.forget_unloaded()
        self._assemblies, self._untethered = assemblies_of(form)
        self._uses = {index: use for index, use in self._uses.items() if index not in gone}
        for index in sorted(arriving.keys() & self._uses.keys()):
            self.set_use(index, self._uses[index])
        self.revision += 1

    def before_step(self, time_s: float) -> None:
        """Put each kinematic body on its path, and apply all that the engine does not."""
        self._upkeep.follow_paths(time_s)
        self._drag()
        self._upkeep.choose_sleepers([] if self.player_bounds is None else [self.player_bounds])
        self.broken = self._upkeep.apply_forces()

    def _drag(self) -> None:
        if self._dragging is None or not self.assembly(self._dragging[0]):
            self._leash.drop()
            return
        index, point, goal = self._dragging
        lump = self._wake(index)
        mass_kg = sum(self.scene.bodies[each].mass_kg for each in self.assembly(index))
        self._leash.pull(lump, lump.engine_from[index].apply(point), goal, mass_kg)

    def after_step(self) -> None:
        self.broken += self._upkeep.after_step()

    def body_at(self, handle: int, link: int) -> int | None:
        """The scene body that a part in the engine belongs to. Of a welded group, the first."""
        owner = self._population.owners.get((handle, link))
        return None if owner is None else owner.body_index

    def part(self, index: int) -> EnginePart | None:
        """None for a body that is static, inactive or gone. It may change when joints do."""
        lump = self._population.lumps.get(index)
        # Bullet crashes on a constraint to a body whose mass has been taken away.
        if lump is None or not lump.body.active:
            return None
        return EnginePart(*lump.solid, lump.engine_from[index])

    def solid(self, index: int) -> Solid | None:
        """None for a body that is static or gone."""
        lump = self._population.lumps.get(index)
        return lump.solid if lump else None

    def pose(self, index: int) -> Pose:
        lump = self._population.lumps.get(index)
        return lump.pose.compose(lump.engine_from[index]) if lump else self.scene.bodies[index].pose

    def centre_of_mass(self, index: int) -> Vec3:
        """Of a body that is not static, with all that is welded to it."""
        engine_from_body = self._population.lumps[index].engine_from[index]
        return self.pose(index).apply(engine_from_body.inverse().position)

    def velocity(self, index: int, point: Vec3) -> tuple[Vec3, Vec3]:
        """The velocity of a body at a point of the world, and its spin."""
        lump = self._population.lumps.get(index)
        return (lump.velocity_at(point), lump.spin) if lump else (vec.ZERO, vec.ZERO)

    def described(self, index: int) -> SceneBody:
        """With its present pose and velocities."""
        body, lump = self.scene.bodies[index], self._population.lumps.get(index)
        return lump.described(index, body) if lump else body

    def is_asleep(self, index: int) -> bool:
        population = self._population
        lump = population.lumps.get(index)
        return lump is None or lump.frozen or (lump.jointed and population.linkages[lump].asleep)

    def joint_state(self, joint_id: str) -> tuple[Pose, float, float]:
        """Of an engaged joint: its frame on body a, its coordinate and the rate of that."""
        joint, a, b = self._population.edges[joint_id]
        if axis := self._population.axes.get(joint_id):
            return a.in_world, axis.position, axis.rate
        return a.in_world, coordinate(joint, a.in_world, b.in_world), rate_between(joint, a, b)

    def sensed(self) -> set[tuple[int, int]]:
        """Pairs of a sensor's body, and the body or PLAYER that is in it."""
        return self._population.sensors.overlaps(self.pose)

    def assembly(self, index: int) -> tuple[int, ...]:
        """The dynamic bodies that joints tie to this one, and itself if it is dynamic."""
        return self._assemblies.get(index, ())

    def is_tethered(self, index: int) -> bool:
        """It is not dynamic, or joints tie it to the world or to a body that is not."""
        return index not in self._untethered

    def carry(self, index: int, motion: Pose) -> None:
        """Take an untethered body's assembly, and its velocities, through a rigid motion."""
        lumps = dict.fromkeys(map(self._wake, self.assembly(index)))
        linkages = self._population.linkages
        for linkage in dict.fromkeys(linkages[lump] for lump in lumps if lump.jointed):
            for limb in linkage.limbs:
                limb.carry(motion)
        for lump in lumps:
            if not lump.jointed:
                turned = (quat.rotate(motion.rotation, each) for each in (lump.velocity, lump.spin))
                lump.put(motion.compose(lump.pose), *turned)

    def set_use(self, index: int, use: Use) -> None:
        """A held body is never ground and never sleeps. A stowed one also touches nothing.

        One that is let go may have been thrown, so it is continuous from then on.
        """
        population = self._population
        if index in population.lumps:
            self._uses[index] = use
            lump = self._wake(index)
            was_held = lump.use == "held"
            uses = {self._uses.get(member, "free") for member in lump.bodies}
            lump.use = "stowed" if "stowed" in uses else "held" if "held" in uses else "free"
            population.filters.set(lump.solid, lump_filter(lump))
            if lump.jointed:
                population.prepare(population.linkages[lump])
            elif was_held and lump.use == "free" and lump.dynamic:
                population.sweep(lump)

    def is_adrift(self, index: int) -> bool:
        """Neither the world nor the player has hold of it."""
        return index in self._untethered and self._uses.get(index, "free") == "free"

    def drag(self, hold: tuple[int, Vec3, Vec3] | None) -> None:
        """A body, a point in its frame and a goal in the world, until the next call."""
        self._dragging = hold

    def anything_loose_moves(self) -> bool:
        """Or a joint bears a load that only the solver's passes can find."""
        population = self._population
        return any(lump.moves for lump in population.rest.awake) or any(
            linkage.welds or any(lump.moves for lump in linkage.lumps)
            for linkage in population.all_linkages
            if not linkage.asleep
        )

    def has(self, index: int) -> bool:
        return index in self._alive

    def push(self, index: int, force_n: Vec3, point: Vec3 | None) -> None:
        """For the coming step. With no point, through the centre of mass."""
        if index in self._assemblies:
            lump = self._wake(index)
            lump.push(force_n, point or lump.pose.position)

    def _wake(self, index: int) -> Lump:
        lump = self._population.lumps[index]
        if lump.jointed:
            self._population.linkages[lump].wake()
        else:
            self._population.rest.wake(lump)
        return lump

    def remove(self, body_id: str) -> None:
        """With its joints."""
        if body_id not in self._present:
            raise unknown_name("body", body_id, self._present)
        joints = tuple(joint for joint in self.scene.joints if body_id not in (joint.a, joint.b))
        removed = (*self.removed, self._present[body_id][0])
        self.update(replace(self.scene, joints=joints), removed, {})

    def poses(self) -> tuple[BodyPose, ...]:
        return tuple(chain.from_iterable(map(_BODY_POSES, self._population.in_order)))

    def cast(self, rays: Sequence[Ray]) -> tuple[ProbeHit, ...]:
        if not rays:
            return ()
        starts, ends = zip(*rays, strict=True)
        found = pybullet.rayTestBatch(starts, ends, physicsClientId=self._client)
        hits = []
        for end, (handle, link, _, point, normal) in zip(ends, found, strict=True):
            owner = self._population.owners.get((handle, link))
            if owner is None:
                hits.append(ProbeHit(NO_BODY, end, normal, vec.ZERO, vec.ZERO))
                continue
            index, _, lump = owner
            mass_kg = lump.mass_kg if lump and index in self._assemblies else 0.0
            hits.append(ProbeHit(index, point, normal, *self.velocity(index, point), mass_kg))
        return tuple(hits)
