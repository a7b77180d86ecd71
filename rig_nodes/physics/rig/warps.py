"""Carries out a rig's teleports and snap turns, at the nearest free place.

Where that differs from the requested place, the body state reports the warp that was carried out.
Until ground control has adopted it, its commands are moved by the difference.
"""

import math
from functools import partial

from rig_nodes.anatomy.dynamics import STILL
from rig_nodes.anatomy.joints import ARMS
from rig_nodes.physics.drive.rig_drive import RigDrive
from rig_nodes.physics.drive.stale_command import moved_command
from rig_nodes.physics.grab.controller import GrabController
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.placement import Placement, PlacementSearch
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import Stance
from rig_nodes.spatial import quat, vec
from rig_nodes.spatial.pose import ORIGIN, Pose
from rig_nodes.spatial.vec import Vec3

_TOPPLED_M, _TOPPLED_RAD = 0.3, math.radians(30)


class Warps:
    def __init__(
        self,
        instance: RigInstance,
        physics_scene: PhysicsScene,
        grabbing: GrabController,
        drive: RigDrive,
    ) -> None:
        self._instance, self._ragdoll, self._grabbing = instance, instance.ragdoll, grabbing
        self._search = PlacementSearch(instance, physics_scene, grabbing)
        self._drive = drive
        self._requested = self._done = ORIGIN

    def start(self, stance: Stance) -> None:
        self._requested = self._done = stance.warp

    def move_out_of_solids(self, stance: Stance) -> None:
        """For a body that has just spawned, or that a solid has been put through."""
        if placement := self._search.nearest(ORIGIN, _floor_z_m(stance)):
            self._place(ORIGIN, placement, self._done)

    def shift(self, way: Vec3) -> None:
        """Moves the body, and the room with it, with no change of velocity."""
        self._place(ORIGIN, Placement(way, self._ragdoll.angles_rad), self._done)

    def is_new(self, stance: Stance) -> bool:
        if stance.warp == self._done:
            self._requested = self._done
        return stance.warp != self._requested

    def carry_out(self, stance: Stance, *, was_grounded: bool) -> bool:
        """Returns False if there is no free place, and the body stays where it is."""
        self._requested, pelvis = stance.warp, self._ragdoll.pelvis
        motion = stance.warp.compose(self._done.inverse())
        velocity_m_s = quat.rotate(motion.rotation, self._ragdoll.velocity.linear)
        stands_up = stance.support.grounded and (
            not was_grounded or _is_toppled(motion.compose(pelvis), stance.pelvis)
        )
        if stands_up:
            motion = stance.pelvis.compose(pelvis.inverse())
        placement = self._search.nearest(motion, _floor_z_m(stance))
        if placement is None:
            return False
        self._place(motion, placement, stance.warp)
        if stands_up:  # It stops tumbling, and its fall is not turned into a sideways speed.
            ragdoll = self._ragdoll
            ragdoll.set_motion(
                ragdoll.pelvis, ragdoll.angles_rad, STILL._replace(linear=velocity_m_s)
            )
        return True

    def corrected(self, command: MuscleCommand) -> MuscleCommand:
        warp = command.stance.warp
        if warp == self._done:
            return command
        return moved_command(command, self._done.compose(warp.inverse()), self._done)

    def _place(self, motion: Pose, placement: Placement, warp: Pose) -> None:
        self._done = warp.moved(placement.shift) if any(placement.shift) else warp
        ragdoll, skeleton = self._ragdoll, self._instance.skeleton
        motion = motion.moved(placement.shift)
        if motion != ORIGIN:
            ragdoll.warp(motion)
            self._drive.warp(motion.rotation)
            self._grabbing.warp(motion, fits=partial(self._search.rider_fits, motion))
        changed = placement.angles_rad != ragdoll.angles_rad
        if changed.any():
            self._drive.start_slowly()
            before = ragdoll.segments
            velocity = ragdoll.velocity._replace(hinges=ragdoll.velocity.hinges * ~changed)
            ragdoll.set_motion(ragdoll.pelvis, placement.angles_rad, velocity)
            for side, arm in enumerate(ARMS):
                if changed[arm].any():
                    grip = skeleton.grip(ragdoll.segments, side)
                    self._grabbing.move_held(
                        side, grip.compose(skeleton.grip(before, side).inverse())
                    )
        self._instance.before = ragdoll.segments


def _floor_z_m(stance: Stance) -> float | None:
    return stance.support.ground_point[2] if stance.support.grounded else None


def _is_toppled(pelvis: Pose, wanted: Pose) -> bool:
    off_m = vec.norm(vec.sub(pelvis.position, wanted.position))
    return off_m > _TOPPLED_M or quat.angle_between(pelvis.rotation, wanted.rotation) > _TOPPLED_RAD
