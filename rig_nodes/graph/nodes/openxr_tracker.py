"""Publishes a tracking source, no faster than the rest of the graph takes it."""

from rcl_interfaces.msg import ParameterDescriptor

from rig_nodes.graph import topics
from rig_nodes.graph.shell import Shell

LEAD_TICKS = 64
"""How far a source is read ahead: of physics when live, of the slowest reader in lock-step."""


def serve(shell: Shell) -> None:
    ros, spec = shell.ros, shell.run.source
    for name, value, description in (
        ("source", spec.plugin, "The tracking source's plugin."),
        ("source_argument", spec.argument, "What the source plays: a path, or a script's name."),
    ):
        text = value.encode(errors="replace").decode()  # A path need not be valid UTF-8.
        descriptor = ParameterDescriptor(description=description, read_only=True)
        ros.node.declare_parameter(name, text, descriptor)
    source = spec.open()
    paced_by = [topics.CLOCK] if shell.run.realtime else [topics.TICKS_READ, topics.TICKS_DRAWN]
    reached = {ros.listen(topic): 0 for topic in paced_by}
    send_tracking = ros.sender(topics.TRACKING)
    send_count = ros.sender(topics.TICK_COUNT)
    shell.join_graph()

    count = 0
    for tracking in source:
        for inbox in reached:
            while tracking.tick > reached[inbox] + LEAD_TICKS:
                ros.nap()
                reached[inbox] = ros.receive(inbox)
        send_tracking(tracking)
        count += 1
    send_count(count)
