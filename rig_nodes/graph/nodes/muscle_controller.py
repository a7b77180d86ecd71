"""body_target, stance and body_state -> muscle_command."""

from rig_nodes.graph import topics
from rig_nodes.graph.control_loop import control
from rig_nodes.graph.easing import Easing
from rig_nodes.graph.running_stage import RunningStage
from rig_nodes.graph.shell import Shell
from rig_nodes.graph.turns import Turn
from rig_nodes.signals.muscle_command import MuscleCommand


def serve(shell: Shell) -> None:
    running = RunningStage(shell, "muscle_controller")
    easing = Easing()

    def step(turn: Turn) -> MuscleCommand:
        nonlocal easing
        if running.reach(turn.target.tick) and turn.target.tick == running.body_tick:
            # The new body is spawned in this pose, so there is no old one to ease from.
            easing, turn = Easing(), turn._replace(is_resumed=False)
        return easing.step(running.stage, turn)

    control(shell, running, step, topics.MUSCLE_COMMAND, shell.ros.listen(topics.STANCE))
