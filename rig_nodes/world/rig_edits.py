"""Edits that add other rigs, command them, or act on their segments."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rig_nodes.errors import InputError, UnsupportedError, unknown_name
from rig_nodes.plugins.config import RigConfig
from rig_nodes.scene.changes import SceneChange
from rig_nodes.scene.document.loader import parse_scene
from rig_nodes.scene.editor import SceneEditor
from rig_nodes.scene.model import SceneBody
from rig_nodes.scene.other_rigs import COMMANDS, PLAYER_RIG, RigCommand, RigMember
from rig_nodes.scene.rig_bodies import MAX_RIGS
from rig_nodes.signals.tracking import Tracking
from rig_nodes.signals.world import SceneEdit, SceneItem
from rig_nodes.spatial import quat, vec
from rig_nodes.world.edits import Prepared, checked_pose, numbers, prepare
from rig_nodes.world.rig_drivers import RigDrivers, remove_orphaned_segments

_WHOLE_RIG_ACTIONS = ("remove", "move", "rename")


def check_rigs(bodies: Sequence[SceneBody], config: RigConfig) -> None:
    """Refuses rigs that would otherwise fail in the middle of a run."""
    members = [(body, body.member) for body in bodies if body.member]
    if not members:
        return
    from rig_nodes.npc.role_setup import check_role

    rigs = {body.id: member for body, member in members if member.role}
    for body, member in members:
        if member.rig not in rigs:
            raise InputError(
                f'body "{body.id}" is a segment of no rig; a rig is an entity with x.rig_nodes.npc'
            )
    _check_count(len(rigs))
    for member in rigs.values():
        check_several_rigs(f'rig "{member.rig}"', config)
        check_role(member, config)


def check_several_rigs(what: str, config: RigConfig) -> None:
    if not getattr(config.stage_class("engine"), "holds_several_rigs", False):
        engine = config.settings.get("engine")
        raise UnsupportedError(f"{what}: the engine {engine} holds only the player's rig")


def _check_count(rigs: int) -> None:
    if rigs > MAX_RIGS:
        raise InputError(
            f"the scene would have {rigs} rigs besides the player; it can have {MAX_RIGS}"
        )


def prepare_with_rigs(edit: SceneEdit, drivers: RigDrivers) -> Prepared:
    """Like `prepare`, but also handles commands to rigs and edits of their segments."""
    action = edit.action.strip().lower()
    if action in COMMANDS:
        point = numbers("the goal", edit.pose[0], 3) if action == "walk_to" else vec.ZERO
        return lambda draft: _order(draft, RigCommand(_find_npc(draft, edit.id), action, point))
    plain = prepare(edit)
    if action == "spawn":
        if '"recording"' in edit.document:
            # Checked before the lock is taken, so that no step waits while a recording is read.
            added = parse_scene(edit.document.encode(errors="replace"), edit.name, whole=False)
            check_rigs(added.bodies, drivers.config)
        return lambda draft: spawn_with_rigs(draft, plain, drivers)

    def apply(draft: SceneEditor) -> list[str] | None:
        names = (edit.body_a, edit.body_b) if action == "join" else (edit.id,)
        member = next(filter(None, (_member_named(draft, name) for name in names)), None)
        if (action, edit.id) == ("remove", PLAYER_RIG) and edit.id not in draft.indices:
            _remove_first_player(draft, drivers)
            return None
        if member is None or action in ("push", "force"):
            return plain(draft)
        if action not in _WHOLE_RIG_ACTIONS:
            raise InputError(f'"{member.rig}" is a rig, which cannot take the action {action}')
        if member.role is None:
            raise InputError(f'"{edit.id}" is a segment; {action} is for a whole rig')
        if action == "move":
            _order(draft, _move(member.rig, edit))
        else:
            plain(draft)
            remove_orphaned_segments(draft)
        return None

    return apply


def _remove_first_player(draft: SceneEditor, drivers: RigDrivers) -> None:
    check_several_rigs("removing the first player", drivers.config)
    draft.orders += (RigCommand(PLAYER_RIG, "remove", vec.ZERO),)
    draft.notes += (SceneChange(PLAYER_RIG, "removed"),)


def spawn_with_rigs(draft: SceneEditor, spawn: Prepared, drivers: RigDrivers) -> list[str]:
    """Applies a spawn, with one event and one id for each rig instead of one per segment."""
    count = len(draft.added)
    made = spawn(draft) or []
    added = [draft.scene.bodies[index] for index in draft.added[count:]]
    segments = {body.id for body in added if body.member and not body.member.role}
    if segments:
        _check_count(len(rigs_in(draft)))
        check_rigs(added, drivers.config)
        draft.notes = tuple(note for note in draft.notes if note.id not in segments)
    return [each for each in made if each not in segments]


def rigs_in(draft: SceneEditor) -> list[str]:
    members = (draft.scene.bodies[at].member for at in draft.indices.values())
    return [member.rig for member in members if member and member.role]


def find_rig(draft: SceneEditor, wanted: str) -> str:
    member = _member_named(draft, wanted)
    if member is None or member.role is None:
        raise unknown_name("rig", wanted, rigs_in(draft))
    return member.rig


def _find_npc(draft: SceneEditor, wanted: str) -> str:
    if (rig := find_rig(draft, wanted)) in RigDrivers.players_in(draft):
        raise InputError(f'"{rig}" is a player, who takes no commands')
    return rig


def give_tracking(draft: SceneEditor, drivers: RigDrivers, rig: str, tracking: Tracking) -> None:
    member = draft.scene.bodies[draft.indices[find_rig(draft, rig)]].member
    assert member is not None
    if member.is_player:
        drivers.given_tracking[member.rig] = tracking
    else:
        drivers.tracking_input(member).give(tracking)


def with_rigs_collapsed(
    items: Iterable[SceneItem], draft: SceneEditor, drivers: RigDrivers
) -> list[SceneItem]:
    """Replaces each rig's segments by one item for the whole rig."""
    kept = []
    for item in items:
        member = (
            draft.scene.bodies[draft.indices[item.id]].member if item.id in draft.indices else None
        )
        if member is None:
            kept.append(item)
        elif member.role:
            driver = drivers.drivers.get(member.rig)
            kind, status = ("player", "playing") if member.is_player else ("rig", "balanced")
            status = driver.status if driver and driver.role is member.role else status
            kept.append(
                replace(item, kind=kind, state=status, mass_kg=member.person.simulated.mass_kg)
            )
    return kept


def _member_named(draft: SceneEditor, name: str) -> RigMember | None:
    bodies = draft.scene.bodies
    if name in draft.indices:
        return bodies[draft.indices[name]].member
    named = (bodies[at].member for at in draft.indices.values() if bodies[at].name == name)
    return next((m for m in named if name and m and m.rig != PLAYER_RIG), None)


def _move(rig: str, edit: SceneEdit) -> RigCommand:
    if edit.keep_rotation:
        return RigCommand(rig, "move", numbers("position", edit.pose[0], 3))
    position, rotation = checked_pose(*edit.pose)
    return RigCommand(rig, "move", position, quat.heading_rad(rotation))


def _order(draft: SceneEditor, order: RigCommand) -> None:
    draft.orders += (order,)
    is_move = order.command == "move"
    draft.notes += (
        SceneChange(order.rig, "moved")
        if is_move
        else SceneChange(order.rig, "told", order.command),
    )
