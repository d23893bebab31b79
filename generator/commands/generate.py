"""`opgen generate`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from generator import targets
from generator.config import TARGETS, Config
from generator.findings import Finding, for_report
from generator.findings.formats import count
from generator.model.ops import Model
from generator.model.selection import only
from generator.output import Change, apply, compare
from generator.pipeline import analyse_for
from generator.targets.files import Output

from .shared import add_spec, add_strict, configured, generate_command, names, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_strict(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="default: SPEC/generated")
    add("--target", choices=TARGETS, help="default: python")
    add(
        "--only",
        action="append",
        metavar="OP,...",
        help="just these ops, with their grad ops and what they invoke",
    )
    add("--check", action="store_true", help="write nothing; exit 1 unless up to date")
    add("--diff", action="store_true", help="write nothing; print the unified diff")


def run(args: argparse.Namespace) -> int:
    config = configured(args)
    findings, drafted = analyse_for(partial(_draft, config, args.only), config)
    beyond_target, finish = drafted or ([], None)
    report(for_report(findings + beyond_target), config.strict, "nothing was written")
    assert finish  # with no error there is a draft
    output = finish()
    changes = compare(output, config.output)
    if args.diff:
        sys.stdout.writelines(each.diff() for each in changes)
    if args.check and changes:
        for each in changes:
            print(f"{each.path}: {each.state}", file=sys.stderr)
        print(f"Run `{generate_command(args)}` to mend this.", file=sys.stderr)
        return 1
    if not (args.check or args.diff):
        apply(changes, config.output)
    if not args.diff:
        print(f"{config.output}: {_summary(changes, len(output.files))}")
    return 0


def _draft(
    config: Config, wanted: list[str] | None, model: Model
) -> tuple[list[Finding], Callable[[], Output] | None]:
    target = targets.load(config.target)
    if wanted:
        model = only(model, names(wanted) or [""])
    beyond_target = target.unexpressible(model)
    return beyond_target, None if beyond_target else target.draft(model, config)


def _summary(changes: list[Change], files: int) -> str:
    if not changes:
        return f"{count(files, 'file')} up to date"
    written = sum(each.new is not None for each in changes)
    removed = len(changes) - written
    return f"{written} written, {removed} removed, {files - written} unchanged"
