"""A tracking CSV as a tracking source."""

import logging
from collections.abc import Iterator
from pathlib import Path

from rig_nodes.anatomy.measurements import Measurements, measurements_from_eye_height
from rig_nodes.errors import InputError
from rig_nodes.signals.tracking import Tracking
from rig_nodes.tracking.conventions import Conventions
from rig_nodes.tracking.eye_height import EyeHeights
from rig_nodes.tracking.resample import count_ticks, to_ticks
from rig_nodes.tracking.rows import read_rows

STANDING_EYE_HEIGHTS_M = (1.05, 2.15)
"""Outside these, what the head's height shows is not somebody standing on the floor."""

_LOWEST_EYE_HEIGHT_M = 0.1
_BAG_SUFFIXES = (".mcap", ".db3", ".bag")

_log = logging.getLogger(__name__)


class Recording:
    """Checks the whole file when it is made, and reads it again each time it is played."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if _is_bag(self.path):
            raise InputError(f"{path}: is a ROS bag, which cannot be played; give a tracking CSV")
        conventions, heights = Conventions(), EyeHeights()
        for sample in read_rows(self.path):
            conventions.add(sample)
            heights.add(sample)
        if fault := conventions.fault():
            raise InputError(f"{path}: {fault}")
        self.tick_count = count_ticks(conventions.duration_s)
        self._eye_height_m = heights.standing_m()

    def __iter__(self) -> Iterator[Tracking]:
        return to_ticks(self.samples())

    def samples(self) -> Iterator[Tracking]:
        """The rows as they are: `tick` counts them, and `time_s` is the file's own t."""
        return read_rows(self.path)

    def default_measurements(self) -> Measurements:
        """A body for the standing eye height; the default one, with a warning, if there is none."""
        eyes_m = self._eye_height_m
        lowest_m, highest_m = STANDING_EYE_HEIGHTS_M
        if eyes_m is not None and lowest_m <= eyes_m <= highest_m:
            return measurements_from_eye_height(eyes_m)
        if eyes_m is not None and not _LOWEST_EYE_HEIGHT_M <= eyes_m <= highest_m:
            raise InputError(
                f"{self.path}: the head stands at z = {eyes_m:.2f} m, so the floor is not at "
                "z = 0; give a profile with the player's height and a floor_offset"
            )
        fallback = Measurements()
        _log.warning(
            "%s: the head %s, so the player's height is unknown; using %g m and %g kg. "
            "Give a profile to choose",
            self.path,
            "is never tracked" if eyes_m is None else "never stays at standing height",
            fallback.height_m,
            fallback.mass_kg,
        )
        return fallback


def read_samples(path: Path | str) -> Iterator[Tracking]:
    """The rows of a recording that has first been checked whole."""
    return Recording(path).samples()


def _is_bag(path: Path) -> bool:
    try:
        named_so = path.suffix.lower() in _BAG_SUFFIXES or path.name == "metadata.yaml"
        return path.is_file() if named_so else (path / "metadata.yaml").is_file()
    except OSError:
        return False
