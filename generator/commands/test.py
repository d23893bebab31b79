"""`opgen test`."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.errors import OpgenError, UsageError
from generator.findings.formats import count
from generator.project import Project

from .shared import add_spec, generate_command, project_of

if TYPE_CHECKING:
    from generator.model.ops import Model
    from phi_sim.framework import OpRegistry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)
    parser.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="just this op"
    )


def add_package(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the generated package (default: SPEC/generated)",
    )


def run(args: argparse.Namespace) -> int:
    from phi_sim.built_in import built_in_registry
    from phi_sim.testing import check_ops

    if in_project(args):
        model, registry = load_package(args)
        names, notes = _through_invokes(model, args.op)
    else:
        registry = built_in_registry()
        names, notes = args.op or _ported_ops(registry), []
    try:
        reports = check_ops(registry, names)
    except LookupError as error:
        raise UsageError(str(error)) from None
    verdicts = []
    for report in reports:
        print(report, flush=True)
        verdicts.append(report.passed)
    for note in notes:
        print(note)
    print(f"{sum(verdicts)} of {count(len(verdicts), 'op')} passed")
    return 0 if verdicts and all(verdicts) else 1


def _through_invokes(model: Model, asked: list[str]) -> tuple[list[str], list[str]]:
    """The ops to check in place of those asked for, and a line for each stand-in."""
    invoked, notes = {}, []
    for op in model.ops:
        if op.kernel or op.entry.is_grad or (asked and op.name not in asked):
            continue
        target = op
        while target.delegation and not target.kernel:
            target = target.delegation.target
        if target.kernel:
            invoked[op.name] = target.name
            notes.append(
                f"via    {op.name}: tested through {target.name}, which it invokes"
            )
        else:
            notes.append(f"skip   {op.name}: it has no kernel to test")
    return [invoked.get(name, name) for name in asked], notes


def _ported_ops(registry: OpRegistry) -> list[str]:
    """The built-in ops that an installed back end has kernels for."""
    from phi_sim.testing.checker import other_backends

    ops = [op for op in registry.values() if not op.is_grad_op and other_backends(op)]
    if not ops:
        raise UsageError(
            "there is nothing to test: this folder has no ops.yaml, and no installed"
            " back end has a kernel for a built-in op. `opgen init` writes a project"
        )
    return [op.type for op in ops]


def in_project(args: argparse.Namespace) -> bool:
    """Whether there is a spec. A back end's own folder needs none."""
    spec = project_of(args).config.spec
    return bool(args.spec or args.output or any(spec.glob("*ops.y*ml")))


def load_package(args: argparse.Namespace) -> tuple[Model, OpRegistry]:
    """The spec, and its package with the hand-written modules, if the two match."""
    config = replace(project_of(args).config, target="python", strict=False)
    generated = Project(config).generate()
    if changes := generated.changes():
        raise OpgenError(
            f"{changes[0].path} is {changes[0].state}; run `{generate_command(args)}`"
            " first"
        )
    from phi_sim.testing import load_project

    try:
        return generated.model, load_project(config.output, config.samples)
    except ImportError as error:
        raise OpgenError(str(error)) from None
