"""Measures the live graph: its rate, its late and dropped ticks, and what each process costs.

With no input it plays the demo in the playground.
"""

import argparse
import os
import time
from pathlib import Path

from rig_nodes.graph.supervisor import play_graph
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.sources import SourceSpec
from rig_nodes.scene.document import load_scene
from rig_nodes.scene.model import ENDLESS_FLOOR
from rig_nodes.scene.shipped import shipped_scene
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.tracking.recording import Recording

_USER_AND_SYSTEM_TIME = slice(11, 13)
"""Among the fields of /proc/PID/stat that follow the name."""

_MS_PER_S = 1000
_BYTES_PER_MB = 1e6


def cpu_s(process_id: int) -> float:
    fields = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[_USER_AND_SYSTEM_TIME])) / os.sysconf("SC_CLK_TCK")


def resident_mb(process_id: int) -> float:
    pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / _BYTES_PER_MB


def choose_run(recording: Path | None, scene: Path | None) -> tuple[SourceSpec, RigConfig]:
    if recording is None:
        world = load_scene(scene) if scene else shipped_scene("playground")
        return SourceSpec("script", "demo"), RigConfig(scene=world)
    world = load_scene(scene) if scene else ENDLESS_FLOOR
    config = RigConfig(Recording(recording).default_measurements(), world)
    return SourceSpec("csv", str(recording)), config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--input", "--scene", "--video"):
        parser.add_argument(flag, type=Path)
    for flag in ("--window", "--lock-step"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    source, config = choose_run(options.input, options.scene)
    last_tick = (source.open().tick_count or 0) - 1

    arrivals_s, ages = [], []
    began_s = time.perf_counter()
    with play_graph(
        source, config, realtime=not options.lock_step, video=options.video, window=options.window
    ) as graph:
        processes = graph.process_ids | {"supervisor": os.getpid()}
        for tick in graph:
            arrivals_s.append(time.perf_counter())
            ages.append(tick.state.tick - tick.state.command_tick)
            if tick.state.tick == 0:
                cpu_before_s = {name: cpu_s(pid) for name, pid in processes.items()}
            if tick.state.tick == last_tick:
                costs = {
                    name: (cpu_s(pid) - cpu_before_s[name], resident_mb(pid))
                    for name, pid in processes.items()
                }

    steps = len(arrivals_s) - 1
    print(f"cores {len(os.sched_getaffinity(0))}, load average {os.getloadavg()[0]:.1f}")
    print(f"first tick after {arrivals_s[0] - began_s:.1f} s")
    print(f"{steps + 1} ticks at {steps / (arrivals_s[-1] - arrivals_s[0]):.1f} Hz")
    print(f"{graph.late_ticks} late (by {max(ages)} at most), {graph.dropped_ticks} dropped")
    print(f"{'process':<20}{'CPU ms/tick':>12}{f'core at {TICK_RATE_HZ} Hz':>16}{'MB':>6}")
    for name, (spent_s, memory_mb) in costs.items():
        each_s = spent_s / steps
        print(
            f"{name:<20}{each_s * _MS_PER_S:>12.2f}{each_s * TICK_RATE_HZ:>16.0%}{memory_mb:>6.0f}"
        )


if __name__ == "__main__":
    main()
