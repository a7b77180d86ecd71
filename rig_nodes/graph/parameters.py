"""A stage's settings as ROS parameters."""

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from rig_nodes.signals.stages import Settings


def declare_settings(node: Node, settings: Settings) -> dict[str, object]:
    """Declare each, described and read-only. Returns those that the node's overrides change."""
    changed = {}
    for name, value in settings.model_dump(mode="json").items():
        description = type(settings).model_fields[name].description or ""
        # ROS gives None no type, so such a parameter takes whichever its override has.
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=value is None
        )
        declared = node.declare_parameter(name, value, descriptor).value
        if declared != value:
            changed[name] = declared
    return changed
