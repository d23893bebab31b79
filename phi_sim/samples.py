"""What an op's author provides for its tests: sample inputs and a reference.

`phi_sim.testing` exports the decorators. They live here so that the built-in ops can
use them without importing the checker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from phi_sim.framework import OpInfo
from phi_sim.registry.functions import kernels, kernels_in
from phi_sim.registry.scopes import BUILT_IN
from phi_sim.registry.tables import F, Function, Table

Sample: TypeAlias = Mapping[str, Any]
Samples: TypeAlias = Iterator[Sample]

_samples = Table("the samples of")
_references = Table("the reference of")
_dtype_dependent = Table("the samples of")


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


def _register(what: str, op: str, *tables: Table) -> Callable[[F], F]:
    if not isinstance(op, str):
        raise TypeError(f'write @register_{what}("OP"), with a name; got {op!r}')
    decorators = [table.register(op) for table in tables]

    def enter(function: F) -> F:
        for decorator in decorators:
            decorator(function)
        return function

    return enter


def _find(table: Table, info: OpInfo) -> Function | None:
    """The author's function, else the built-in one if the op's kernel is built in."""
    built_in = None
    for name in info.name, info.type:
        for rank in filter(None, table.ranks(name, info.registry.scope)):
            function = table.by_key(name, rank)[None]
            if BUILT_IN not in rank[0].owners:
                return function
            built_in = built_in or function
    return built_in if _has_built_in_kernel(info) else None


def _has_built_in_kernel(info: OpInfo) -> bool:
    return any(
        entry.function in kernels_in(name, info.registry.scope).values()
        for name in (info.kernel.funcs if info.kernel else ())
        for entry in kernels.ranks(name, BUILT_IN)[0]
    )
