"""A stage's settings as ROS parameters: described, range-checked, and some of them live."""

# Some rclpy classes are generic in Kilted and not in Jazzy, so annotations must stay unevaluated.
from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from rig_nodes.errors import InputError
from rig_nodes.graph.transport import topics
from rig_nodes.graph.transport.endpoint import Endpoint
from rig_nodes.plugins.config import RigConfig, SettingsType, validated
from rig_nodes.signals.stages import Settings

_MAX_INTEGER = 2**63 - 1


def given_value(node: Node, name: str, default: object) -> Any:
    """A parameter's value in the node's ROS arguments, of any type. It is not declared by this."""
    if node.has_parameter(name):
        return node.get_parameter(name).value
    untyped = ParameterDescriptor(dynamic_typing=True)
    value: Any = node.declare_parameter(name, default, untyped).value
    node.undeclare_parameter(name)
    return value


def declare_read_only(node: Node, name: str, value: Any, description: str) -> None:
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # A path need not be valid UTF-8.
    descriptor = ParameterDescriptor(description=description, read_only=True)
    node.declare_parameter(name, value, descriptor, ignore_override=True)


def declare_settings(node: Node, config: RigConfig, role: str) -> RigConfig:
    """Returns the configuration with the node's overrides, which are refused if out of range."""
    config = with_overrides(node, config, role)
    _declare(node, config.stage_settings(role))
    return config


def with_overrides(node: Node, config: RigConfig, role: str) -> RigConfig:
    """The configuration with what the node's ROS arguments set for a role. Declares nothing."""
    changed = _overrides(node, config.stage_settings(role))
    return replace(config, settings={**config.settings, **changed})


def declare_node_settings(node: Node, kind: type[SettingsType]) -> Callable[[], SettingsType]:
    """Declares settings that belong to no stage. Returns a function that gives their values."""
    values = _overrides(node, kind())
    settings = validated(kind, values)
    _declare(node, settings)

    def take(parameters: list[Parameter[Any]]) -> SetParametersResult:
        nonlocal settings
        changes = {each.name: each.value for each in parameters if each.name in kind.live}
        try:
            settings = validated(kind, settings.model_dump() | changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(take)
    return lambda: settings


def _overrides(node: Node, settings: Settings) -> dict[str, object]:
    defaults = settings.model_dump(mode="json")
    given = {name: given_value(node, name, value) for name, value in defaults.items()}
    return {name: value for name, value in given.items() if value != defaults[name]}


def _declare(node: Node, settings: Settings) -> None:
    for name, value in settings.model_dump(mode="json").items():
        node.declare_parameter(name, value, _describe(settings, name), ignore_override=True)


def _describe(settings: Settings, name: str) -> ParameterDescriptor:
    field, value = type(settings).model_fields[name], getattr(settings, name)
    is_live = name in settings.live
    # Typed loosely where it can be set, so that 2 will do for 2.0. ROS gives None no type.
    descriptor = ParameterDescriptor(
        description=field.description or "",
        read_only=not is_live,
        dynamic_typing=is_live or value is None,
    )

    def bound(*kinds: str) -> Any:
        found = (getattr(each, k) for each in field.metadata for k in kinds if hasattr(each, k))
        return next(found, None)

    lowest, highest = bound("ge", "gt"), bound("le", "lt")
    if (lowest, highest) != (None, None) and isinstance(value, int | float):
        is_whole = field.annotation is int
        kind, largest = (int, _MAX_INTEGER) if is_whole else (float, sys.float_info.max)
        ends = {
            "from_value": kind(-largest if lowest is None else lowest),
            "to_value": kind(largest if highest is None else highest),
        }
        if is_whole:
            descriptor.integer_range = [IntegerRange(**ends)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(**ends)]
    return descriptor


class LiveSettings:
    """Shares a setting that is set on one node with every node of the rig that has it.

    Each node publishes all the changes that it knows of, and the latest of each name wins.
    That also passes them to a node that has been restarted.
    """

    def __init__(self, ros: Endpoint, config: RigConfig, role: str) -> None:
        self._node, self._config, self._role = ros.node, config, role
        self._live = config.stage_settings(role).live
        self._known: dict[str, tuple[int, object]] = {}
        """By name: when it was set, and to what."""

        self._pending: dict[str, object] = {}
        self._lock = threading.RLock()
        self._received_at_ns: int | None = None
        self._subscription = ros.subscribe(topics.LIVE_SETTINGS)
        self._publish = ros.publisher(topics.LIVE_SETTINGS)
        self._node.add_on_set_parameters_callback(self._check)
        self._node.add_post_set_parameters_callback(self._on_changed)

    def take(self) -> dict[str, object]:
        """The changes since the last call."""
        while (text := self._subscription.take()) is not None:
            try:
                received = {
                    name: (int(ns), value) for name, (ns, value) in json.loads(text).items()
                }
                for name in self._live & received.keys():
                    self._adopt(name, *received[name])
            except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
                self._subscription.drop("expected JSON of the form {name: [time, value]}")
        with self._lock:
            changes, self._pending = self._pending, {}
        return changes

    def _adopt(self, name: str, set_at_ns: int, value: Any) -> None:
        with self._lock:
            if set_at_ns > self._known.get(name, (0,))[0]:
                self._received_at_ns = set_at_ns
                try:
                    self._node.set_parameters([Parameter(name, value=value)])
                finally:
                    self._received_at_ns = None

    def _own(self, parameters: list[Parameter[Any]]) -> dict[str, object]:
        return {each.name: each.value for each in parameters if each.name in self._live}

    def _check(self, parameters: list[Parameter[Any]]) -> SetParametersResult:
        changed = {**self._config.settings, **self._own(parameters)}
        try:
            replace(self._config, settings=changed).stage_settings(self._role)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_changed(self, parameters: list[Parameter[Any]]) -> None:
        if changes := self._own(parameters):
            with self._lock:
                now_ns = self._received_at_ns or time.time_ns()
                self._known |= {name: (now_ns, value) for name, value in changes.items()}
                self._pending |= changes
                self._publish(json.dumps(self._known))
