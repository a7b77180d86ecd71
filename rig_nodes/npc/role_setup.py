"""Validates a rig's role, and builds the configuration of its stages."""

from collections.abc import Mapping
from dataclasses import replace

from rig_nodes.errors import InputError, unknown_name
from rig_nodes.npc.tracking_input import tracking_input_of
from rig_nodes.plugins.config import RigConfig
from rig_nodes.plugins.control_stages import CONTROL_ROLES
from rig_nodes.scene.model import Scene
from rig_nodes.scene.other_rigs import RigMember

_PER_RIG_ENGINE_SETTING = "leg_collision"

# A room that followed the head would carry the feet along, and a shoved rig would never fall.
_WITHOUT_A_VIEW: dict[str, object] = {"max_view_offset_m": 10.0}


def config_of(member: RigMember, scene: Scene) -> RigConfig:
    """A rig's configuration. It inherits none of the player's settings."""
    assert member.role is not None
    config = RigConfig(member.person, scene, member.role.settings)
    if member.is_player or "ground_control" in config.settings:
        return config
    return replace(config, settings=_WITHOUT_A_VIEW | dict(config.settings))


def per_rig_setting_names(config: RigConfig) -> set[str]:
    """The settings that each rig has its own of. The rest are the world's, or a renderer's."""
    names = {*CONTROL_ROLES, _PER_RIG_ENGINE_SETTING}
    for role in CONTROL_ROLES:
        names.update(type(config.stage_settings(role)).model_fields)
    return names


def per_rig_settings(config: RigConfig) -> dict[str, object]:
    """Those of a first player's settings that another player can be given."""
    names = per_rig_setting_names(config)
    return {name: value for name, value in config.settings.items() if name in names}


def retuned(member: RigMember, changes: Mapping[str, object]) -> RigMember:
    """With changed settings. Refuses those that need a restart."""
    assert member.role is not None
    settings = dict(config_of(member, Scene()).retuned(changes).settings)
    return replace(member, role=replace(member.role, settings=settings))


def has_leg_collision(config: RigConfig) -> bool:
    return bool(getattr(config.stage_settings("engine"), _PER_RIG_ENGINE_SETTING))


def check_role(member: RigMember, player_config: RigConfig) -> None:
    assert member.role is not None
    config = config_of(member, Scene())
    try:
        known = per_rig_setting_names(config)
        for name in sorted(config.settings.keys() - known):
            raise unknown_name("setting", name, known)
        has_leg_collision(config)
        tracking_input_of(member, player_config)
    except InputError as error:
        raise InputError(f'rig "{member.rig}": {error}') from None
