"""What an op's author provides for its tests: sample inputs and a reference.

`phi_sim.testing` exports the decorators. They live here so that the built-in ops can
use them without importing the checker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from phi_sim.core.tables import F, Function, Table
from phi_sim.framework import OpInfo

Sample: TypeAlias = Mapping[str, Any]
Samples: TypeAlias = Iterator[Sample]
_Key: TypeAlias = tuple[str, bool]  # an op's name, and whether the entry is built in

_samples: Table[_Key] = Table()
_references: Table[_Key] = Table()
_dtype_dependent: Table[_Key] = Table()


def register_samples(op: str, *, compare_dtypes: bool = True) -> Callable[[F], F]:
    """Register a function that yields dicts of the op's arguments, by YAML name.

    `compare_dtypes=False` is for an op whose values are meant to depend on the dtype.
    """
    tables = [_samples] if compare_dtypes else [_samples, _dtype_dependent]
    return _register("samples", op, *tables)


def register_reference(op: str) -> Callable[[F], F]:
    """Register a function that says what the op should return.

    It has the op's parameters, takes NumPy arrays, and returns an array, or a tuple
    with one for each output that is not `intermediate`.
    """
    return _register("reference", op, _references)


def samples_of(info: OpInfo) -> list[Sample]:
    function = _find(_samples, info)
    return list(function()) if function else []


def reference_of(info: OpInfo) -> Function | None:
    return _find(_references, info)


def compares_dtypes(info: OpInfo) -> bool:
    return _find(_dtype_dependent, info) is None


def _register(what: str, op: str, *tables: Table[_Key]) -> Callable[[F], F]:
    if not isinstance(op, str):
        raise TypeError(f'write @register_{what}("OP"), with a name; got {op!r}')

    def enter(function: F) -> F:
        is_built_in = function.__module__.startswith("phi_sim.ops.")
        for table in tables:
            table.register({(op, is_built_in): f"the {what} of {op!r}"})(function)
        return function

    return enter


def _find(table: Table[_Key], info: OpInfo) -> Function | None:
    keys = (info.name, False), (info.type, False), (info.name, True)
    return next(filter(None, map(table.entries.get, keys)), None)
