"""The built-in scripts."""

from rig_nodes.errors import unknown_name
from rig_nodes.tracking.sources.script import Script
from rig_nodes.tracking.sources.workshop_script import workshop

_FORWARD, _RIGHT = (0.0, 1.0), (1.0, 0.0)


def demo() -> Script:
    """Stand, look round, reach, box, crouch, walk, and take the playground's stairs."""
    player = Script()
    hanging = player.hands((0.03, 0.25, 0.80), 20)
    guard = player.hands((0.36, 0.15, 1.42), -105)
    punch = player.hands((0.68, 0.10, 1.43), -70)
    overhead = player.hands((0.16, 0.26, 2.03), -140)
    floor = player.hands((0.48, 0.18, 0.20), -10)
    eyes = (0.09, 0.0, 1.638)

    player.move(0.0, hands=hanging).wait(0.6)
    player.move(0.6, player.head(eyes, 0, 45)).move(0.8, player.head(eyes, 0, -45))
    player.move(1.0, player.head(eyes, -25), (None, guard[1]))
    player.move(0.7, hands=(guard[0], overhead[1])).move(0.7, hands=overhead).wait(0.2)
    player.move(0.8, player.head((0.12, 0.0, 1.60), 5), guard)
    for reach in ((punch[0], None), (None, punch[1])):
        player.move(0.3, hands=reach).move(0.35, hands=guard)
    player.move(0.5, hands=player.ready)
    player.move(1.3, player.head((0.36, 0.0, 0.85), 35), floor).wait(0.5)
    player.move(1.2, player.upright, player.ready)
    player.walk(2.0, (1.0, 0.0, 0.0)).wait(0.2)
    player.sticks(7.0, left=(0.0, 0.6)).wait(0.6)
    for _ in range(2):
        player.sticks(0.1, right=_RIGHT).wait(0.4)
    return player.sticks(1.6, left=_FORWARD).wait(1.2)


def stand() -> Script:
    return Script().wait(1.0)


_SCRIPTS = {"demo": demo, "stand": stand, "workshop": workshop}


def named_script(name: str) -> Script:
    if name not in _SCRIPTS:
        raise unknown_name("script", name, _SCRIPTS)
    return _SCRIPTS[name]()
