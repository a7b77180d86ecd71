"""`rig scene`: edit, list and save the world of a rig that is running."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rig_nodes.errors import InputError
from rig_nodes.files import check_outputs, written_whole

if TYPE_CHECKING:
    from rig_nodes.graph.scene_client import SceneClient
    from rig_nodes.signals.world import SceneItem
    from rig_nodes.spatial.pose import Pose

Triple = tuple[float, float, float]

scene = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

_NEGATIVES_ARE_NUMBERS = {"ignore_unknown_options": True}
_ZERO = (0.0, 0.0, 0.0)

Body = Annotated[str, typer.Argument(metavar="BODY", help="An id or a name.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Of bodies or joints, or names.")]
Xyz = Annotated[Triple, typer.Argument(metavar="X Y Z")]
At = Annotated[Triple, typer.Option(metavar="X Y Z", help="A point of the world, in metres.")]
_TURN = typer.Option(metavar="ROLL PITCH YAW", help="In degrees, about the world's x, y and z.")


@scene.callback()
def connect(
    context: typer.Context,
    namespace: Annotated[str, typer.Option(metavar="NAME", help="The rig's ROS namespace.")] = "",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.1, max=3600, help="To wait for the rig.")
    ] = 10.0,
) -> None:
    """Edit, list and save the world of a running rig. x is forward, y left and z up."""
    context.obj = namespace, timeout


@contextmanager
def _client(context: typer.Context) -> Iterator["SceneClient"]:
    from rig_nodes.graph.domain import find_domain
    from rig_nodes.graph.interfaces import load_interfaces

    namespace, timeout_s = context.obj
    domain = find_domain(namespace)
    load_interfaces()
    from rig_nodes.graph.scene_client import open_scene_client

    with open_scene_client(domain, timeout_s) as client:
        yield client


def _edit(context: typer.Context, action: str, *ids: str, **fields: Any) -> None:
    from rig_nodes.signals.world import SceneEdit

    for text in (*ids, *(each for each in fields.values() if isinstance(each, str))):
        if text.encode(errors="replace").decode() != text:
            raise InputError(f"{text!a} is not UTF-8 text")
    with _client(context) as client:
        for made in client.edit([SceneEdit(action, each, **fields) for each in ids]):
            print(made)


def _pose(position: Triple, turn_degrees: Triple) -> "Pose":
    from rig_nodes.runner.world.edits import numbers
    from rig_nodes.spatial import quat
    from rig_nodes.spatial.pose import Pose

    return Pose(position, quat.from_euler(*map(math.radians, numbers("--turn", turn_degrees, 3))))


@scene.command()
def spawn(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)],
    at: At = _ZERO,
    turn: Annotated[Triple, _TURN] = _ZERO,
) -> None:
    """Add a document's bodies and joints in one tick, and print their ids."""
    from rig_nodes.scene.document import parse_scene
    from rig_nodes.scene.json_file import read_text

    text = read_text(file)
    # Read here too, so that its warnings reach this terminal.
    parse_scene(text.encode(), str(file), whole=False)
    _edit(context, "spawn", "", document=text, name=str(file), pose=_pose(at, turn))


@scene.command("list")
def list_items(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Every field, for a program.")] = False,
) -> None:
    """Print the bodies and the joints."""
    with _client(context) as client:
        bodies, joints = client.items()
    if as_json:
        lists = {"bodies": list(map(asdict, bodies)), "joints": list(map(asdict, joints))}
        print(json.dumps({"version": 1, **lists}))
        return
    rows = [("id", "name", "kind", "state", "x", "y", "z", "between"), *map(_row, bodies + joints)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _row(item: "SceneItem") -> tuple[str, ...]:
    sides = [side or "the world" for side in (item.body_a, item.body_b)]
    between = " and ".join(sides) if item.body_a or item.body_b else ""
    place = (f"{along: .3f}" for along in item.pose.position)
    cells = (item.id, item.name, item.kind, item.state, *place, between)
    return tuple(cell if cell.isprintable() else json.dumps(cell) for cell in cells)


@scene.command(context_settings=_NEGATIVES_ARE_NUMBERS)
def move(
    context: typer.Context, body: Body, to: Xyz, turn: Annotated[Triple | None, _TURN] = None
) -> None:
    """Put a body down at rest, with all that is jointed to it."""
    _edit(context, "move", body, pose=_pose(to, turn or _ZERO), keep_rotation=turn is None)


@scene.command(context_settings=_NEGATIVES_ARE_NUMBERS)
def push(
    context: typer.Context,
    body: Body,
    impulse: Xyz,
    at: Annotated[
        Triple | None, typer.Option(metavar="X Y Z", help="Default: its centre of mass.")
    ] = None,
) -> None:
    """Give a body an impulse, in newton-seconds."""
    where = {"pose": _pose(at or _ZERO, _ZERO), "at_position": at is not None}
    _edit(context, "push", body, impulse_n_s=impulse, **where)


@scene.command()
def join(
    context: typer.Context,
    joint_id: Annotated[str, typer.Argument(metavar="ID")],
    kind: Annotated[str, typer.Argument(metavar="KIND", help="ball, hinge, slider or fixed.")],
    a: Annotated[str, typer.Argument(metavar="A", help='A body, or "" for the world.')],
    b: Annotated[str, typer.Argument(metavar="B")],
    at: At,
    axis: Annotated[Triple, typer.Option(metavar="X Y Z", help="Of a hinge or a slider.")] = (
        1,
        0,
        0,
    ),
) -> None:
    """Request a joint. It waits for bodies that do not exist yet."""
    from rig_nodes.spatial import quat, vec
    from rig_nodes.spatial.pose import Pose

    if not 0.0 < vec.norm(axis) < math.inf:
        raise InputError(f"--axis is {' '.join(map(str, axis))}; expected a direction")
    pose = Pose(at, quat.shortest_arc(vec.X, vec.unit(axis)))
    _edit(context, "join", joint_id, kind=kind, body_a=a, body_b=b, pose=pose)


@scene.command()
def remove(context: typer.Context, ids: Ids) -> None:
    """Remove bodies, with their joints, and delete joints."""
    _edit(context, "remove", *ids)


@scene.command()
def activate(context: typer.Context, ids: Ids) -> None:
    """Let bodies move and joints act again, all in one tick."""
    _edit(context, "activate", *ids)


@scene.command()
def deactivate(context: typer.Context, ids: Ids) -> None:
    """Hold bodies where they are and undo joints, until they are activated."""
    _edit(context, "deactivate", *ids)


@scene.command()
def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="ID")],
    name: Annotated[str, typer.Argument(metavar="NAME")],
) -> None:
    """Give a body or a joint another name. Its id stays."""
    _edit(context, "rename", old, name=name)


@scene.command()
def save(
    context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)]
) -> None:
    """Write a snapshot, which --scene goes on from."""
    check_outputs({"FILE": file}, {})
    with _client(context) as client:
        text = client.document()
    with written_whole(file) as partial:
        partial.write_text(text, encoding="utf-8")
