"""`opgen test`."""

from __future__ import annotations

import argparse
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.errors import OpgenError, UsageError
from generator.findings.formats import count
from generator.output import compare
from generator.targets import render

from .shared import add_spec, configured, valid_model

if TYPE_CHECKING:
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
    registry = load_package(args)
    from phi_sim.testing import check_ops

    try:
        reports = check_ops(registry, args.op)
    except LookupError as error:
        raise UsageError(str(error)) from None
    verdicts = []
    for report in reports:
        print(report, flush=True)
        verdicts.append(report.passed)
    print(f"{sum(verdicts)} of {count(len(verdicts), 'op')} passed")
    return 0 if verdicts and all(verdicts) else 1


def load_package(args: argparse.Namespace) -> OpRegistry:
    """The generated package with its hand-written modules, if it matches the spec."""
    config = replace(configured(args), target="python")
    if changes := compare(render(valid_model(config), config), config.output):
        words = ["opgen", "generate", *([args.spec] if args.spec else [])]
        words += ["-o", str(args.output)] if args.output else []
        version = args.framework_version
        words += ["--framework-version", version] if version else []
        raise OpgenError(
            f"{changes[0].path} is {changes[0].state}; run `{shlex.join(words)}` first"
        )
    from phi_sim.testing import load_project

    try:
        return load_project(config.output, config.samples)
    except ImportError as error:
        raise OpgenError(str(error)) from None
