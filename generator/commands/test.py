"""`opgen test`."""

from __future__ import annotations

import argparse
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from generator import targets
from generator.config import Config
from generator.errors import OpgenError, UsageError
from generator.findings.formats import printable
from generator.model.ops import Model, Op
from generator.model.testable import named_ops, op_with_kernel
from generator.project import Project
from phi_sim.built_in import built_in_registry
from phi_sim.testing import printing
from phi_sim.testing.extension import ExtensionSuite
from phi_sim.testing.known import KnownFailures
from phi_sim.testing.runner import Runner, Survey
from phi_sim.testing.simulated.suite import SimulatedSuite
from phi_sim.testing.suite import Suite
from phi_sim.testing.worker import DEFAULT_TIMEOUT
from phi_sim.values.kernel_key import CPU

from .installed import installed_suite
from .packages import add_package, fresh_model, in_project
from .shared import project_of

_MAX_DEFAULT_JOBS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)
    parser.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="test only this op"
    )
    parser.add_argument(
        "--paddle",
        metavar="PYTHON",
        help="test the ops of the Paddle in this interpreter; for an extension project,"
        " build and run it there",
    )
    parser.add_argument(
        "--device", metavar="NAME", help="compare this device's results with the CPU's"
    )
    parser.add_argument(
        "--known-failures",
        type=Path,
        metavar="FILE",
        help="fail only on what this file does not list, one `OP: CHECK` to a line",
    )
    parser.add_argument(
        "--seed",
        type=partial(_number, int, "0 or a positive integer", 0),
        default=0,
        metavar="N",
        help="the seed of all random choices (default: 0)",
    )
    parser.add_argument(
        "--timeout",
        type=partial(_number, float, "a number of seconds from 0.001 to 1000000", 1e-3),
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"the time limit of one call of an op (default: {DEFAULT_TIMEOUT:g})",
    )
    parser.add_argument(
        "--jobs",
        type=partial(_number, int, "a positive integer", 1),
        default=min(os.cpu_count() or 1, _MAX_DEFAULT_JOBS),
        metavar="N",
        help=f"test this many ops at once (default: one a core, up to {_MAX_DEFAULT_JOBS})",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def _number(
    kind: Callable[[str], float], wanted: str, least: float, text: str
) -> float:
    try:
        value = kind(text)
    except ValueError:
        value = math.nan
    if not value >= least or (kind is float and value > 1e6):
        raise argparse.ArgumentTypeError(f"must be {wanted}; got {text}")
    return value


def run(args: argparse.Namespace) -> int:
    config = project_of(args).config
    try:
        known = KnownFailures(args.known_failures)
    except (OSError, ValueError) as error:
        raise UsageError(f"--known-failures: {error}") from None
    load, model = _suite(args, config)
    device = None if args.device == CPU else args.device
    asked, invokers = _chosen(model, args.op) if model else (args.op, {})
    with closing(Runner(load, device, args.seed, args.timeout, args.jobs)) as runner:
        survey = _survey(runner, asked)
        if not (model or any(survey)):
            raise UsageError(
                "there is nothing to test: this folder has no ops.yaml, and no"
                " installed back end has a kernel for a built-in op. `opgen init`"
                " writes a project"
            )
        reports = printing.with_progress(runner.reports(survey.names), survey.names)
        write = printing.print_json if args.format == "json" else printing.print_text
        tested = write(reports, survey, invokers, known)
    # Nobody is expected to write samples for Paddle's own ops.
    needs_all = bool(model or not args.paddle)
    has_new = any(
        not known.has(report, failure)
        for report in tested
        for failure in (report.failures or [None] * (needs_all and not report.passed))
    )
    return int(has_new or bool(survey.errors) or not any(r.samples for r in tested))


def _suite(
    args: argparse.Namespace, config: Config
) -> tuple[Callable[[], Suite], Model | None]:
    """How a worker loads the ops, and the spec if there is one."""
    if not in_project(args) and not args.paddle:
        return partial(SimulatedSuite.load, None, ()), None
    if targets.load(config.target).runtime == "paddle":
        modules = [*config.modules, *config.samples]
        python = args.paddle or sys.executable
        load = partial(ExtensionSuite, config.output, modules, args.timeout, python)
        return load, fresh_model(args, config)
    if args.paddle:
        project = Project(config)
        return installed_suite(project, args.paddle, args.timeout, args.seed), None
    model = fresh_model(args, config)
    return partial(SimulatedSuite.load, config.output, config.samples), model


def _chosen(
    model: Model, asked: Sequence[str]
) -> tuple[list[str], dict[str, str | None]]:
    """The names to test, and for each op without a kernel, the op that it invokes."""
    named = list(
        named_ops(model, asked, [op.name for op in built_in_registry().values()])
    )
    invokers = {
        op.api_name: target.api_name if (target := op_with_kernel(op)) else None
        for op in named or [chain.head for chain in model.chains]
        if isinstance(op, Op) and not op.kernel and not op.is_grad
    }
    chosen = [
        op if isinstance(op, str) else (op_with_kernel(op) or op).api_name
        for op in named
    ]
    return chosen, invokers


def _survey(runner: Runner, asked: Sequence[str]) -> Survey:
    try:
        return runner.survey(asked)
    except LookupError as error:
        raise UsageError(str(error)) from None
    except ImportError as error:
        if "\n" not in str(error):
            raise OpgenError(str(error)) from None
        print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
        raise OpgenError("the ops did not load, so none was tested") from None
