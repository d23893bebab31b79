"""`opgen explain`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from generator.explaining import find_subjects
from generator.model.names import REVIEW_VIEWS
from generator.review import explain

from .shared import add_spec, project_of

_FOR_PEOPLE = {
    "text": explain.as_text,
    "markdown": explain.as_markdown,
    "mermaid": explain.as_mermaid,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("op", metavar="OP", help="its name in any view, or a pattern such as '*'")
    add_spec(parser)
    add("--view", choices=REVIEW_VIEWS, help="default: each view that has the op")
    add("--sources", action="append", metavar="DIR", help="list the op's C++ in DIR")
    add("--format", choices=[*_FOR_PEOPLE, "json"], default="text")


def run(args: argparse.Namespace) -> int:
    views = [args.view] if args.view else []
    config = project_of(args).config
    sources = (
        map(Path, args.sources) if args.sources else filter(Path.exists, config.sources)
    )
    subjects = find_subjects(replace(config, sources=(*sources,)), args.op, views)
    if args.format == "json":
        sys.stdout.write(explain.as_json(subjects, names_views=not views))
    else:
        sys.stdout.write(_FOR_PEOPLE[args.format](subjects))
    return 0
