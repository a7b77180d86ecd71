"""`rig run`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from rig_nodes.cli.options import (
    Assignments,
    Out,
    Request,
    Video,
    file_option,
    profile_option,
    read_config,
    scene_option,
)
from rig_nodes.errors import InputError


def run(
    recording: Annotated[Path, file_option("--input", "FILE", "A tracking CSV.")],
    scene: Annotated[Path | None, scene_option("an endless flat floor")] = None,
    profile: Annotated[Path | None, profile_option("from the standing eye height")] = None,
    assignments: Assignments = None,
    graph: Annotated[bool, typer.Option("--graph", help="Use the six ROS 2 processes.")] = False,
    realtime: Annotated[bool, typer.Option("--realtime", help="Pace by the wall clock.")] = False,
    window: Annotated[bool, typer.Option("--window", help="Watch in a window.")] = False,
    out: Out = None,
    video: Video = None,
) -> None:
    """Play a recording through the ragdoll."""
    request = Request(graph=graph, realtime=realtime, window=window, trace=out, video=video)
    request.check(input=recording, scene=scene, profile=profile)

    from rig_nodes.cli.play import play
    from rig_nodes.render.display import has_display
    from rig_nodes.runner.sources import SourceSpec
    from rig_nodes.tracking.recording import Recording

    if window and not has_display():
        raise InputError("--window needs a display, and there is none; use --video FILE.mp4")
    config = read_config(scene, profile, assignments)
    # The recording comes last, because it alone can take long to check.
    source = Recording(recording)
    if profile is None:
        config = replace(config, measurements=source.default_measurements())
    play(SourceSpec("csv", str(recording)), source, config, request)
