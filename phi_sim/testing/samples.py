"""The sample inputs that an op's author provides."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from phi_sim.core.tables import F, Table
from phi_sim.framework.info import OpInfo

from .builtin_samples import BUILTIN_SAMPLES

Sample: TypeAlias = Mapping[str, Any]

_samples: Table[str] = Table()
_dtype_dependent: Table[str] = Table()


def register_samples(op: str, *, compare_dtypes: bool = True) -> Callable[[F], F]:
    """Register a function that yields dicts of the op's arguments, by YAML name.

    `compare_dtypes=False` is for an op whose values are meant to depend on the dtype.
    """
    if not isinstance(op, str):
        raise TypeError(f'write @register_samples("OP"), with a name; got {op!r}')
    labels = {op: f"the samples of {op!r}"}
    enter = _samples.register(labels)
    if compare_dtypes:
        return enter
    return lambda function: _dtype_dependent.register(labels)(enter(function))


def compares_dtypes(info: OpInfo) -> bool:
    return _dtype_dependent.entries.keys().isdisjoint({info.name, info.type})


def samples_of(info: OpInfo) -> list[Sample]:
    for name in (info.name, info.type):
        if name in _samples.entries:
            return list(_samples.entries[name]())
    return list(BUILTIN_SAMPLES.get(info.name, ()))
