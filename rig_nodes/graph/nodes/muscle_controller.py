"""body_target, stance and body_state -> muscle_command."""

from rig_nodes.graph import topics
from rig_nodes.graph.join import with_previous_state
from rig_nodes.graph.shell import Shell
from rig_nodes.signals.stages import MuscleStage


def serve(shell: Shell) -> None:
    stage: MuscleStage = shell.build_stage("muscle_controller")
    targets = shell.ros.listen(topics.BODY_TARGET)
    stances = shell.ros.listen(topics.STANCE)
    states = shell.ros.listen(topics.BODY_STATE)
    send = shell.ros.sender(topics.MUSCLE_COMMAND)
    shell.join_graph()
    for stance, target, state in with_previous_state(shell.ros, stances, targets, states=states):
        send(stage.step(target, stance, state))
