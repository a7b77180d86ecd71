"""`openxr_tracker` and `renderer` in one process, as the server of the browsers that are both."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial

from rig_nodes.anatomy.skeleton import Skeleton
from rig_nodes.files import written_whole
from rig_nodes.graph.browsers.first_player import BodyKeeper, SeatSource
from rig_nodes.graph.browsers.guests import Guests
from rig_nodes.graph.browsers.world_controls import WorldControls
from rig_nodes.graph.description import Run
from rig_nodes.graph.display.render_feed import RenderFeed
from rig_nodes.graph.runtime.node_context import NodeContext
from rig_nodes.graph.runtime.parameters import declare_settings, with_overrides
from rig_nodes.graph.sources.device_topics import DeviceTopics
from rig_nodes.graph.sources.tracking_publisher import TrackingPublisher
from rig_nodes.graph.transport import topics
from rig_nodes.npc.role_setup import per_rig_settings
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import PLAYER_RIG
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.sound import Cue
from rig_nodes.signals.texts import NO_TEXTS, Texts
from rig_nodes.web.access import Access
from rig_nodes.web.announcement import announce
from rig_nodes.web.layout import Contents
from rig_nodes.web.lobby import Lobby, PlayerState
from rig_nodes.web.server import Server, serving

_ACCESS_FILE = "web.json"
_CONTROL_ROLES = ("true_body", "ground_control", "muscle_controller")


class _LobbyView:
    """What a `RenderFeed` passes on, kept for the lobby."""

    drag = None

    def __init__(self, lobby: Lobby, run: Run) -> None:
        self._lobby = lobby
        self.scene, self.texts, self.body = run.config.scene, NO_TEXTS, run.config.measurements
        self.first: PlayerState | None = None

    def set_prompt(self, text: str) -> None:
        self._lobby.seats[0].prompt = text

    def set_skeleton(self, skeleton: Skeleton) -> None:
        self.body = skeleton.player

    def set_scene(self, scene: Scene) -> None:
        self.scene = scene

    def set_texts(self, texts: Texts) -> None:
        self.texts = texts

    def play(self, cues: Sequence[Cue]) -> None:
        for cue in cues:
            self._lobby.play(cue)

    def push(self, state: BodyState, target: BodyTarget | None) -> None:
        self.first = PlayerState(state, target, self.body, state.command_tick)


def serve(tracker: NodeContext, renderer: NodeContext) -> None:
    ros, config = renderer.ros, declare_settings(renderer.ros.node, renderer.run.config, "renderer")
    for role in _CONTROL_ROLES:
        config = with_overrides(ros.node, config, role)
    renderer.forward_warnings("rig_nodes")
    lobby = Lobby(config, None)
    view, feed = _LobbyView(lobby, renderer.run), RenderFeed(renderer, with_sound=lobby.volume > 0)
    server = _start_server(renderer, lobby)
    source, publisher = SeatSource(lobby), TrackingPublisher(tracker)
    device_topics, keeper = DeviceTopics(tracker.ros, source), BodyKeeper(renderer, lobby)
    guests = renderer.cleanup.enter_context(closing(Guests(ros, lobby, per_rig_settings(config))))
    controls, statuses = WorldControls(renderer, lobby, config), ros.subscribe(topics.SIM_STATUS)
    tracker.join_graph()
    tracker.in_background(lambda: publisher.follow(source, partial(device_topics.send, source)))
    renderer.in_background(controls.serve)
    renderer.forward_output()
    announce(server.access)

    epoch = 0
    while True:
        server.check()
        feed.wait()
        before = view.first
        feed.show(view)
        if (status := statuses.newest()) and status.epoch != epoch:
            epoch = status.epoch
            guests.restart()
        keeper.follow(view.body)
        guests.retune(strength=lobby.status.strength)
        first = view.first if view.first is not before else None
        others = guests.exchange(feed.last_tick if first else None)
        if first:
            lobby.publish({PLAYER_RIG: first} | others, view.scene, view.texts, epoch)


def _start_server(context: NodeContext, lobby: Lobby) -> Server:
    """A node that is restarted keeps its port and its token, so that the pages come back."""
    run = context.run
    kept = run.checkpoint_folder and run.checkpoint_folder / _ACCESS_FILE
    if kept and kept.exists():
        access = Access(**json.loads(kept.read_text("utf-8")))
    else:
        access = Access.of(run.source.argument)
    contents = Contents(run.config.scene, (), run.config.measurements)
    server: Server = context.cleanup.enter_context(serving(lobby, access, contents))
    if kept:
        with written_whole(kept) as partial_file:
            partial_file.write_text(json.dumps(asdict(server.access)), "utf-8")
    return server
