"""Every rig in a world, and the order in which they step."""

from collections.abc import Callable
from dataclasses import replace

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.anatomy.segments import PELVIS
from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.grab.held_bodies import HeldBodies
from rig_nodes.physics.interface.ragdoll import Ragdoll
from rig_nodes.physics.interface.rig_segments import RigInstance
from rig_nodes.physics.interface.scene import PhysicsScene
from rig_nodes.physics.rig.absence import absent_state
from rig_nodes.physics.rig.pulls import pulls_n
from rig_nodes.physics.rig.simulated_rig import SimulatedRig
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.scene.rig_state import RigState, SavedAttachment
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import Presence
from rig_nodes.signals.tracking import NO_CONTROLS


class RigRegistry:
    """All rigs step alike, whoever drives them. The first player's is there from the start."""

    def __init__(
        self,
        physics_scene: PhysicsScene,
        load_ragdoll: Callable[[Skeleton], Ragdoll],
        skeleton: Skeleton,
        *,
        leg_collision: bool,
    ) -> None:
        self._physics_scene, self._load_ragdoll = physics_scene, load_ragdoll
        self._held_bodies = HeldBodies(physics_scene)
        self._rigs: dict[str, SimulatedRig] = {}
        self._builds: dict[str, tuple[Measurements, bool]] = {}
        """Each rig's person, and whether its legs collide."""

        self._commands: dict[str, MuscleCommand] = {}
        self._states: dict[str, BodyState] = {}
        self.first_presence: Presence = "playing"
        self._create(PLAYER_RIG, skeleton, leg_collision, physics_scene.scene.rig)
        physics_scene.on_unload(self._unload)

    @property
    def player(self) -> SimulatedRig | None:
        """The first player's, unless they are absent."""
        return self._rigs.get(PLAYER_RIG)

    def _create(
        self,
        rig: str,
        skeleton: Skeleton,
        leg_collision: bool,
        saved: RigState | None,
        to_attach: dict[str, SavedAttachment] | None = None,
    ) -> None:
        instance = RigInstance(rig, self._load_ragdoll(skeleton), skeleton)
        self._builds[rig] = skeleton.player, leg_collision
        if len(self._builds) > 1:
            instance.ragdoll.collide_with_ragdolls()
        self._physics_scene.rig_segments.enter(instance)
        self._rigs[rig] = SimulatedRig(
            instance,
            self._physics_scene,
            self._held_bodies,
            leg_collision=leg_collision,
            saved=saved,
            to_attach=to_attach,
        )

    def _unload(self, handle: int) -> None:
        for simulated in self._rigs.values():
            simulated.grabbing.unload(handle)

    def _take_out(self, rig: str) -> None:
        simulated = self._rigs[rig]
        if len(self._rigs) > 1:
            self._unload(simulated.ragdoll.link_id(PELVIS)[0])
        simulated.remove()
        self._physics_scene.rig_segments.leave(rig)

    def rebuild(self, rig: str, skeleton: Skeleton) -> None:
        old, (_, leg_collision) = self._rigs.get(rig), self._builds[rig]
        if old is None:
            self._builds[rig] = skeleton.player, leg_collision
            return
        saved, saved_attachments = None if old.spawned else old.rig_state(), old.saved_attachments()
        self._take_out(rig)
        self._create(rig, skeleton, leg_collision, saved, saved_attachments)

    def add(
        self,
        rig: str,
        skeleton: Skeleton,
        command: MuscleCommand,
        *,
        leg_collision: bool,
        saved: RigState | None,
    ) -> None:
        # What a scene puts in holsters is the first player's.
        self._create(rig, skeleton, leg_collision, saved, {})
        if self.player and len(self._rigs) == 2:
            self.player.ragdoll.collide_with_ragdolls()
        self._commands[rig] = command
        self._rigs[rig].spawn(command.tick, command)

    def remove(self, rig: str) -> None:
        self._take_out(rig)
        del self._rigs[rig], self._builds[rig], self._commands[rig]
        self._states.pop(rig, None)

    def drive(self, rig: str, command: MuscleCommand) -> None:
        self._commands[rig] = command

    def state_of(self, rig: str) -> BodyState:
        return self._states[rig]

    def person_of(self, rig: str) -> Measurements:
        return self._builds[rig][0]

    def saved_state_of(self, rig: str) -> RigState:
        saved = self._rigs[rig].rig_state()
        assert saved is not None
        return saved

    @property
    def has_heavy_load(self) -> bool:
        return any(each.has_heavy_load for each in self._rigs.values())

    @property
    def has_huge_load(self) -> bool:
        return any(each.has_huge_load for each in self._rigs.values())

    @property
    def is_unloaded(self) -> bool:
        return all(each.is_unloaded for each in self._rigs.values())

    def step(self, tick: int, command: MuscleCommand, step_world: Callable[[], None]) -> BodyState:
        """Takes the first player's command, and returns their state.

        The world stands still while that player spawns, unless other rigs are already moving.
        """
        rigs, commands, states = self._rigs, self._commands, self._states
        is_silent = self.first_presence == "silent"
        commands[PLAYER_RIG] = replace(command, controls=NO_CONTROLS) if is_silent else command
        first = self._follow_presence(tick, command)
        stands_still = first is not None and not first.spawned and len(states) < 2
        for rig, simulated in rigs.items():
            if not simulated.spawned:
                simulated.spawn(tick, commands[rig])
        if not stands_still:
            # Teleports come first, so that no grip is set up on a body that is about to move.
            for rig, simulated in rigs.items():
                simulated.take_command(tick, commands[rig])
            for simulated in rigs.values():
                simulated.before_step(tick)
            step_world()
            for simulated in rigs.values():
                simulated.after_step()
        bodies = self._physics_scene.poses()
        for rig, simulated in rigs.items():
            states[rig] = simulated.state(tick, bodies)
        if first is None:
            states[PLAYER_RIG] = absent_state(
                states[PLAYER_RIG], tick, command.tick, bodies, self._physics_scene
            )
        if len(rigs) > 1:
            grips = {rig: simulated.grabbing.grips for rig, simulated in rigs.items()}
            for rig, pull_n in pulls_n(self._physics_scene.rig_segments, grips).items():
                states[rig] = replace(states[rig], pull_n=pull_n)
        return states[PLAYER_RIG]

    def _follow_presence(self, tick: int, command: MuscleCommand) -> SimulatedRig | None:
        """Takes the first player's rig out, or builds it again."""
        first = self.player
        if first is None and self.first_presence != "absent":
            person, leg_collision = self._builds[PLAYER_RIG]
            self._create(PLAYER_RIG, Skeleton(person), leg_collision, None, {})
        elif first and self.first_presence == "absent":
            if PLAYER_RIG not in self._states:
                first.spawn(tick, command)
                self._states[PLAYER_RIG] = first.state(tick, ())
            self._take_out(PLAYER_RIG)
            del self._rigs[PLAYER_RIG]
        return self.player

    def press_on_ground(self) -> None:
        """Applies each rig's ground reaction. Call after the scene's `before_step`."""
        for simulated in self._rigs.values():
            simulated.press_on_ground()
