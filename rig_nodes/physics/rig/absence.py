"""The state that is published for a first player whose body has left the world."""

import numpy as np

from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.signals.body_state import BodyPose, BodyState
from rig_nodes.spatial import vec


def absent_state(
    last: BodyState,
    tick: int,
    command_tick: int,
    bodies: tuple[BodyPose, ...],
    physics_scene: PhysicsScene,
) -> BodyState:
    """The scene as it is now, and the last pose with no motion, force or hold."""
    zeros = np.zeros_like(last.angles_rad)
    return BodyState(
        tick=tick,
        command_tick=command_tick,
        room=last.room,
        warp=last.warp,
        segments=last.segments,
        pelvis_velocity_m_s=vec.ZERO,
        centre_of_mass=last.centre_of_mass,
        angles_rad=last.angles_rad,
        velocities_rad_s=zeros,
        torques_nm=zeros,
        caps_nm=last.caps_nm,
        grounded=False,
        support_force_n=vec.ZERO,
        contacts=(),
        probes=(),
        bodies=bodies,
        removed_bodies=physics_scene.removed,
        scene_revision=physics_scene.revision,
        is_absent=True,
    )
