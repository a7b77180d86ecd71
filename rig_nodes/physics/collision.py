"""What every engine agrees on about things that touch."""

import enum

Solid = tuple[int, int]
"""A body of the engine, by its handle, and a link of it."""

BASE_LINK = -1

ERROR_REDUCTION = 0.2
"""The part of a constraint's error that the engine closes in a step."""


class Group(enum.IntFlag):
    """Two things collide when each is in the other's mask."""

    NOTHING = 0
    PROBE = 1
    """The group that Bullet gives its rays."""

    FIXED = 2
    LOOSE = 4
    RAGDOLL = 8
