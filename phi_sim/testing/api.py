"""The checks as functions, for use in pytest."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from phi_sim.framework import OpInfo, OpRegistry
from phi_sim.registry.ops import find_op
from phi_sim.samples import Sample, distinct_name

from .extension import ExtensionOp, ExtensionOps, ExtensionSuite, is_extension
from .report import Report
from .simulated.suite import SimulatedSuite, load_package
from .suite import Suite


def load_project(folder: str | os.PathLike[str], samples: Iterable[str] = ()) -> Any:
    """The ops of a generated package, with the modules in `samples` imported.

    For the Python target it is the `OpRegistry`. For an extension, which is built if
    need be, it maps the names of the forward ops to what `check_op` takes. Whatever
    the modules raise becomes an ImportError that gives the file and the line.
    """
    modules = [samples] if isinstance(samples, str) else list(samples)
    if is_extension(Path(folder)):
        return ExtensionOps(ExtensionSuite(Path(folder), modules))
    return load_package(Path(folder), modules)


def check_op(
    op: str | OpInfo | ExtensionOp,
    samples: Iterable[Sample] | None = None,
    *,
    seed: int = 0,
) -> Report:
    """Check a forward op and its grad ops, on `samples` or on the registered ones."""
    if isinstance(op, ExtensionOp):
        return _check(op.suite, op.name, seed, samples)
    info = op if isinstance(op, OpInfo) else find_op(op)
    return _check(SimulatedSuite(info.registry), distinct_name(info), seed, samples)


def assert_op(
    op: str | OpInfo | ExtensionOp,
    samples: Iterable[Sample] | None = None,
    *,
    seed: int = 0,
) -> None:
    """As `check_op`, but raise AssertionError unless the op passes."""
    __tracebackhide__ = True
    report = check_op(op, samples, seed=seed)
    if not report.passed:
        raise AssertionError(str(report))


def check_ops(
    registry: OpRegistry | ExtensionOps, names: Iterable[str] = (), *, seed: int = 0
) -> Iterator[Report]:
    """Check each forward op of a generated package, or those with these names.

    In a Python package, a grad op's name stands for its forward op, and a name that
    the package lacks may be a built-in op's.
    """
    suite: Suite = (
        registry.suite
        if isinstance(registry, ExtensionOps)
        else SimulatedSuite(registry)
    )
    chosen = suite.select([names] if isinstance(names, str) else list(names))
    return (_check(suite, name, seed, None) for name in chosen)


def _check(
    suite: Suite, name: str, seed: int, samples: Iterable[Sample] | None
) -> Report:
    try:
        return suite.check(name, seed, samples)
    finally:
        suite.close()
