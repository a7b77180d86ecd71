"""A running scene with edits that have yet to reach the engine."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from rig_nodes.errors import InputError, unknown_name
from rig_nodes.scene.assemblies import engaged, groups
from rig_nodes.scene.fitting import description_of, fit, pairs_of
from rig_nodes.scene.joint import Fitting, Joint, JointKind
from rig_nodes.scene.limits import check_layers, check_size
from rig_nodes.scene.model import Scene, SceneBody
from rig_nodes.scene.source_edits import NO_SOURCE, merged, without
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3

REQUESTED, DELETION_REQUESTED = "requested", "deletion_requested"


class Note(NamedTuple):
    """Something that has happened to a body or a joint."""

    id: str
    change: str
    other: str = ""


class Push(NamedTuple):
    body: int
    impulse_n_s: Vec3
    point: Vec3 | None


class Draft:
    """Its fields are replaced and never changed, so that a copy can undo a batch of edits.

    A body or a joint is found by its id, or else by its name.
    """

    def __init__(
        self,
        scene: Scene,
        removed: tuple[int, ...],
        described: Callable[[int], SceneBody],
        max_props: int,
    ) -> None:
        """`described` gives one of the scene's bodies as the engine has it now."""
        self.scene, self.removed = scene, removed
        self.placed: dict[int, Pose] = {}
        self.pushes: tuple[Push, ...] = ()
        self.notes: tuple[Note, ...] = ()
        self._described, self._loaded, self._max_props = described, len(scene.bodies), max_props
        gone = set(removed)
        self.indices = {body.id: at for at, body in enumerate(scene.bodies) if at not in gone}

    def copy(self) -> "Draft":
        return copy(self)

    def body(self, index: int) -> SceneBody:
        """With its present pose and velocities."""
        body = self.scene.bodies[index]
        if index >= self._loaded or body.kind == "static":
            return body
        now = replace(self._described(index), name=body.name, active=body.active)
        if index not in self.placed:
            return now
        if body.kind == "dynamic":
            now = replace(now, velocity_m_s=vec.ZERO, angular_velocity_rad_s=vec.ZERO)
        return replace(now, pose=self.placed[index])

    def find(self, wanted: str, kinds: str = "body or joint") -> int | Joint:
        """A body's index, or a joint."""
        if wanted in self.indices:
            return self.indices[wanted]
        joints = self.scene.joints if kinds != "body" else ()
        found: list[int | Joint] = [joint for joint in joints if joint.id == wanted]
        if not found and wanted:
            found = [at for at in self.indices.values() if self.scene.bodies[at].name == wanted]
            found += [joint for joint in joints if joint.name == wanted]
        if len(found) > 1:
            ids = ", ".join(self._part(each).id for each in found)
            raise InputError(f'several are named "{wanted}"; use one of their ids: {ids}')
        if not found:
            raise unknown_name(kinds, wanted, [*self.indices, *(joint.id for joint in joints)])
        return found[0]

    def find_body(self, wanted: str) -> int:
        index = self.find(wanted, "body")
        assert isinstance(index, int)
        return index

    def spawn(self, added: Scene, at: Pose) -> list[str]:
        scene, source = self.scene, self.scene.source or NO_SOURCE
        ids = [body.id for body in added.bodies] + [joint.id for joint in added.joints]
        self._check_unused([*ids, *(added.source.entities if added.source else ())])
        bodies = scene.bodies + tuple(_carried_body(body, at) for body in added.bodies)
        joints = scene.joints + tuple(_carried_joint(joint, at) for joint in added.joints)
        indices = self.indices | {
            body.id: index for index, body in enumerate(added.bodies, len(scene.bodies))
        }
        check_size([bodies[index] for index in indices.values()], joints, self._max_props)
        check_layers(bodies)
        if added.source:
            source = merged(source, added.source, at)
        self.scene, self.indices = (
            replace(scene, bodies=bodies, joints=joints, source=source),
            indices,
        )
        self.notes += tuple(Note(body.id, "spawned") for body in added.bodies)
        self.notes += tuple(Note(joint.id, REQUESTED) for joint in added.joints if joint.active)
        self._fit_joints()
        return list(dict.fromkeys(ids))

    def join(self, joint_id: str, kind: JointKind, a: str, b: str, at: Pose) -> None:
        if a == b or (a and self._look_up(a) is not None and self._look_up(a) == self._look_up(b)):
            raise InputError(f'joint "{joint_id}" needs two different bodies, or one and the world')
        joint = Joint(joint_id, kind, None, None, at, at, fitting=Fitting(description_of(a, b)))
        self.spawn(Scene(joints=(joint,)), ORIGIN)

    def move(self, wanted: str, position: Vec3, rotation: quat.Quat | None) -> None:
        """All that is jointed to it and loose comes along."""
        index = self.find_body(wanted)
        body = self.body(index)
        pose = Pose(position, rotation or body.pose.rotation)
        motion = pose.compose(body.pose.inverse())
        bodies = {each: self.scene.bodies[at] for each, at in self.indices.items()}
        loose = [each for each in bodies if bodies[each].kind == "dynamic" or each == body.id]
        group = next(
            group
            for group in groups(loose, engaged(self.scene.joints, bodies).values())
            if body.id in group
        )
        moved = {
            at: motion.compose(self.body(at).pose) for at in map(self.indices.__getitem__, group)
        }
        for at, each in (moved | {index: pose}).items():
            self._change(at, pose=each)
            self.placed = self.placed | {at: each}
        self.notes += (Note(body.id, "moved"),)

    def push(self, wanted: str, impulse_n_s: Vec3, point: Vec3 | None) -> None:
        index = self.find_body(wanted)
        body = self.scene.bodies[index]
        if body.kind != "dynamic" or not body.active:
            kind = body.kind if body.active else "inactive"
            raise InputError(f'body "{body.id}" is {kind}, so it cannot be pushed')
        self.pushes += (Push(index, impulse_n_s, point),)
        self.notes += (Note(body.id, "pushed"),)

    def remove(self, found: int | Joint, change: str = "removed") -> None:
        """A body's joints go with it."""
        body_ids = []
        if isinstance(found, Joint):
            leaving = [found]
        else:
            body_ids = [self.scene.bodies[found].id]
            leaving = [j for j in self.scene.joints if body_ids[0] in (j.a, j.b) and not j.fitting]
            self.removed += (found,)
            self.indices = {each: at for each, at in self.indices.items() if at != found}
            self.notes += (Note(body_ids[0], change),)
        ids = {joint.id for joint in leaving}
        self.notes += tuple(Note(joint.id, DELETION_REQUESTED) for joint in leaving if joint.active)
        self.scene = replace(
            self.scene,
            joints=tuple(joint for joint in self.scene.joints if joint.id not in ids),
            source=self.scene.source and without(self.scene.source, body_ids, ids),
        )

    def set_active(self, wanted: str, active: bool) -> None:
        found = self.find(wanted)
        if self._part(found).active != active:
            self._change(found, active=active)
            words = ("deactivated", "activated")
            if isinstance(found, Joint):
                words = (DELETION_REQUESTED, REQUESTED)
            self.notes += (Note(self._part(found).id, words[active]),)

    def rename(self, wanted: str, name: str) -> None:
        found = self.find(wanted)
        own_id = self._part(found).id
        others = [self._part(each) for each in self.indices.values()] + list(self.scene.joints)
        for other in others:
            if other.id != own_id and name in (other.id, other.name):
                raise InputError(f'"{own_id}" cannot be named "{name}": "{other.id}" already is')
        self._change(found, name=name)
        self.notes += (Note(own_id, "renamed", name),)
        self._fit_joints()

    def _fit_joints(self) -> None:
        """Those that were waiting, and whose bodies now exist."""
        names = {name for joint in self.scene.joints for pair in pairs_of(joint) for name in pair}
        if names:
            named = {self.scene.bodies[at].name: at for at in reversed(self.indices.values())}
            named |= self.indices
            bodies = {name: self.body(named[name]) for name in names if name and name in named}
            joints = tuple(fit(joint, bodies) for joint in self.scene.joints)
            self.scene = replace(self.scene, joints=joints)

    def _look_up(self, wanted: str) -> int | None:
        bodies = self.scene.bodies
        named = (at for at in self.indices.values() if wanted and bodies[at].name == wanted)
        return self.indices[wanted] if wanted in self.indices else next(named, None)

    def _part(self, found: int | Joint) -> SceneBody | Joint:
        return found if isinstance(found, Joint) else self.scene.bodies[found]

    def _change(self, found: int | Joint, **fields: Any) -> None:
        bodies, joints = self.scene.bodies, self.scene.joints
        if isinstance(found, Joint):
            joints = tuple(replace(j, **fields) if j is found else j for j in joints)
        else:
            bodies = (*bodies[:found], replace(bodies[found], **fields), *bodies[found + 1 :])
        self.scene = replace(self.scene, bodies=bodies, joints=joints)

    def _check_unused(self, ids: Iterable[str]) -> None:
        source = self.scene.source or NO_SOURCE
        taken = {*self.indices, *(joint.id for joint in self.scene.joints), *source.entities}
        for each in ids:
            if each in taken:
                raise InputError(f'the id "{each}" is already in the scene')


def _carried_body(body: SceneBody, motion: Pose) -> SceneBody:
    return replace(
        body,
        pose=motion.compose(body.pose),
        velocity_m_s=quat.rotate(motion.rotation, body.velocity_m_s),
        angular_velocity_rad_s=quat.rotate(motion.rotation, body.angular_velocity_rad_s),
    )


def _carried_joint(joint: Joint, motion: Pose) -> Joint:
    return replace(
        joint,
        a_from_joint=joint.a_from_joint if joint.a else motion.compose(joint.a_from_joint),
        b_from_joint=joint.b_from_joint if joint.b else motion.compose(joint.b_from_joint),
    )
