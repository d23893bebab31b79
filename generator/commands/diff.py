"""`opgen diff`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from generator.config import load_config
from generator.findings import RULES
from generator.model.ops import Model
from generator.model.selection import registered_types
from generator.reading.revisions import at_revision, spec_folder
from generator.review import diff_formats
from generator.review.change import BREAKING
from generator.review.diff import diff

from .shared import add_framework_version, names, valid_model

_FORMATS = {
    "text": diff_formats.as_text,
    "markdown": diff_formats.as_markdown,
    "json": diff_formats.as_json,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a folder, a git revision, or REVISION:FOLDER")
    add("new", metavar="NEW", nargs="?", help="likewise (default: the working tree)")
    add("--format", choices=_FORMATS, default="text")
    add("--allow", action="append", metavar="OP", help="accept this op's breaks")
    add_framework_version(parser)


def run(args: argparse.Namespace) -> int:
    folders = [each for each in (args.new, args.old) if each and Path(each).is_dir()]
    here = spec_folder(load_config().spec)
    beside = spec_folder(Path(folders[0])) if args.new and folders else here
    old = _model(args.old, beside, args.framework_version)
    new = _model(args.new or str(here), beside, args.framework_version)
    changes = diff(old, new)
    allowed = registered_types([old, new], names(args.allow))
    sys.stdout.write(_FORMATS[args.format](changes, allowed))
    return int(any(c.verdict == BREAKING and c.op not in allowed for c in changes))


def _model(given: str, beside: Path, version: str | None) -> Model:
    """Only a mistake that hides an op's meaning stops a diff."""
    is_folder = Path(given).is_dir()
    config = load_config(spec_folder(Path(given)) if is_folder else beside)
    config = replace(
        config,
        framework_version=version or config.framework_version,
        ignore=tuple(name for name, rule in RULES.items() if not rule.is_essential),
    )
    return valid_model(config, None if is_folder else at_revision(given, beside))
