"""How much a running world can hold."""

from collections.abc import Sequence

from rig_nodes.errors import InputError
from rig_nodes.scene.joint import Joint
from rig_nodes.scene.model import SceneBody

JOINTS_PER_PROP = 4
SECONDARY_PER_PROP = 8

MOST_LAYERS_IN_USE = 13
"""The player's among them. The engine spends two of its 32 bits on each."""


def check_size(bodies: Sequence[SceneBody], joints: Sequence[Joint], max_props: int) -> None:
    props = [body for body in bodies if body.kind != "static" and not (body.trail or body.member)]
    trailing = sum(body.trail is not None for body in bodies)
    if trailing > SECONDARY_PER_PROP * max_props:
        raise InputError(
            f"the scene would have {trailing} secondary bodies; it can have {SECONDARY_PER_PROP} "
            f"times the setting max_props, which is {max_props}"
        )
    if len(props) > max_props:
        raise InputError(
            f'body "{props[max_props].id}" is one too many: the scene would have {len(props)} '
            f"props, and the setting max_props is {max_props}"
        )
    if len(joints) > JOINTS_PER_PROP * max_props:
        raise InputError(
            f"the scene would have {len(joints)} joints; it can have {JOINTS_PER_PROP} times "
            f"the setting max_props, which is {max_props}"
        )


def check_layers(bodies: Sequence[SceneBody]) -> None:
    layers = {0}
    for body in bodies:
        layers.add(body.layer)
        if len(layers) > MOST_LAYERS_IN_USE:
            raise InputError(
                f'body "{body.id}" is on layer {body.layer}, but a scene can use only '
                f"{MOST_LAYERS_IN_USE - 1} layers besides 0"
            )
