"""`opgen generate`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from generator.findings.formats import count
from generator.output import Change
from generator.targets import DEFAULT, TARGETS

from .shared import (
    add_spec,
    add_strict,
    generate_command,
    names,
    print_findings,
    project_of,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_strict(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="default: SPEC/generated")
    add("--target", choices=TARGETS, help=f"default: {DEFAULT.name}")
    add(
        "--only",
        action="append",
        metavar="OP,...",
        help="just these ops, with their grad ops and what they invoke",
    )
    add("--check", action="store_true", help="write nothing; exit 1 unless up to date")
    add("--diff", action="store_true", help="write nothing; print the unified diff")


def run(args: argparse.Namespace) -> int:
    only = (names(args.only) or [""]) if args.only else ()
    generated = project_of(args).generate(only)
    print_findings(generated.warnings, sys.stderr)
    changes = generated.changes() if args.check or args.diff else generated.write()
    if args.diff:
        sys.stdout.writelines(change.diff() for change in changes)
    if args.check and changes:
        for change in changes:
            print(f"{change.path}: {change.state}", file=sys.stderr)
        print(f"Run `{generate_command(args)}` to fix this.", file=sys.stderr)
        return 1
    if not args.diff:
        print(f"{generated.folder}: {_summary(changes, len(generated.files))}")
    return 0


def _summary(changes: list[Change], files: int) -> str:
    if not changes:
        return f"{count(files, 'file')} up to date"
    written = sum(change.new is not None for change in changes)
    removed = len(changes) - written
    return f"{written} written, {removed} removed, {files - written} unchanged"
