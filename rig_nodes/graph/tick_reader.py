"""The supervisor's ear on the topics: what went in and what came out on every tick."""

from collections.abc import Iterator

from rig_nodes.errors import RigError
from rig_nodes.graph import topics
from rig_nodes.graph.endpoint import Endpoint, Inbox
from rig_nodes.graph.join import Join
from rig_nodes.runner.embedded import Tick
from rig_nodes.signals.clock import TICK_S


class TickReader:
    def __init__(self, ros: Endpoint, holds_tracker_back: bool) -> None:
        self._ros = ros
        self._holds_tracker_back = holds_tracker_back
        signals = (topics.TRACKING, topics.BODY_TARGET, topics.BODY_STATE)
        self._ticks = Join({ros.listen(topic): 0 for topic in signals})
        self._tick_count = ros.listen(topics.TICK_COUNT)
        self._send_read = ros.sender(topics.TICKS_READ)

    def __iter__(self) -> Iterator[Tick]:
        read, total = 0, None
        while total is None or read < total:
            taken = self._ticks.take()
            if isinstance(taken, Inbox):
                self._ros.wait(taken, self._tick_count)
                if total is None:
                    total = self._tick_count.take()
                continue
            tick = Tick(*taken)
            if tick.state.tick != read:
                raise RigError(
                    f"ticks {read} to {tick.state.tick - 1} were lost: the live graph got over "
                    f"{topics.QUEUE_TICKS * TICK_S:.0f} s ahead of its reader; run it in lock-step"
                )
            read += 1
            yield tick
            if self._holds_tracker_back:
                self._send_read(read)
