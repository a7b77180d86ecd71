"""What a page is told besides frames: the renderer's constants, and the panel's contents."""

from typing import Any

import numpy as np

from rig_nodes.anatomy.joints import HINGES
from rig_nodes.anatomy.segments import ARM_SEGMENTS, SEGMENT_INDEX
from rig_nodes.render.gl.shaders import HORIZON, SHADOW_REACH_M, TOWARD_SUN
from rig_nodes.render.gl.viewpoint import VIEW_DISTANCE_M
from rig_nodes.render.gltf.writer import GLTF_FROM_WORLD
from rig_nodes.render.views.body_controls import HELP, LOOK_RAD_PER_PIXEL, MAX_PITCH_RAD
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.clock import TICK_S
from rig_nodes.signals.sound import FULL_LEVEL_WITHIN_M, LOOP_TIMEOUT_S
from rig_nodes.web.lobby import Lobby
from rig_nodes.web.protocol import Look
from rig_nodes.web.seat import SILENCE_S, Seat

WELCOME = {
    "type": "welcome",
    "tickS": TICK_S,
    "gltfFromWorld": GLTF_FROM_WORLD,
    "horizon": HORIZON,
    "towardSun": TOWARD_SUN,
    "shadowReachM": SHADOW_REACH_M,
    "viewDistanceM": VIEW_DISTANCE_M,
    "lookRadPerPixel": LOOK_RAD_PER_PIXEL,
    "maxPitchRad": MAX_PITCH_RAD,
    "fullLevelWithinM": FULL_LEVEL_WITHIN_M,
    "loopTimeoutS": LOOP_TIMEOUT_S,
    "help": [line.split("\t") for line in HELP.splitlines()[1:]],
}

_MUSCLE_GROUPS = {
    name: [at for at, hinge in enumerate(HINGES) if SEGMENT_INDEX[hinge.segment] in segments]
    for name, segments in (
        ("left arm", ARM_SEGMENTS[0]),
        ("trunk", [SEGMENT_INDEX["abdomen"], SEGMENT_INDEX["chest"]]),
        ("right arm", ARM_SEGMENTS[1]),
    )
}
_MIN_CAP_NM = 1e-6


def status_of(lobby: Lobby, own: Seat | None, watchers: int) -> dict[str, Any]:
    world, states = lobby.status, lobby.snapshot.players if lobby.snapshot else {}
    players = [
        {
            "part": f"rig {seat.player}",
            "name": seat.name or f"Player {number}",
            "doing": _activity(seat, lobby.now_s()),
            "isOwn": seat is own,
            "load": _muscle_load(it.state) if (it := states.get(seat.player)) else {},
        }
        for number, seat in enumerate(lobby.playable_seats, 1)
    ]
    return {
        "type": "status",
        "players": players,
        "watchers": watchers,
        **world._asdict(),
        "recorded": world.recorded.name if world.recorded else "",
    }


def _activity(seat: Seat, now_s: float) -> str:
    if seat.visitor is None:
        return "free"
    arrival = seat.arrival
    if not (arrival and arrival.input.devices and now_s - arrival.at_s < SILENCE_S):
        return "away"
    return "keyboard" if isinstance(arrival.input.devices, Look) else "headset"


def _muscle_load(state: BodyState) -> dict[str, float]:
    """For each group, the largest fraction of its cap that a joint is using."""
    fractions = np.abs(state.torques_nm) / np.maximum(state.caps_nm, _MIN_CAP_NM)
    return {name: round(float(fractions[at].max()), 2) for name, at in _MUSCLE_GROUPS.items()}
