"""The arguments and the reporting that several commands share."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TextIO

from generator.config import Config, load_config
from generator.errors import OpgenError
from generator.findings import Finding
from generator.findings.formats import as_text, tally
from generator.model.ops import Model
from generator.pipeline import analyse
from generator.reading.layout import Folder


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


def configured(args: argparse.Namespace) -> Config:
    """The project's settings, with those of the command line over them."""
    flags = ("framework_version", "output", "strict", "target")
    given = {name: value for name in flags if (value := getattr(args, name, None))}
    return replace(load_config(args.spec), **given)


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


def fails(findings: Sequence[Finding], strict: bool) -> bool:
    failing = ("error", "warning") if strict else ("error",)
    return any(each.severity in failing for each in findings)


def wants_colour(stream: TextIO) -> bool:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not is_plain


def report(findings: Sequence[Finding], strict: bool, consequence: str) -> None:
    """Print the findings on stderr, and stop if they fail the run."""
    sys.stderr.write(as_text(findings, colour=wants_colour(sys.stderr)))
    if fails(findings, strict):
        raise OpgenError(f"{tally(findings)}; {consequence}")


def valid_model(config: Config, folder: Folder | None = None) -> Model:
    """The model of a spec that has no errors. Its warnings are left to `check`."""
    model, findings = analyse(config, folder)
    errors = [each for each in findings if each.severity == "error"]
    report(errors, False, "mend the spec first")
    return model
