"""`opgen generate`."""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path

from generator import targets
from generator.config import TARGETS
from generator.findings import settle
from generator.findings.formats import count
from generator.model.selection import only
from generator.output import Change, apply, compare
from generator.pipeline import analyse

from .shared import add_spec, add_strict, configured, names, report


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
    model, findings = analyse(config)
    target = targets.load(config.target)
    if not any(each.severity == "error" for each in findings):
        if args.only:
            model = only(model, names(args.only) or [""])
        findings = settle(findings + target.unexpressible(model))
    report(findings, config.strict, "nothing was written")
    output = target.render(model, config)
    changes = compare(output, config.output)
    if args.diff:
        sys.stdout.writelines(each.diff() for each in changes)
    if args.check and changes:
        for each in changes:
            print(f"{each.path}: {each.state}", file=sys.stderr)
        print(f"Run `{_mending_command(args)}` to mend this.", file=sys.stderr)
        return 1
    if not (args.check or args.diff):
        apply(changes, config.output)
    if not args.diff:
        print(f"{config.output}: {_summary(changes, len(output.files))}")
    return 0


def _summary(changes: list[Change], files: int) -> str:
    if not changes:
        return f"{count(files, 'file')} up to date"
    written = sum(each.new is not None for each in changes)
    removed = len(changes) - written
    return f"{written} written, {removed} removed, {files - written} unchanged"


def _mending_command(args: argparse.Namespace) -> str:
    words = ["opgen", "generate", *([args.spec] if args.spec else [])]
    for flag, value in (
        ("-o", args.output),
        ("--target", args.target),
        ("--only", ",".join(args.only or ())),
        ("--framework-version", args.framework_version),
    ):
        words += [flag, str(value)] if value else []
    return shlex.join(words)
