"""Waist and foot poses in each format."""

from dataclasses import replace

import pytest

from rig_nodes.bags.topics import TRACKING
from rig_nodes.errors import InputError
from rig_nodes.spatial.pose import Pose
from rig_nodes.tools.analysis.convert import write_bag, write_csv
from rig_nodes.tracking.formats.csv_rows import row_values
from rig_nodes.tracking.formats.dialect import Dialect
from rig_nodes.tracking.formats.packed_ticks import PackedTicks, pack_ticks
from rig_nodes.tracking.sources.recording import Recording
from rig_nodes.tracking.sources.script import Script

PLAIN = list(Script().wait(0.1))
TRACKED = [
    replace(each, waist=Pose((0.0, 0.01 * each.tick, 0.9)), feet=(None, Pose((0.0, -0.1, 0.07))))
    if each.tick > 2
    else each
    for each in PLAIN
]
TRACKERS_BYTES = 3 * 64


def assert_same(ticks, wanted):
    for one, other in zip(ticks, wanted, strict=True):
        assert row_values(one) == pytest.approx(row_values(other), abs=1e-6)


def test_a_csv_a_bag_and_a_snapshot_keep_them(tmp_path):
    write_csv(tmp_path / "a.csv", TRACKED)
    write_bag(tmp_path / "bag", TRACKED, None)
    assert_same(Recording(tmp_path / "a.csv"), TRACKED)
    assert_same(Recording(tmp_path / "bag"), TRACKED)
    assert_same(PackedTicks(pack_ticks(TRACKED)), TRACKED)


def test_a_csv_without_them_has_no_columns_for_them(tmp_path):
    write_csv(tmp_path / "a.csv", PLAIN)
    assert (tmp_path / "a.csv").read_text().splitlines()[0].endswith(",right_primary")
    assert_same(Recording(tmp_path / "a.csv"), PLAIN)


def test_a_device_with_some_of_its_columns_is_named_once(tmp_path, caplog):
    path = tmp_path / "a.csv"
    write_csv(path, TRACKED)
    path.write_text(path.read_text().replace("waist_qw", "other"))
    assert list(Recording(path))[-1].waist is None
    assert caplog.messages == [f"{path}, line 1: lacks waist_qw, so that device is not tracked"]


def test_they_are_interpolated(tmp_path):
    write_csv(tmp_path / "a.csv", TRACKED[4::2])
    assert list(Recording(tmp_path / "a.csv"))[1].waist.position[1] == pytest.approx(0.05)


def test_their_columns_can_be_mapped(tmp_path):
    path = tmp_path / "a.csv"
    write_csv(path, TRACKED)
    path.write_text(path.read_text().replace("right_foot_", "shoe."))
    columns = ",".join(f"shoe.{field}" for field in ("x", "y", "z", "qx", "qy", "qz", "qw"))
    assert_same(Recording(path, Dialect(names={"right_foot": columns})), TRACKED)
    with pytest.raises(InputError, match="nowhere"):
        Recording(path, Dialect(names={"left_foot_x": "nowhere"}))


def test_a_message_from_before_the_trackers_is_read_and_a_damaged_one_is_not():
    data = TRACKING.conversion.write(TRACKED[-1])
    before = data[: -TRACKERS_BYTES + 1]
    assert TRACKING.conversion.read(before) == PLAIN[-1]
    for damaged in (before[:-1], data[:-8]):
        with pytest.raises(ValueError, match="cut short"):
            TRACKING.conversion.read(damaged)
