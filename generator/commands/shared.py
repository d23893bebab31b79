"""The arguments and the reporting that several commands share."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from generator.findings import Finding
from generator.findings.formats import as_text

if TYPE_CHECKING:
    from generator.project import Project


def add_spec(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "spec", nargs="?", metavar="SPEC", help="the folder with the YAML (default: .)"
    )
    add_framework_version(parser)


def add_framework_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--framework-version",
        metavar="VERSION",
        help="one of [tool.opgen] versions (default: the newest)",
    )


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def names(given: Sequence[str] | None) -> list[str]:
    """The names in a flag that may be repeated, and may have commas."""
    return " ".join(given or ()).replace(",", " ").split()


def project_of(args: argparse.Namespace) -> Project:
    """The project's settings, overridden by those of the command line."""
    from generator.project import load  # `opgen --version` imports this module too

    flags = ("framework_version", "output", "strict", "target")
    given = {name: value for name in flags if (value := getattr(args, name, None))}
    return load(args.spec, **given)


def generate_command(args: argparse.Namespace) -> str:
    """The command that writes the output which these arguments refer to."""
    words = ["opgen", "generate", *([args.spec] if args.spec else [])]
    for flag, value in (
        ("-o", args.output),
        ("--target", getattr(args, "target", None)),
        ("--only", ",".join(getattr(args, "only", None) or ())),
        ("--framework-version", args.framework_version),
    ):
        words += [flag, str(value)] if value else []
    return shlex.join(words)


def _wants_colour(stream: TextIO) -> bool:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not is_plain


def print_findings(findings: Sequence[Finding], stream: TextIO) -> None:
    stream.write(as_text(findings, colour=_wants_colour(stream)))
