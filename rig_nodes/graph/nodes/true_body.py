"""tracking -> body_target."""

from rig_nodes.graph import topics
from rig_nodes.graph.shell import Shell
from rig_nodes.signals.stages import TrueBodyStage


def serve(shell: Shell) -> None:
    stage: TrueBodyStage = shell.build_stage("true_body")
    tracking = shell.ros.listen(topics.TRACKING)
    send = shell.ros.sender(topics.BODY_TARGET)
    shell.join_graph()
    while True:
        send(stage.step(shell.ros.receive(tracking)))
