"""Puts something round a run's engine, in whichever process builds it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from rig_nodes.runner.config import RigConfig
from rig_nodes.signals.stages import PhysicsStage


class EngineWrapper:
    """Passes on whatever a subclass does not define."""

    def __init__(self, engine: PhysicsStage) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)


Wrap = Callable[[Any], EngineWrapper]


@dataclass(frozen=True)
class _WrappedConfig(RigConfig):
    wraps: tuple[Wrap, ...] = ()
    """Innermost first."""

    def build_stage(self, role: str) -> Any:
        stage = super().build_stage(role)
        for wrap in self.wraps if role == "engine" else ():
            stage = wrap(stage)
        return stage


def with_wrapped_engine(config: RigConfig, wrap: Wrap) -> RigConfig:
    """The new wrapper goes inside those that there are."""
    plain = {field.name: getattr(config, field.name) for field in fields(RigConfig)}
    return _WrappedConfig(**plain, wraps=(wrap, *wraps_of(config)))


def wraps_of(config: RigConfig) -> tuple[Wrap, ...]:
    return config.wraps if isinstance(config, _WrappedConfig) else ()
