"""muscle_command -> body_state and /clock."""

import itertools
import math
import time
from collections.abc import Iterator

from rig_nodes.graph import topics
from rig_nodes.graph.endpoint import Inbox
from rig_nodes.graph.link import Dropped
from rig_nodes.graph.pace import Pace
from rig_nodes.graph.shell import Shell
from rig_nodes.signals.muscle_command import MuscleCommand
from rig_nodes.signals.stages import PhysicsStage

Steps = Iterator[tuple[int, MuscleCommand]]


def serve(shell: Shell) -> None:
    stage: PhysicsStage = shell.build_stage("engine")
    shell.cleanup.callback(stage.close)
    commands = shell.ros.listen(topics.MUSCLE_COMMAND, topics.NEWEST_ONLY)
    send_state = shell.ros.sender(topics.BODY_STATE)
    send_clock = shell.ros.sender(topics.CLOCK)
    if shell.run.realtime:
        steps = _live(shell, commands, shell.ros.listen(topics.TICK_COUNT))
    else:
        steps = _lock_step(shell, commands)
    shell.join_graph()
    for tick, command in steps:
        send_state(stage.step(tick, command))
        send_clock(tick)


def _lock_step(shell: Shell, commands: Inbox[MuscleCommand]) -> Steps:
    while True:
        command = shell.ros.receive(commands)
        yield command.tick, command


def _live(shell: Shell, commands: Inbox[MuscleCommand], tick_count: Inbox[int]) -> Steps:
    total = math.inf
    command = shell.ros.receive(commands)
    yield command.tick, command
    pace = Pace(time.monotonic())
    for tick in itertools.count(command.tick + 1):
        while True:
            shell.ros.wait(commands, timeout_s=pace.deadline_s - time.monotonic())
            command = commands.take() or command
            if command.tick >= tick or time.monotonic() >= pace.deadline_s:
                break
        if command.tick < tick:
            total = tick_count.take() or total
            if tick >= total:
                return
        time.sleep(max(pace.due_s - time.monotonic(), 0.0))
        if dropped := pace.step(time.monotonic()):
            shell.report(Dropped(dropped))
        yield tick, command
