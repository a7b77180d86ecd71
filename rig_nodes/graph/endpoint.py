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
from rig_nodes.signals.conversion import NS_PER_S

LONGEST_WAIT_S = 0.05
"""A waiting process looks up this often, to see whether it should stop."""

_NAP_S = 0.03
_AS_BYTES = True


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
        taken = self.subscription.handle.take_message(self._topic.message_type, _AS_BYTES)
        return None if taken is None else self._topic.read(taken[0])


class Endpoint:
    """The loop's topics bypass rclpy's executor, which costs as much as the stages do."""

    def __init__(self, node: Node, check_running: Callable[[], None]) -> None:
        """`check_running` is called round every wait, and raises to end the loop."""
        self.node = node
        self._check_running = check_running
        self._matched: list[Callable[[], bool]] = []
        context: Any = node.context.handle
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, context)  # 1 subscription

    def listen(self, topic: Topic[Value], qos: QoSProfile | None = None) -> Inbox[Value]:
        inbox = Inbox(self.node, topic, qos or topic.qos)
        self._matched.append(lambda: inbox.subscription.get_publisher_count() > 0)
        return inbox

    def sender(self, topic: Topic[Value]) -> Callable[[Value], None]:
        publisher = self.node.create_publisher(topic.message_type, topic.name, topic.qos)

        def is_matched() -> bool:
            # By name too: an onlooker's subscription must not pass for a stage's.
            found = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            names = {each.node_name for each in found}
            enough = publisher.get_subscription_count() >= len(topic.listeners)
            return enough and names.issuperset(topic.listeners)

        self._matched.append(is_matched)
        return lambda value: publisher.publish(topic.write(value))

    def wait_until_matched(self) -> None:
        while not all(is_matched() for is_matched in self._matched):
            self.nap()

    def wait(self, inbox: Inbox[Any], timeout_s: float = LONGEST_WAIT_S) -> None:
        """Until it has something, or for the timeout."""
        self._check_running()
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(inbox.subscription.handle)
        self._wait_set.wait(int(min(max(timeout_s, 0.0), LONGEST_WAIT_S) * NS_PER_S))

    def nap(self, duration_s: float = _NAP_S) -> None:
        """For those outside the loop: several ticks at one waking cost half as much as singly."""
        self._check_running()
        time.sleep(duration_s)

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
        self._wait_set.destroy_when_not_in_use()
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
