"""`rig run` and `rig demo`."""

from pathlib import Path
from typing import Annotated

import typer

from rig_nodes.errors import InputError
from rig_nodes.files import check_outputs, quoted

DEMO_VIDEO = Path("demo.mp4")


def _file_option(flag: str, metavar: str, text: str) -> typer.models.OptionInfo:
    # The readers and writers check files themselves, and explain better.
    option: typer.models.OptionInfo = typer.Option(flag, metavar=metavar, help=text, readable=False)
    return option


_Out = Annotated[Path | None, _file_option("--out", "TRACE.csv", "Write a row for every tick.")]
_Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any of `rig settings`. May be repeated."),
]


def run(
    recording: Annotated[Path, _file_option("--input", "FILE", "A tracking CSV.")],
    scene: Annotated[
        Path | None, _file_option("--scene", "FILE", "Default: an endless flat floor.")
    ] = None,
    profile: Annotated[
        Path | None, _file_option("--profile", "FILE", "Default: from the standing eye height.")
    ] = None,
    assignments: _Assignments = None,
    graph: Annotated[bool, typer.Option("--graph", help="Use the six ROS 2 processes.")] = False,
    realtime: Annotated[bool, typer.Option("--realtime", help="Pace by the wall clock.")] = False,
    window: Annotated[bool, typer.Option("--window", help="Watch in a window.")] = False,
    out: _Out = None,
    video: Annotated[Path | None, _file_option("--video", "FILE.mp4", "Film the run.")] = None,
) -> None:
    """Play a recording through the ragdoll."""
    settings = parse_assignments(assignments or [])
    _check_video_name(video)
    check_outputs(
        {"--out": out, "--video": video},
        {"--input": recording, "--scene": scene, "--profile": profile},
    )

    from rig_nodes.cli.play import Request, play
    from rig_nodes.render.display import has_display
    from rig_nodes.runner.config import RigConfig
    from rig_nodes.runner.sources import SourceSpec
    from rig_nodes.scene.document import load_scene
    from rig_nodes.scene.model import ENDLESS_FLOOR
    from rig_nodes.tracking.profile import read_profile
    from rig_nodes.tracking.recording import Recording

    if window and not has_display():
        raise InputError("--window needs a display, and there is none; use --video FILE.mp4")
    # The recording comes last, because it alone can take long to check.
    RigConfig(settings=settings).check_settings()
    measurements = read_profile(profile) if profile else None
    world = load_scene(scene) if scene else ENDLESS_FLOOR
    source = Recording(recording)
    config = RigConfig(measurements or source.default_measurements(), world, settings)
    request = Request(graph=graph, realtime=realtime, window=window, trace=out, video=video)
    play(SourceSpec("csv", str(recording)), source, config, request)


def demo(
    assignments: _Assignments = None,
    out: _Out = None,
    video: Annotated[
        Path | None,
        _file_option("--video", "FILE.mp4", f"Film it instead. With no display: {DEMO_VIDEO}."),
    ] = None,
) -> None:
    """Play a built-in recording through the six ROS 2 processes."""
    from rig_nodes.cli.play import Request, play
    from rig_nodes.render.display import has_display
    from rig_nodes.runner.config import RigConfig
    from rig_nodes.runner.sources import SourceSpec
    from rig_nodes.scene.shipped import shipped_scene

    live = video is None and has_display()
    if live:
        plan = "Playing the demo in a window. Drag to orbit; close the window to stop."
    elif video:
        plan = f"Filming the demo to {video}."
    else:
        video = DEMO_VIDEO
        plan = f"There is no display, so the demo is filmed to {video}."
    _check_video_name(video)
    check_outputs({"--out": out, "--video": video}, {})
    settings = parse_assignments(assignments or [])
    config = RigConfig(scene=shipped_scene("playground"), settings=settings)
    config.check_settings()
    print(plan, flush=True)
    spec = SourceSpec("script", "demo")
    request = Request(graph=True, realtime=live, window=live, trace=out, video=video)
    play(spec, spec.open(), config, request)


def parse_assignments(assignments: list[str]) -> dict[str, object]:
    """Of two values for one name, the later counts."""
    settings: dict[str, object] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not (name and value):
            raise InputError(f"--set {quoted(assignment)}: expected NAME=VALUE, such as strength=2")
        settings[name] = value
    return settings


def _check_video_name(video: Path | None) -> None:
    if video and video.suffix.lower() != ".mp4":
        raise InputError(f"{video}: --video writes MP4; expected a name that ends in .mp4")
