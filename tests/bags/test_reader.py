import shutil

import pytest
import yaml
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter

from rig_nodes.bags.definitions import typestore
from rig_nodes.bags.reader import Bag
from rig_nodes.bags.topics import TEXT_TYPE, text_message, text_of
from rig_nodes.errors import InputError

MCAP, SQLITE = StoragePlugin.MCAP, StoragePlugin.SQLITE3


def write(folder, numbers, storage=MCAP, compression=CompressionMode.NONE):
    writer = Writer(folder, version=9, storage_plugin=storage)
    writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        said, other = (
            writer.add_connection(name, TEXT_TYPE, typestore=typestore())
            for name in ("/said", "/other")
        )
        for number in numbers:
            writer.write(said, number + 1, text_message(str(number)))
            writer.write(other, number + 1, text_message("no"))
    return next(file for file in folder.iterdir() if file.name != "metadata.yaml")


def read(path):
    return [int(text_of(message.data)) for message in Bag(path).messages(["/said"])]


@pytest.mark.parametrize(
    ("storage", "compression"),
    [(MCAP, mode) for mode in CompressionMode]
    + [(SQLITE, mode) for mode in CompressionMode if mode is not CompressionMode.STORAGE],
)
def test_a_bag_is_read_by_its_folder_its_metadata_or_its_file(tmp_path, storage, compression):
    folder = tmp_path / "bag"
    file = write(folder, range(3), storage, compression)
    assert read(folder) == read(folder / "metadata.yaml") == read(file) == [0, 1, 2]
    assert read(folder.rename(tmp_path / "take #2? 50%")) == [0, 1, 2]


@pytest.mark.parametrize("storage", [MCAP, SQLITE])
def test_a_split_bag_is_read_in_order_with_or_without_its_metadata(tmp_path, storage):
    folder = tmp_path / "split"
    folder.mkdir()
    names = []
    for part in range(11):
        file = write(tmp_path / str(part), [part], storage)
        names.append(file.rename(folder / f"split_{part}{file.suffix}").name)
    assert read(folder) == list(range(11))
    listing = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (folder / "metadata.yaml").write_text(yaml.safe_dump(listing))
    assert read(folder) == list(range(11))
    (folder / names[4]).unlink()
    with pytest.raises(InputError, match=f"{names[4]}: no such file"):
        Bag(folder)


def test_chunks_with_no_index_of_their_messages_are_read(tmp_path, monkeypatch):
    close_chunk = McapWriter.close_chunk

    def close_with_no_index(storage):
        storage.chunk.msgs.clear()
        close_chunk(storage)

    monkeypatch.setattr(McapWriter, "close_chunk", close_with_no_index)
    assert read(write(tmp_path / "bag", range(3))) == [0, 1, 2]


def test_a_bag_that_rosbag2_itself_wrote_is_read(data):
    bag = Bag(data / "bags" / "talker")
    said = [text_of(message.data) for message in bag.messages(["/topic"])]
    assert said == [f"Hello, world! {number}" for number in range(10)]
    assert bag.topics_of("rcl_interfaces/msg/Log") == ["/rosout"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mcap", b"", "is empty"),
        ("a.db3", b"t,head_x\n", "is not MCAP or SQLite"),
        ("a.db3", b"SQLite format 3\0" + b"\xff" * 200, "is damaged"),
        ("a.mcap.zstd", b"\x28\xb5\x2f\xfd" + b"\xff" * 20, "is damaged"),
        ("a.bag", b"#ROSBAG V2.0\n", "is a ROS 1 bag"),
        ("metadata.yaml", b"[", "does not list a bag's files"),
        ("metadata.yaml", b"a: 1", "does not list a bag's files"),
        ("notes.txt", b"", "is a folder with no bag in it"),
    ],
)
def test_what_is_not_a_bag_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Bag(tmp_path / name if name.startswith("a.") else tmp_path)


def test_separate_bags_in_one_folder_are_not_joined(tmp_path):
    file = write(tmp_path / "monday", [0])
    for name in ("monday.mcap", "tuesday.mcap"):
        shutil.copy(file, tmp_path / name)
    with pytest.raises(InputError, match="holds several bags"):
        Bag(tmp_path)
