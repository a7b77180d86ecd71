"""A ROS node that sends and receives signals."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic

from rclpy.callback_groups import CallbackGroup
from rclpy.context import Context
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

from rig_nodes.graph.domain import Domain
from rig_nodes.graph.topics import Topic, Value

LONGEST_WAIT_S = 0.05
"""A waiting process looks up this often, to see whether it should stop."""

_MATCH_POLL_S = 0.02
_NS_PER_S = 1_000_000_000


class _NotForTheExecutor(CallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass


class Inbox(Generic[Value]):
    """A subscription that is read when its owner is ready, not through a callback."""

    def __init__(self, node: Node, topic: Topic[Value], qos: QoSProfile) -> None:
        self._topic = topic
        self.subscription = node.create_subscription(
            topic.message_type, topic.name, lambda _: None, qos, callback_group=_NotForTheExecutor()
        )

    def take(self) -> Value | None:
        """The oldest value that is waiting."""
        taken = self.subscription.handle.take_message(self._topic.message_type, False)
        return None if taken is None else self._topic.read(taken[0])


class Endpoint:
    """The loop's topics bypass rclpy's executor, which costs as much as the stages do."""

    def __init__(self, node: Node, check_running: Callable[[], None]) -> None:
        """`check_running` is called round every wait, and raises to end the loop."""
        self.node = node
        self._check_running = check_running
        self._matched: list[Callable[[], bool]] = []
        self._wait_sets: dict[int, Any] = {}

    def listen(self, topic: Topic[Value], qos: QoSProfile | None = None) -> Inbox[Value]:
        inbox = Inbox(self.node, topic, qos or topic.qos)
        self._matched.append(lambda: inbox.subscription.get_publisher_count() > 0)
        return inbox

    def sender(self, topic: Topic[Value]) -> Callable[[Value], None]:
        publisher = self.node.create_publisher(topic.message_type, topic.name, topic.qos)
        message = topic.message_type()

        def is_matched() -> bool:
            # By name too: an onlooker's subscription must not pass for a stage's.
            found = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            names = {each.node_name for each in found}
            enough = publisher.get_subscription_count() >= len(topic.listeners)
            return enough and names.issuperset(topic.listeners)

        self._matched.append(is_matched)
        return lambda value: publisher.publish(topic.write(message, value))

    def wait_until_matched(self) -> None:
        while not all(is_matched() for is_matched in self._matched):
            self._check_running()
            time.sleep(_MATCH_POLL_S)

    def wait(self, *inboxes: Inbox[Any], timeout_s: float = LONGEST_WAIT_S) -> None:
        """Until one of them has something, or for the timeout."""
        self._check_running()
        count = len(inboxes)
        if count not in self._wait_sets:
            context: Any = self.node.context.handle
            self._wait_sets[count] = rclpy_implementation.WaitSet(count, 0, 0, 0, 0, 0, context)
        wait_set = self._wait_sets[count]
        wait_set.clear_entities()
        for inbox in inboxes:
            wait_set.add_subscription(inbox.subscription.handle)
        wait_set.wait(int(min(max(timeout_s, 0.0), LONGEST_WAIT_S) * _NS_PER_S))

    def receive(self, inbox: Inbox[Value]) -> Value:
        """The next value, however long it takes."""
        self._check_running()
        while (value := inbox.take()) is None:
            self.wait(inbox)
        return value

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Answer services, those for parameters too, on a thread of their own."""
        executor = SingleThreadedExecutor(context=self.node.context)
        executor.add_node(self.node)

        def spin() -> None:
            with suppress(ExternalShutdownException):
                executor.spin()

        thread = threading.Thread(target=spin, name="services", daemon=True)
        thread.start()
        try:
            yield
        finally:
            executor.shutdown()
            thread.join()

    def close(self) -> None:
        for wait_set in self._wait_sets.values():
            wait_set.destroy_when_not_in_use()
        self.node.destroy_node()


@contextmanager
def open_endpoint(
    name: str, domain: Domain, check_running: Callable[[], None]
) -> Iterator[Endpoint]:
    """A node in a ROS context of its own, which leaves the process's signal handlers alone."""
    context = Context()
    with domain.environment():
        context.init(domain.ros_arguments(), initialize_logging=False, domain_id=domain.id)
        endpoint = Endpoint(Node(name, context=context, enable_rosout=False), check_running)
    try:
        yield endpoint
    finally:
        endpoint.close()
        context.destroy()
