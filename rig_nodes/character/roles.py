"""The thirteen roles that a profile gives its bodies, and what each is like by default."""

from typing import Literal, NamedTuple, get_args

Role = Literal[
    "pelvis", "spine", "chest", "neck", "head",
    "shoulder", "upper_arm", "lower_arm", "hand",
    "upper_leg", "lower_leg", "foot", "toe",
]  # fmt: skip
Side = Literal["left", "right"]

ROLES: tuple[Role, ...] = get_args(Role)
TRUNK, ARM, LEG = ROLES[:5], ROLES[5:9], ROLES[9:]
SIDES: tuple[Side, Side] = ("left", "right")


class Build(NamedTuple):
    mass: float
    """As a part of the whole. Several bodies of one role and side share it."""

    radius: float
    length: float
    """Both as parts of the height, for a body that has no skin or no next bone to go by."""

    swing_degrees: float
    twist_degrees: float
    bend_degrees: tuple[float, float] | None = None
    """An elbow or a knee is a box: this range about its hinge, and its swing sideways."""


BUILDS: dict[Role, Build] = {
    "pelvis": Build(0.142, 0.060, 0.08, 15, 10),
    "spine": Build(0.139, 0.055, 0.08, 25, 15),
    "chest": Build(0.176, 0.062, 0.12, 20, 15),
    "neck": Build(0.016, 0.028, 0.04, 25, 25),
    "head": Build(0.065, 0.055, 0.13, 30, 35),
    "shoulder": Build(0.020, 0.028, 0.08, 15, 10),
    "upper_arm": Build(0.028, 0.026, 0.186, 90, 45),
    "lower_arm": Build(0.016, 0.022, 0.146, 5, 45, (-140, 0)),
    "hand": Build(0.006, 0.018, 0.09, 50, 15),
    "upper_leg": Build(0.100, 0.043, 0.245, 65, 30),
    "lower_leg": Build(0.0465, 0.031, 0.246, 5, 10, (0, 140)),
    "foot": Build(0.0115, 0.022, 0.11, 30, 15),
    "toe": Build(0.003, 0.016, 0.04, 25, 5),
}
"""Masses are Winter's, with the neck, the shoulders and the toes taken from their neighbours."""
