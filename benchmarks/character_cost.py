"""What a character adds to a tick: while it falls and settles, and once it sleeps."""

import tempfile
import time
from pathlib import Path

from rig_nodes.character.drafting import draft_character
from rig_nodes.character.figure import Figure
from rig_nodes.character.figure_pmx import write_pmx
from rig_nodes.runner.config import RigConfig
from rig_nodes.runner.drop import drop_scene
from rig_nodes.runner.embedded import Rig
from rig_nodes.scene.model import ENDLESS_FLOOR, Scene
from rig_nodes.tracking.script import Script

FIGURES = {
    "21 bodies": Figure(),
    "with 50 secondary bodies, 10 deep": Figure(hair_links=10, skirt_links=10),
}
AWAKE, ASLEEP = slice(2, 180), slice(-144, None)
SECONDS = 4.5


def tick_times_ms(scene: Scene) -> list[float]:
    spent_ms = []
    with Rig(RigConfig(scene=scene)) as rig:
        for tracking in Script().wait(SECONDS):
            began_s = time.perf_counter()
            rig.step(tracking)
            spent_ms.append(1e3 * (time.perf_counter() - began_s))
        assert all(each.state == "asleep" for each in rig.world.characters())
    return spent_ms


def main() -> None:
    alone = tick_times_ms(ENDLESS_FLOOR)
    print(f"the player alone: {sum(alone[ASLEEP]) / len(alone[ASLEEP]):.2f} ms")
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in FIGURES.items():
            character = draft_character(write_pmx(Path(folder, "figure.pmx"), figure))
            spent = tick_times_ms(drop_scene(character, 2.0, 1))
            awake, asleep = (
                (sum(spent[part]) - sum(alone[part])) / len(spent[part]) for part in (AWAKE, ASLEEP)
            )
            print(f"{name}: {awake:.2f} ms awake, {asleep:.2f} ms asleep")


if __name__ == "__main__":
    main()
