"""`opgen test` for a project of the extension target."""

from __future__ import annotations

import importlib
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.config import Config
from generator.errors import OpgenError, UsageError
from generator.findings import did_you_mean
from generator.model.ops import Op
from generator.project import Project

if TYPE_CHECKING:
    from phi_sim.framework import OpRegistry
    from phi_sim.testing import Report

_PACKAGE = "_opgen_extension"


def reports(
    config: Config, chosen: Sequence[Op | str] | None, seed: int
) -> Iterator[Report]:
    """Build the package, and check these forward ops, or all, in Paddle."""
    from phi_sim.registry.importing import import_package

    try:
        import_package(_PACKAGE, config.output.resolve())
    except ImportError as error:
        if error.name == "paddle":
            raise OpgenError(
                "an extension runs in Paddle: install paddlepaddle"
            ) from None
        raise OpgenError(str(error)) from None
    from phi_sim.testing.in_paddle import check_built_op

    built = {op.name: op for op in importlib.import_module(f"{_PACKAGE}._ops").OPS}
    infos = {each.name: each for each in in_phi_sim(config).values()}
    forward = [
        name for name, info in infos.items() if name in built and not info.is_grad_op
    ]
    names = (
        forward
        if chosen is None
        else [op.name if isinstance(op, Op) else op for op in chosen]
    )
    for name in names:
        if name not in forward:
            raise UsageError(f"there is no op `{name}`{did_you_mean(name, forward)}")
    return (check_built_op(infos[n], built, seed) for n in dict.fromkeys(names))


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
