"""`opgen test`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.config import Config
from generator.errors import OpgenError, UsageError
from generator.findings.formats import count
from generator.model.ops import Model, Op
from generator.model.testable import named_ops, op_with_kernel
from generator.project import Project

from . import built_ops
from .shared import add_spec, generate_command, project_of

if TYPE_CHECKING:
    from phi_sim.framework import OpRegistry
    from phi_sim.testing import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)
    parser.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="just this op"
    )
    parser.add_argument(
        "--seed",
        type=_seed,
        default=0,
        metavar="N",
        help="of the random gradients and derived samples (default: 0)",
    )


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be 0 or a positive integer; got {text}")
    return int(text)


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
    config = project_of(args).config
    if config.target == "extension":
        chosen, notes = _chosen(_fresh_model(args, config), args.op)
        names = [each.name if isinstance(each, Op) else each for each in chosen]
        reports, warnings = built_ops.test(config, names, args.seed)
        return _print(reports, notes + [f"warn   {each}" for each in warnings], [])
    return _run_in_phi_sim(args)


def _run_in_phi_sim(args: argparse.Namespace) -> int:
    from phi_sim.built_in import built_in_registry
    from phi_sim.testing import check_ops
    from phi_sim.testing.backends import (
        empty_backends,
        load_failures,
        ported_ops,
        unused_kernels,
    )
    from phi_sim.testing.project import unused_registrations

    registry, errors = built_in_registry(), load_failures()
    empty, has_spec = empty_backends(), in_project(args)
    if has_spec:
        built_in = [info.name for info in registry.values()]
        model, registry = load_package(args)
        chosen, notes = _chosen(model, args.op, built_in)
        names = [each.type if isinstance(each, Op) else each for each in chosen]
        notes += [f"warn   {each}" for each in unused_registrations(registry)]
    else:
        names, notes = args.op or [op.type for op in ported_ops(registry)], []
        if not names and not errors and not empty:
            raise UsageError(
                "there is nothing to test: this folder has no ops.yaml, and no"
                " installed back end has a kernel for a built-in op. `opgen init`"
                " writes a project"
            )
    notes += [f"warn   {k}" for k in (*unused_kernels(registry), *empty)]
    if not names and not has_spec:
        return _print((), notes, errors)
    try:
        reports = check_ops(registry, names, seed=args.seed)
    except LookupError as error:
        raise UsageError(str(error)) from None
    return _print(reports, notes, errors)


def _chosen(
    model: Model, asked: Sequence[str], built_in: Sequence[str] = ()
) -> tuple[list[Op | str], list[str]]:
    """The ops to check for those asked for, and a line for each that has no kernel."""
    named = list(named_ops(model, asked, built_in))
    notes = []
    for op in named or [chain.head for chain in model.chains]:
        if isinstance(op, Op) and not op.kernel and not op.is_grad:
            target = op_with_kernel(op)
            notes.append(
                f"via    {op.name}: tested through {target.name}, which it invokes"
                if target
                else f"skip   {op.name}: it has no kernel to test"
            )
    chosen = [
        op if isinstance(op, str) else op_with_kernel(op) or op.name for op in named
    ]
    return chosen, notes


def _print(reports: Iterable[Report], notes: list[str], errors: list[str]) -> int:
    verdicts = []
    for report in reports:
        print(report, flush=True)
        verdicts.append(report.passed)
    for line in *notes, *(f"FAILED {error}" for error in errors):
        print(line)
    print(f"{sum(verdicts)} of {count(len(verdicts), 'op')} passed")
    return 0 if verdicts and all(verdicts) and not errors else 1


def in_project(args: argparse.Namespace) -> bool:
    """Whether there is a spec. A back end's own folder needs none."""
    spec = project_of(args).config.spec
    return bool(args.spec or args.output or any(spec.glob("*ops.y*ml")))


def load_package(args: argparse.Namespace) -> tuple[Model, OpRegistry]:
    """The spec, and its package with the hand-written modules, if the two match."""
    config = project_of(args).config
    if config.target == "extension":
        return _fresh_model(args, config), built_ops.in_phi_sim(config)
    model = _fresh_model(args, replace(config, target="python"))
    from phi_sim.testing import load_project

    try:
        return model, load_project(config.output, config.samples)
    except ImportError as error:
        raise OpgenError(str(error)) from None


def _fresh_model(args: argparse.Namespace, config: Config) -> Model:
    generated = Project(replace(config, strict=False)).generate()
    if changes := generated.changes():
        raise OpgenError(
            f"{changes[0].path} is {changes[0].state}; run `{generate_command(args)}`"
            " first"
        )
    return generated.model
