"""How long a video frame takes to draw and encode: the demo in the playground, physics apart."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from rig_nodes.render.settings import RenderSettings
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.shipped import shipped_scene
from rig_nodes.signals.clock import TICK_S
from rig_nodes.tracking.demo import named_script

FILMED_TICKS = 5 * 144
"""From the middle of the demo."""

CASES: tuple[dict[str, object], ...] = (
    {},
    {"video_antialias": False},
    {"video_width": 1280, "video_height": 720},
)


def main() -> None:
    config = RigConfig(scene=shipped_scene("playground"))
    with Rig(config) as rig:
        ticks = list(rig.play(named_script("demo")))
    warm_up, *filmed = ticks[len(ticks) // 2 :][: FILMED_TICKS + 1]
    frames = len(filmed) * TICK_S * RenderSettings().video_fps
    for settings in CASES:
        with tempfile.TemporaryDirectory() as folder:
            renderer = replace(config, settings=settings).build_stage("renderer")
            view = renderer.open(Path(folder) / "demo.mp4", False)
            view.push(warm_up.state, warm_up.target)
            wall_start_s, cpu_start_s = time.perf_counter(), time.process_time()
            for tick in filmed:
                view.push(tick.state, tick.target)
            view.close()
            wall_ms = 1000 * (time.perf_counter() - wall_start_s) / frames
            cpu_ms = 1000 * (time.process_time() - cpu_start_s) / frames
        print(f"{settings or 'defaults'}: {wall_ms:.0f} ms a frame, {cpu_ms:.0f} ms of CPU")


if __name__ == "__main__":
    main()
