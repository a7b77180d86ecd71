"""The graph's contract: every topic, its message, its queue, and who listens to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, QoSProfile
from rig_msgs import msg
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Int64

from rig_nodes.graph.conversion import Conversion, conversion
from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import Stance
from rig_nodes.signals.tracking import Tracking

Value = TypeVar("Value")

QUEUE_TICKS = 1024
"""How far a listener may fall behind before it loses ticks."""

_NS_PER_S = 1_000_000_000
_EVERY_TICK = QoSProfile(depth=QUEUE_TICKS)
NEWEST_ONLY = QoSProfile(depth=1)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True, eq=False)
class Topic(Generic[Value]):
    name: str
    message_type: Any
    qos: QoSProfile
    write: Callable[[Any, Value], Any]
    """Refills a message."""

    read: Callable[[Any], Value]
    listeners: tuple[str, ...] = ()
    """The nodes that must be matched before the first tick, if the topic is not latched."""


def _write_time(time: Time, tick: int) -> None:
    time.sec, time.nanosec = divmod(tick * _NS_PER_S // TICK_RATE_HZ, _NS_PER_S)


def _write_clock(message: Clock, tick: int) -> Clock:
    _write_time(message.clock, tick)
    return message


def _read_clock(message: Clock) -> int:
    return round(float(message.clock.sec + message.clock.nanosec / _NS_PER_S) * TICK_RATE_HZ)


def _signal(name: str, kind: type[Value], frame: str, *listeners: str) -> Topic[Value]:
    message_type = getattr(msg, kind.__name__)
    fields = conversion(kind, message_type())

    def write(message: Any, signal: Any) -> Any:
        message.header.frame_id = frame
        _write_time(message.header.stamp, int(signal.tick))
        return fields.write(message, signal)

    return Topic(name, message_type, _EVERY_TICK, write, fields.read, listeners)


def _write_count(message: Int64, count: int) -> Int64:
    message.data = count
    return message


_COUNT = Conversion(_write_count, lambda message: message.data)

TRACKING = _signal("tracking", Tracking, "room", "true_body", "supervisor")
BODY_TARGET = _signal(
    "body_target",
    BodyTarget,
    "room",
    *("ground_control", "muscle_controller", "renderer", "supervisor"),
)
STANCE = _signal("stance", Stance, "world", "muscle_controller")
MUSCLE_COMMAND = _signal("muscle_command", MuscleCommand, "world", "physics_sim")
BODY_STATE = _signal(
    "body_state",
    BodyState,
    "world",
    *("ground_control", "muscle_controller", "renderer", "supervisor"),
)
CLOCK = Topic("/clock", Clock, NEWEST_ONLY, _write_clock, _read_clock)
"""Its value is the tick that physics has reached."""

TICK_COUNT: Topic[int] = Topic("tick_count", Int64, _LATCHED, *_COUNT)
"""How many ticks the tracking source had. Sent once, when it ends."""

TICKS_DRAWN: Topic[int] = Topic("ticks_drawn", Int64, _LATCHED, *_COUNT)
TICKS_READ: Topic[int] = Topic("ticks_read", Int64, _LATCHED, *_COUNT)
"""How far the renderer and the supervisor have got. In lock-step these hold the tracker back."""
