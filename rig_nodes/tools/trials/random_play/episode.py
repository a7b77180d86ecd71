"""One short run of the random player. Its seed decides the scene, the body and every action."""

import random
from functools import cache
from typing import NamedTuple

from rig_nodes.anatomy.measurements import Measurements, default_mass_kg
from rig_nodes.plugins.config import RigConfig
from rig_nodes.runner.embedded import Rig, Tick
from rig_nodes.scene.shipped import shipped_scene
from rig_nodes.signals.clock import TICK_S
from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.random_play.checks import check
from rig_nodes.tools.trials.random_play.finding import Finding
from rig_nodes.tools.trials.random_play.player import RandomPlayer
from rig_nodes.tools.trials.trial_run import TrialRun

_SCENES = ("dojo", "gym", "playground", "workshop", "yard")
_EPISODE_S = 30.0
_WITH_OTHER_RIGS_S = 12.0
"""Each rig costs as much to simulate as the player."""

_HEIGHTS_M = (1.3, 2.1)
_MASS_FACTORS = (0.85, 1.35)

_scene = cache(shipped_scene)


class Episode(NamedTuple):
    seed: int
    scene_name: str
    run: TrialRun
    actions: list[tuple[int, str]]
    """Each action's first tick, and its name."""

    teleport_ticks: list[int]

    def __str__(self) -> str:
        return f"seed {self.seed}, {self.scene_name}, {self.run.skeleton.player.described}"

    @property
    def duration_s(self) -> float:
        return len(self.run.ticks) * TICK_S

    def findings(self) -> list[Finding]:
        return list(check(self.run, self.teleport_ticks))

    def action_at(self, tick: int) -> str:
        return next((name for first, name in reversed(self.actions) if first <= tick), "spawn")


def play_episode(harness: Harness, seed: int, seconds: float | None = None) -> Episode:
    """Consecutive seeds take the scenes in turn."""
    rng = random.Random(seed)
    name, height_m = _SCENES[seed % len(_SCENES)], rng.uniform(*_HEIGHTS_M)
    person = Measurements(height_m, default_mass_kg(height_m) * rng.uniform(*_MASS_FACTORS))
    config = RigConfig(person, _scene(name), harness.settings)
    if seconds is None:
        has_rigs = any(body.member for body in config.scene.bodies)
        seconds = _WITH_OTHER_RIGS_S if has_rigs else _EPISODE_S
    ticks: list[Tick] = []
    with Rig(config) as rig:
        player = RandomPlayer(rig, ticks, rng)
        for sample in player.play(seconds):
            ticks.append(rig.step(sample))
    run = harness.finish(config, ticks)
    return Episode(seed, name, run, player.actions, player.teleport_ticks)
