"""The graph's contract: every topic, its message, its queue, and who listens to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rclpy.qos import DurabilityPolicy, QoSProfile
from rig_msgs import msg
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Int64

from rig_nodes.signals.body_state import BodyState
from rig_nodes.signals.body_target import BodyTarget
from rig_nodes.signals.cdr import Layout
from rig_nodes.signals.clock import TICK_RATE_HZ
from rig_nodes.signals.conversion import NS_PER_S, Conversion, stamp_of
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stance import Stance
from rig_nodes.signals.tracking import Tracking

Value = TypeVar("Value")

QUEUE_TICKS = 1024
"""How far a listener may fall behind before it loses ticks."""

_EVERY_TICK = QoSProfile(depth=QUEUE_TICKS)
NEWEST_ONLY = QoSProfile(depth=1)
NEWEST_FEW = QoSProfile(depth=2)
"""A window shows the newest tick, and interpolates from the one before."""

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True, eq=False)
class Topic(Generic[Value]):
    name: str
    message_type: Any
    qos: QoSProfile
    write: Callable[[Value], bytes]
    read: Callable[[bytes], Value]
    listeners: tuple[str, ...] = ()
    """The nodes that must be matched before the first tick."""


def _signal(name: str, kind: type[Value], frame: str, *listeners: str) -> Topic[Value]:
    message_type = getattr(msg, kind.__name__)
    conversion = Conversion(kind, message_type, frame)
    return Topic(name, message_type, _EVERY_TICK, conversion.write, conversion.read, listeners)


def _count(name: str) -> Topic[int]:
    layout = Layout(Int64)
    return Topic(name, Int64, _LATCHED, lambda n: layout.pack([n]), lambda d: layout.unpack(d)[0])


def _clock() -> Topic[int]:
    layout = Layout(Clock)

    def read(data: bytes) -> int:
        seconds, nanoseconds = layout.unpack(data)
        return round(float(seconds + nanoseconds / NS_PER_S) * TICK_RATE_HZ)

    return Topic("/clock", Clock, NEWEST_ONLY, lambda tick: layout.pack(stamp_of(tick)), read)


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
CLOCK = _clock()
"""Its value is the tick that physics has reached."""

TICK_COUNT = _count("tick_count")
"""How many ticks the tracking source had. Sent once, when it ends."""

TICKS_DRAWN = _count("ticks_drawn")
TICKS_READ = _count("ticks_read")
"""How far the renderer and the supervisor have got. In lock-step these hold the tracker back."""
