"""The scene's bodies and joints in the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from rig_nodes.errors import unknown_name
from rig_nodes.physics.bullet import pybullet
from rig_nodes.physics.props import springs
from rig_nodes.physics.props.drag import Leash
from rig_nodes.physics.props.filters import lump_filter
from rig_nodes.physics.props.limb import rate_between
from rig_nodes.physics.props.lump import Lump, Use
from rig_nodes.physics.props.population import Population
from rig_nodes.physics.props.rest import STILL_TICKS_TO_SLEEP, Bounds
from rig_nodes.physics.props.sweep import stop_at_walls
from rig_nodes.scene.assemblies import engaged, groups
from rig_nodes.scene.joint import Joint, coordinate
from rig_nodes.scene.limits import check_layers
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.signals.body_state import BodyPose, ProbeHit
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.stance import NO_BODY, Ray
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import Pose
from rig_nodes.spatial.vec import Vec3

_TICKS_BETWEEN_LULLS = 24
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
        self._client, self._gravity = client, scene.gravity_m_s2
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
        self._paths: dict[Lump, tuple[float, Pose, Vec3, Vec3]] = {}
        self._reached: dict[str, float] = {}
        self._steps = 0
        self.revision = -1
        self.update(scene, (), {})

    def on_unload(self, callback: Callable[[int], object]) -> None:
        """Called with an engine body's handle just before it goes. Constraints must go first."""
        self._population.unload_callbacks.append(callback)

    def update(self, scene: Scene, removed: tuple[int, ...], placed: Mapping[int, Pose]) -> None:
        """Become a later form of the scene. `placed` bodies are put down at rest."""
        population, gone = self._population, set(removed)
        present = {b.id: (index, b) for index, b in enumerate(scene.bodies) if index not in gone}
        acting = engaged(scene.joints, {body.id: body for _, body in present.values()})
        changed = self._changed(present, acting, placed)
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
        self._paths = {
            lump: self._paths[lump] for lump in population.kinematic if lump in self._paths
        }
        self._find_assemblies()
        self._uses = {index: use for index, use in self._uses.items() if index not in gone}
        for index in sorted(arriving.keys() & self._uses.keys()):
            self.set_use(index, self._uses[index])
        self.revision += 1

    def _changed(
        self,
        present: Mapping[str, tuple[int, SceneBody]],
        acting: Mapping[str, Joint],
        placed: Mapping[int, Pose],
    ) -> set[int]:
        """The bodies that the engine has in a form that no longer fits."""
        before, now = (
            {index: body.active for index, body in bodies.values()}
            for bodies in (self._present, present)
        )
        changed = {i for i in before.keys() | now.keys() if before.get(i) != now.get(i)}
        changed |= placed.keys()
        for joints, others, bodies in (
            (self.engaged, acting, self._present),
            (acting, self.engaged, present),
        ):
            for joint in joints.values():
                ends = [bodies[side] for side in (joint.a, joint.b) if side]
                other = others.get(joint.id)
                is_same = other is joint or (other and replace(other, name=joint.name) == joint)
                if not is_same or any(index in changed for index, _ in ends):
                    changed |= {index for index, body in ends if body.kind == "dynamic"}
        return changed

    def _find_assemblies(self) -> None:
        loose = {b.id: i for i, b in self._present.values() if b.kind == "dynamic" and b.active}
        anchored = {
            inner
            for joint in self.engaged.values()
            for inner, outer in ((joint.a, joint.b), (joint.b, joint.a))
            if outer not in loose
        }
        self._assemblies: dict[int, tuple[int, ...]] = {}
        self._untethered: set[int] = set()
        for group in groups(loose, self.engaged.values()):
            indices = tuple(loose[body_id] for body_id in group)
            self._assemblies |= dict.fromkeys(indices, indices)
            if anchored.isdisjoint(group):
                self._untethered.update(indices)

    def before_step(self, time_s: float) -> None:
        """Put each kinematic body on its path, and apply all that the engine does not."""
        population = self._population
        for lump in population.kinematic:
            self._follow_path(lump, time_s)
        self._drag()
        self._choose_sleepers()
        for lump in population.own_gravity:
            if not lump.frozen:
                extra = vec.sub(lump.gravity_m_s2(self._gravity), self._gravity)
                lump.push(vec.scale(extra, lump.mass_kg), lump.pose.position)
        self.broken = []
        for edge, sharing in population.springs:
            impulse_n_s, most = (
                abs(springs.pull(edge, sharing)) * TICK_S,
                edge.joint.break_impulse_n_s,
            )
            if most is not None and impulse_n_s > most:
                self.broken.append(edge.joint.id)
        for axis in population.latches:
            assert axis.joint.latch
            handle = population.axes.get(axis.joint.latch.handle)
            axis.unlatched = not handle or abs(handle.position) >= axis.joint.latch.opens_at_rad
        for linkage in population.all_linkages:
            linkage.before_step(self._gravity)

    def _follow_path(self, lump: Lump, time_s: float) -> None:
        start = time_s, lump.pose, lump.velocity, lump.spin
        start_s, pose, velocity, spin = self._paths.setdefault(lump, start)
        turn = quat.from_rotation_vector(vec.scale(spin, time_s - start_s))
        position = vec.add_scaled(pose.position, velocity, time_s - start_s)
        pose = Pose(position, quat.multiply(turn, pose.rotation))
        # The step will add gravity to this.
        lump.put(pose, vec.add_scaled(velocity, self._gravity, -TICK_S), spin)
        lump.velocity = velocity

    def _drag(self) -> None:
        if self._dragging is None or not self.assembly(self._dragging[0]):
            self._leash.drop()
            return
        index, point, goal = self._dragging
        lump = self._wake(index)
        mass_kg = sum(self.scene.bodies[each].mass_kg for each in self.assembly(index))
        self._leash.pull(lump, lump.engine_from[index].apply(point), goal, mass_kg)

    def _choose_sleepers(self) -> None:
        population, rest = self._population, self._population.rest
        self._steps += 1
        is_lull = self._steps % _TICKS_BETWEEN_LULLS == 0
        if self.player_bounds is None or not (is_lull or rest.any_asleep):
            return
        sleepy, disturbed = [], [self.player_bounds]
        for lump in rest.awake:
            may_sleep = lump.use == "free" and lump not in population.sleepless
            if may_sleep and lump.still_ticks >= STILL_TICKS_TO_SLEEP:
                sleepy.append(lump)
            else:
                disturbed.append(lump.bounds())
        # A sleeper weighs nothing, so none may lie on a linkage.
        disturbed += [lump.bounds() for lump in population.linkages]
        disturbed += [lump.bounds() for lump in population.kinematic if not lump.still_ticks]
        rest.wake_near(disturbed)
        if is_lull:
            rest.lull(sleepy, disturbed)

    def after_step(self) -> None:
        population = self._population
        population.settle_fixed()
        for lump in population.rest.awake:
            lump.read()
        for lump in population.kinematic:
            lump.read()
            lump.velocity, lump.spin = self._paths[lump][2:]
        awake = list(population.rest.awake)
        for linkage in population.all_linkages:
            linkage.after_step(self._gravity, population.is_fixed)
            for limb in linkage.limbs:
                self.broken += limb.overloaded()
            awake += () if linkage.asleep else linkage.lumps
        population.surfaces.after_step(awake)
        for lump in population.swept:
            if not lump.frozen:
                stop_at_walls(lump)

    def body_at(self, handle: int, link: int) -> int | None:
        """The scene body that a part in the engine belongs to. Of a welded group, the first."""
        owner = self._population.owners.get((handle, link))
        return None if owner is None else owner.body_index

    def part(self, index: int) -> EnginePart | None:
        """None for a body that is static or gone. It may change when joints do."""
        lump = self._population.lumps.get(index)
        return EnginePart(*lump.solid, lump.engine_from[index]) if lump else None

    def pose(self, index: int) -> Pose:
        lump = self._population.lumps.get(index)
        return lump.pose.compose(lump.engine_from[index]) if lump else self.scene.bodies[index].pose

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
