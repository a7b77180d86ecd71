"""Every rig in a world, and their parts in its step."""

from collections.abc import Callable

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.physics.embodiment import Embodiment
from rig_nodes.physics.ragdoll import Ragdoll
from rig_nodes.physics.scenery import Scenery
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.muscle_command import MuscleCommand


class Rigs:
    def __init__(
        self,
        scenery: Scenery,
        load_ragdoll: Callable[[Skeleton], Ragdoll],
        skeleton: Skeleton,
        *,
        leg_collision: bool,
    ) -> None:
        self._scenery, self._load_ragdoll = scenery, load_ragdoll
        self._leg_collision = leg_collision
        self.player = Embodiment(
            load_ragdoll(skeleton),
            skeleton,
            scenery,
            leg_collision=leg_collision,
            saved=scenery.scene.rig,
        )
        scenery.on_unload(self._unload)

    def _unload(self, handle: int) -> None:
        self.player.handling.unload(handle)

    def rebuild_player(self, skeleton: Skeleton) -> None:
        old = self.player
        saved, attachments = None if old.spawned else old.rig_state(), old.attachments()
        old.remove()
        self.player = Embodiment(
            self._load_ragdoll(skeleton),
            skeleton,
            self._scenery,
            leg_collision=self._leg_collision,
            saved=saved,
            to_attach=attachments,
        )

    @property
    def bear_much(self) -> bool:
        return self.player.bears_much

    @property
    def at_ease(self) -> bool:
        return self.player.at_ease

    def step(self, tick: int, command: MuscleCommand, step_world: Callable[[], None]) -> BodyState:
        """On the tick in which the player spawns, the world stands still."""
        player = self.player
        if player.spawned:
            player.before_step(tick, command)
            step_world()
            player.after_step()
        else:
            player.spawn(tick, command)
        return player.state(tick)

    def press_on_ground(self) -> None:
        """After the scenery has set up the step."""
        self.player.press_on_ground()
