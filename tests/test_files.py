import errno
import os

import pytest

from rig_nodes.errors import InputError, RigError
from rig_nodes.files import check_outputs, check_readable, quoted, written_whole


def fail_midway(path, error):
    with written_whole(path) as partial:
        partial.write_text("half")
        raise error


def test_a_file_appears_only_when_it_is_complete(tmp_path):
    path = tmp_path / "run.mp4"
    with written_whole(path) as partial:
        partial.write_text("whole")
        assert (partial.parent, partial.suffix, path.exists()) == (tmp_path, ".mp4", False)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left"), RigError),
        (FileNotFoundError(errno.ENOENT, "No such file", "another.csv"), FileNotFoundError),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, error, raised):
    path = tmp_path / "trace.csv"
    path.write_text("old")
    with pytest.raises(raised):
        fail_midway(path, error)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(mode=0o600)
    link.symlink_to(real)
    with written_whole(link) as partial:
        partial.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (1, "new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "is a folder"), ("no/a.csv", "no folder"), ("pipe", "a pipe"), ("a" * 300, "too long")],
)
def test_a_place_that_cannot_be_written_is_refused(tmp_path, name, cause):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=cause):
        check_outputs({"--out": tmp_path / name}, {})


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_output_may_not_be_an_input_under_another_name(tmp_path, link):
    (tmp_path / "in.csv").touch()
    link(tmp_path / "in.csv", tmp_path / "out.csv")
    with pytest.raises(InputError, match="--out would overwrite --input"):
        check_outputs({"--out": tmp_path / "out.csv"}, {"--input": tmp_path / "in.csv"})


def test_two_outputs_may_not_share_a_name(tmp_path):
    with pytest.raises(InputError, match="--video would overwrite --out"):
        check_outputs({"--out": tmp_path / "a.mp4", "--video": tmp_path / "a.mp4"}, {})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("absent", "no such file"), ("pipe", "a pipe")]
)
def test_only_plain_files_are_read(tmp_path, name, cause):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=cause):
        check_readable(tmp_path / name)


def test_quoted_text_is_short_and_on_one_line():
    assert quoted("a\nb") == r'"a\nb"'
    assert len(quoted("x" * 10_000)) < 50
