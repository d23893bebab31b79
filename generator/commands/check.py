"""`opgen check`."""

from __future__ import annotations

import argparse
import sys

from generator.findings import fails, formats

from .shared import add_spec, add_strict, names, print_findings, project_of

_FOR_MACHINES = {
    "json": formats.as_json,
    "github": formats.as_github,
    "sarif": formats.as_sarif,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_strict(parser)
    parser.add_argument("--format", choices=["text", *_FOR_MACHINES], default="text")
    parser.add_argument(
        "--sources",
        action="append",
        metavar="DIR",
        help="compare with the C++ kernels and infer-meta functions in DIR (repeatable)",
    )
    parser.add_argument(
        "--plugin",
        action="append",
        metavar="DIR",
        help="check only the kernels of the hardware plug-in in DIR (repeatable)",
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="FILE",
        help="check only the ops of this saved model, or of those in a folder (repeatable)",
    )
    parser.add_argument(
        "--paddle",
        metavar="PYTHON",
        help="compare with the ops of the Paddle that this interpreter has",
    )
    parser.add_argument(
        "--since",
        metavar="REV",
        help="leave out the findings that this git revision also has",
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="PATTERN",
        help="check only the ops that match, with their grad ops (repeatable)",
    )


def run(args: argparse.Namespace) -> int:
    project = project_of(args)
    report = project.check(
        sources=args.sources,
        plugin=args.plugin,
        models=args.model or (),
        paddle=args.paddle,
        since=args.since,
        only=names(args.only),
    )
    summary = "".join(f"{formats.printable(line)}\n" for line in report.summary)
    if args.format in _FOR_MACHINES:
        findings = report.findings
        if args.format != "json":
            findings = formats.from_repository_root(findings)
        sys.stdout.write(_FOR_MACHINES[args.format](findings))
        sys.stderr.write(summary)
    else:
        print_findings(report.findings, sys.stdout)
        print(summary + formats.tally(report.findings))
    return int(fails(report.findings, project.config.strict))
