"""`rig host`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from rig_nodes.cli.options import (
    Assignments,
    Compose,
    GameOption,
    Namespace,
    Record,
    Request,
    read_config,
    scene_option,
    with_game,
)
from rig_nodes.cli.stop_signals import Stopped


def host(
    scene: Annotated[Path, scene_option("playground")] = Path("playground"),
    game: GameOption = None,
    assignments: Assignments = None,
    record: Record = None,
    namespace: Namespace = "",
    compose: Compose = False,
) -> None:
    """Run a world with no player of its own, for others to join and leave."""
    from rig_nodes.cli.play import in_graph
    from rig_nodes.graph.hosting import HOST_SETTINGS, HOST_SOURCE, NOT_HOSTED
    from rig_nodes.signals.clock import TICK_S

    request = Request(True, True, False, bag=record, namespace=namespace, compose=compose)
    request.check(scene=scene, game=game)
    config = with_game(read_config(scene, None, assignments, None), game, request)
    config = replace(config, settings={**config.settings, **HOST_SETTINGS})
    ticks = 0
    with in_graph(HOST_SOURCE, config, request, without=NOT_HOSTED) as run, suppress(Stopped):
        print("The world is open for `rig join NAME`. Ctrl-C ends it.", flush=True)
        for _ in run:
            ticks += 1
    print(f"The world ran for {ticks * TICK_S:.1f} s, and dropped {run.dropped_ticks} ticks.")
