"""`opgen diff`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace

from generator.errors import SpecError
from generator.findings import RULES
from generator.findings.formats import printable
from generator.model.ops import Model
from generator.model.selection import registered_types
from generator.pipeline import analyse
from generator.review import diff_formats
from generator.review.change import BREAKING
from generator.review.diff import diff_versions
from generator.review.old_and_new import Side, find_sides, versions_to_compare

from .shared import add_framework_version, names

_FORMATS = {
    "text": diff_formats.as_text,
    "markdown": diff_formats.as_markdown,
    "json": diff_formats.as_json,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a folder, REVISION, REVISION:FOLDER or A...B")
    add("new", metavar="NEW", nargs="?", help="likewise (default: the working tree)")
    add("--format", choices=_FORMATS, default="text")
    add("--allow", action="append", metavar="OP", help="accept this op's breaks")
    add_framework_version(parser)


def run(args: argparse.Namespace) -> int:
    old, new = find_sides(args.old, args.new)
    for side, state in ((old, "is new"), (new, "is deleted")):
        if side.is_absent:
            _note(f"the spec {state}: {side.folder.label()} has none")
    models = {
        version: (_model(old, version), _model(new, version))
        for version in versions_to_compare(old, new, args.framework_version)
    }
    changes = diff_versions(models)
    every = [model for pair in models.values() for model in pair]
    allowed: set[str] = set()
    for name in names(args.allow):
        # No error: a CI job keeps its list after the removed op is gone from both.
        if not (types := registered_types(every, name)):
            _note(f"--allow names `{name}`, which is no op of either spec")
        allowed |= types
    sys.stdout.write(_FORMATS[args.format](changes, allowed))
    return int(any(c.verdict == BREAKING and c.op not in allowed for c in changes))


def _model(side: Side, version: str | None) -> Model:
    if side.is_absent:
        return Model()
    version = version or "".join(side.config.versions[-1:])
    chosen = version if side.config.versions else None
    lesser = tuple(name for name, rule in RULES.items() if not rule.is_essential)
    config = replace(side.config, framework_version=chosen, ignore=lesser)
    analysis = analyse(config, side.folder, ["program"])
    if analysis.errors:
        raise SpecError(analysis.errors, "mend the spec first")
    return analysis.model


def _note(message: str) -> None:
    print(f"opgen: note: {printable(message)}", file=sys.stderr)
