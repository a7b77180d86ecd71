"""A tracking source by name, so that another process can open it."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from rig_nodes.anatomy.measurements import Measurements
from rig_nodes.runner.config import RigConfig, load_plugin
from rig_nodes.scene.model import ENDLESS_FLOOR, Scene
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.tracking import Tracking
from rig_nodes.tracking.dialect import OURS, Dialect
from rig_nodes.tracking.hand_recording import HandRecording, is_hand_recording
from rig_nodes.tracking.recording import Recording, open_recording
from rig_nodes.tracking.source import Source


@dataclass(frozen=True)
class SourceSpec:
    plugin: str
    """A name in the entry-point group `rig_nodes.source`."""

    argument: str
    """A path for `csv` and `bag`, a script's name for `script`."""

    loop: bool = False

    def open(self) -> Source:
        source: Source = load_plugin("source", self.plugin)(self.argument)
        return Looped(source) if self.loop and source.tick_count is not None else source


class Looped:
    """A source over and over. Its ticks count on, so the body takes each restart as a recentre."""

    tick_count = None

    def __init__(self, source: Source) -> None:
        self._source = source

    def __iter__(self) -> Iterator[Tracking]:
        passes = itertools.chain.from_iterable(itertools.repeat(self._source))
        for tick, tracking in enumerate(passes):
            yield replace(tracking, tick=tick, time_s=tick * TICK_S)


def open_input(path: Path | str, dialect: Dialect = OURS) -> tuple[SourceSpec, Recording]:
    """A CSV or a bag, checked whole, and how another process opens the same."""
    if dialect == OURS and is_hand_recording(Path(path)):
        return SourceSpec("hands", str(path)), HandRecording(path)
    argument = str(path) if dialect == OURS else f"{path}?{dialect.as_query()}"
    recording = open_recording(argument)
    return SourceSpec("bag" if recording.bag else "csv", argument), recording


def replay_config(
    recording: Recording,
    *,
    scene: Scene | None = None,
    measurements: Measurements | None = None,
    settings: Mapping[str, object] | None = None,
    exact: bool = True,
) -> RigConfig:
    """What is not given comes from the recording: a bag of ours says how it was run.

    With nothing changed, and unless `exact` is turned off, its engine does what the recorded did.
    """
    if recording.bag and recording.is_in_ticks:
        from rig_nodes.runner.replay import recorded_config  # It imports rosbags, which is slow.

        if config := recorded_config(recording.bag, scene, measurements, settings or {}, exact):
            return config
    body = measurements or recording.default_measurements()
    return RigConfig(body, scene or ENDLESS_FLOOR, settings or {})
