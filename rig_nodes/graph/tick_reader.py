"""The supervisor's ear on the topics: what went in and what came out on every tick."""

from collections.abc import Iterator

from rig_nodes.errors import RigError
from rig_nodes.graph import topics
from rig_nodes.graph.endpoint import Endpoint
from rig_nodes.graph.join import Join
from rig_nodes.runner.embedded import Tick
from rig_nodes.signals.clock import TICK_S


class TickReader:
    def __init__(self, ros: Endpoint, holds_tracker_back: bool) -> None:
        self._ros = ros
        self._holds_tracker_back = holds_tracker_back
        signals = (topics.BODY_STATE, topics.BODY_TARGET, topics.TRACKING)
        self._ticks = Join({ros.listen(topic): 0 for topic in signals})
        self._tick_count = ros.listen(topics.TICK_COUNT)
        self._send_read = ros.sender(topics.TICKS_READ)

    def __iter__(self) -> Iterator[Tick]:
        read, total = 0, None
        while total is None or read < total:
            signals = self._ticks.take()
            if signals is None:
                if self._holds_tracker_back:
                    self._send_read(read)
                self._ros.nap()
                if total is None:
                    total = self._tick_count.take()
                continue
            state, target, tracking = signals
            if state.tick != read:
                raise RigError(
                    f"ticks {read} to {state.tick - 1} were lost: the live graph got over "
                    f"{topics.QUEUE_TICKS * TICK_S:.0f} s ahead of its reader; run it in lock-step"
                )
            read += 1
            yield Tick(tracking, target, state)
