"""The sample inputs that an op's author provides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from phi_sim.core.tables import F, Table
from phi_sim.framework.info import OpInfo

from .builtin_samples import BUILTIN_SAMPLES

Sample: TypeAlias = Mapping[str, Any]

_samples: Table[str] = Table()


def register_samples(op: str) -> Callable[[F], F]:
    """Register a function that yields dicts of the op's arguments, by YAML name."""
    if not isinstance(op, str):
        raise TypeError(f'write @register_samples("OP"), with a name; got {op!r}')
    return _samples.register({op: f"the samples of {op!r}"})


def samples_of(info: OpInfo) -> list[Sample]:
    for name in (info.name, info.type):
        if name in _samples.entries:
            return list(_samples.entries[name]())
    return list(BUILTIN_SAMPLES.get(info.name, ()))
