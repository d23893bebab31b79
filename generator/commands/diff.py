"""`opgen diff`."""

from __future__ import annotations

import argparse
import sys

from generator.comparing import compare
from generator.findings.formats import printable
from generator.model.names import REVIEW_VIEWS
from generator.review.diff import formats

from .shared import add_framework_version, names, print_findings

_FORMATS = {
    "text": formats.as_text,
    "markdown": formats.as_markdown,
    "json": formats.as_json,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a folder, REVISION, REVISION:FOLDER or A...B")
    add("new", metavar="NEW", nargs="?", help="likewise (default: the working tree)")
    add("--format", choices=_FORMATS, default="text")
    add(
        "--view",
        action="append",
        choices=REVIEW_VIEWS,
        help="compare this view; repeatable (default: those of the folder and the target)",
    )
    add(
        "--model",
        action="append",
        metavar="FILE",
        help="report only what touches this saved model, or those in a folder;"
        " repeatable",
    )
    add("--allow", action="append", metavar="OP", help="accept this op's breaks")
    add_framework_version(parser)


def run(args: argparse.Namespace) -> int:
    comparison = compare(
        args.old,
        args.new,
        views=args.view or (),
        models=args.model or (),
        allow=names(args.allow),
        framework_version=args.framework_version,
    )
    print_findings(comparison.old_errors, sys.stderr)
    sys.stdout.write(_FORMATS[args.format](comparison))
    if args.format == "json":  # a list of rows has no place for them
        for note in formats.left_out(comparison):
            print(f"opgen: note: {printable(note)}", file=sys.stderr)
    return int(comparison.is_breaking)
