"""The random player, as a trial. `rig soak` runs it for any length of time."""

from collections.abc import Iterable, Iterator

from rig_nodes.tools.trials.harness import Harness
from rig_nodes.tools.trials.metric import Metric
from rig_nodes.tools.trials.random_play.episode import play_episode


def random_play(harness: Harness, seeds: Iterable[int] = range(5)) -> Iterator[Metric]:
    """A random player walks, turns, teleports, grabs, climbs and throws in each shipped scene."""
    worst: dict[str, Metric] = {}
    for seed in seeds:
        for metric, _, _ in play_episode(harness, seed).findings():
            worst[metric.what] = max(metric, worst.get(metric.what, metric))
    yield from worst.values()
