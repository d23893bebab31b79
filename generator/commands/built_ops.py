"""`opgen test` for a project of the extension target."""

from __future__ import annotations

import importlib
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from generator.config import Config
from generator.errors import OpgenError, UsageError
from generator.findings import did_you_mean
from generator.findings.formats import printable
from generator.project import Project

if TYPE_CHECKING:
    from phi_sim.framework import OpRegistry
    from phi_sim.testing import Report

_PACKAGE = "_opgen_extension"
_CRASH = (
    "the process crashed, as it does when a kernel or an infer-meta function reads or"
    " writes out of bounds.\nPaddle's C++ traceback, if it printed one, names which"
)

# A process cannot load the same ops twice.
_loaded: dict[Path, tuple[dict[str, Any], OpRegistry]] = {}


def test(
    config: Config, names: Sequence[str], seed: int
) -> tuple[Iterator[Report], list[str]]:
    """The reports of these forward ops, or of all, and warnings on the project.

    Paddle runs in another process, as a kernel may crash it.
    """
    worker = _new_worker()
    try:
        forward, warnings = worker.submit(_survey, config).result()
    except ImportError as error:
        raise _unusable(error) from None
    except BrokenProcessPool:
        raise OpgenError("the process crashed as it loaded the ops") from None
    for name in names:
        if name not in forward:
            raise UsageError(f"there is no op `{name}`{did_you_mean(name, forward)}")
    return _reports(worker, config, names or forward, seed), warnings


def _new_worker() -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _unusable(error: ImportError) -> OpgenError:
    if error.name == "paddle":
        return OpgenError("an extension runs in Paddle: install paddlepaddle")
    if "\n" not in str(error):
        return OpgenError(str(error))
    print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
    return OpgenError("the ops did not load, so none was tested")


def _reports(
    worker: Executor, config: Config, names: Sequence[str], seed: int
) -> Iterator[Report]:
    from phi_sim.testing import Failure, Report

    for name in dict.fromkeys(names):
        try:
            yield worker.submit(_check, config, name, seed).result()
        except BrokenProcessPool:
            yield Report(name, 1, failures=(Failure(name, "runs", "unknown", _CRASH),))
            worker = _new_worker()
    worker.shutdown()


def _survey(config: Config) -> tuple[list[str], list[str]]:
    """The names of the forward ops, and the warnings."""
    from phi_sim.testing.project import unused_registrations

    built, registry = _load(config)
    forward = [op.name for op in registry.values() if not op.is_grad_op]
    return [n for n in forward if n in built], list(unused_registrations(registry))


def _check(config: Config, name: str, seed: int) -> Report:
    from phi_sim.testing.in_paddle import check_built_op

    built, registry = _load(config)
    info = next(each for each in registry.values() if each.name == name)
    return check_built_op(info, built, seed)


def _load(config: Config) -> tuple[dict[str, Any], OpRegistry]:
    """Build the package. Its ops by name, and the same as phi_sim has them."""
    from phi_sim.registry.importing import import_package

    if config.output not in _loaded:
        try:
            import_package(_PACKAGE, config.output.resolve())
        except ImportError as error:
            # The package's own error class cannot be pickled for the parent process.
            raise ImportError(str(error), name=error.name) from None
        ops = importlib.import_module(f"{_PACKAGE}._ops").OPS
        _loaded[config.output] = {op.name: op for op in ops}, in_phi_sim(config)
    return _loaded[config.output]


def in_phi_sim(config: Config) -> OpRegistry:
    """The same ops for phi_sim, with the project's samples and any NumPy kernels."""
    from phi_sim.testing import load_project

    # The modules are sought above the package, which here lies outside the project.
    sys.path[:0] = map(str, (config.output.resolve().parent, config.spec.resolve()))
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "generated")
        in_python = replace(config, target="python", output=output, strict=False)
        Project(in_python).generate().write()
        try:
            return load_project(output, config.samples)
        except ImportError as error:
            raise OpgenError(str(error)) from None
