"""`opgen check`."""

from __future__ import annotations

import argparse
import sys

from generator.findings import fails, formats

from .shared import add_spec, add_strict, print_findings, project_of

_FOR_MACHINES = {
    "json": formats.as_json,
    "github": formats.as_github,
    "sarif": formats.as_sarif,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_strict(parser)
    parser.add_argument("--format", choices=["text", *_FOR_MACHINES], default="text")


def run(args: argparse.Namespace) -> int:
    project = project_of(args)
    findings = project.findings()
    if args.format in _FOR_MACHINES:
        sys.stdout.write(_FOR_MACHINES[args.format](findings))
    else:
        print_findings(findings, sys.stdout)
        print(formats.tally(findings))
    return int(fails(findings, project.config.strict))
