import os
import resource
import signal
from pathlib import Path

import pytest
from rig_msgs import msg

from rig_nodes.bags import topics as recorded
from rig_nodes.bags.definitions import typestore
from rig_nodes.bags.reader import Bag
from rig_nodes.graph.supervisor import play_graph
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.embedded import Rig
from rig_nodes.runner.replay import Replay
from rig_nodes.runner.sources import open_input, replay_config


def replayed(bag, **options):
    _, recording = open_input(bag)
    with Rig(replay_config(recording, **options)) as rig:
        return [tick.state.segments for tick in rig.play(recording)]


def test_what_is_written_with_no_ros_has_ros_s_own_types():
    for topic in (recorded.TRACKING, recorded.MUSCLE_COMMAND, recorded.BODY_STATE):
        name = topic.message_type.rpartition("/")[2]
        description = Path(msg.__file__).parents[5] / "share" / "rig_msgs" / "msg" / f"{name}.json"
        assert typestore().hash_rihs01(topic.message_type) in description.read_text()


def test_a_live_run_replays_exactly_up_to_the_second_before_its_recorder_was_killed(recording):
    spec, _ = open_input(recording(60))
    played = []
    with play_graph(
        spec, RigConfig(), realtime=True, video=None, window=False, record=Path("bag")
    ) as run:
        muscles, recorder = (run.process_ids[n] for n in ("muscle_controller", "recorder"))
        ticks = iter(run)

        def play_until(count):
            while len(played) < count:
                played.append(next(ticks).state)

        play_until(30)
        os.kill(muscles, signal.SIGSTOP)
        while played[-1].command_tick > played[-1].tick - 8:
            play_until(len(played) + 1)
        os.kill(muscles, signal.SIGCONT)
        late_tick = len(played)
        while on_disk() < late_tick + 30:
            play_until(len(played) + 30)
        os.kill(recorder, signal.SIGKILL)
        while not run.recorder_failure:
            play_until(len(played) + 1)
        play_until(max(len(played), on_disk()) + 10)
    assert "node recorder died with signal 9" in str(run.recorder_failure)

    exact = replayed("bag")
    assert len(exact) >= late_tick + 30
    assert exact == [state.segments for state in played[: len(exact)]]
    assert replayed("bag", exact=False)[:late_tick] != exact[:late_tick]


def on_disk():
    files = [file for file in Path().glob("bag/*.mcap") if file.stat().st_size]
    return sum(1 for file in files for _ in Bag(file).messages([recorded.BODY_STATE.name]))


def test_a_lock_step_run_replays_from_its_tracking_in_one_process(recording, start_rig):
    run = start_rig(
        "run", "--input", recording(0.5), "--graph", "--record", "bag", "--out", "a.csv"
    )
    assert (run.communicate()[1], run.returncode) == ("", 0)
    _, bag = open_input("bag")
    assert recorded.MUSCLE_COMMAND.name not in bag.bag.topics
    assert not Replay.of(replay_config(bag)).live
    replay = start_rig("run", "--input", "bag", "--out", "b.csv")
    assert "replay      exact\n" in replay.communicate()[0]
    assert Path("b.csv").read_bytes() == Path("a.csv").read_bytes()


@pytest.mark.long
def test_a_live_run_replays_exactly_through_the_graph_too(recording, start_rig):
    flags = ("--graph", "--realtime", "--record", "bag", "--out", "a.csv")
    assert start_rig("run", "--input", recording(2), *flags).wait() == 0
    assert start_rig("run", "--input", "bag", "--graph", "--out", "b.csv").wait() == 0
    assert Path("b.csv").read_bytes() == Path("a.csv").read_bytes()


@pytest.mark.long
def test_a_full_disk_stops_the_recorder_and_not_a_live_run(recording):
    spec, _ = open_input(recording(3))
    with play_graph(
        spec, RigConfig(), realtime=True, video=None, window=False, record=Path("bag")
    ) as run:
        resource.prlimit(run.process_ids["recorder"], resource.RLIMIT_FSIZE, (700_000, 700_000))
        played = [tick.state.segments for tick in run]
    assert len(played) == 3 * 144 + 1
    assert "bag: recording stopped: File too large" in str(run.recorder_failure)
    exact = replayed("bag")
    assert 0 < len(exact) < len(played)
    assert exact == played[: len(exact)]
