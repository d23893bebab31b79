"""`opgen explain`."""

from __future__ import annotations

import argparse

from generator.model.selection import find_chain, matching_chains
from generator.review import explain_formats

from .shared import add_spec, project_of

_FORMATS = {
    "text": explain_formats.as_text,
    "markdown": explain_formats.as_markdown,
    "mermaid": explain_formats.as_mermaid,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "op", metavar="OP", help="its name or registered type, or a pattern such as '*'"
    )
    add_spec(parser)
    parser.add_argument("--format", choices=_FORMATS, default="text")


def run(args: argparse.Namespace) -> int:
    model = project_of(args).model()
    chains = matching_chains(model, args.op) or [find_chain(model, args.op)]
    parts = list(map(_FORMATS[args.format], chains))
    if args.format == "markdown" and len(parts) > 1:
        parts.insert(0, explain_formats.MARKDOWN_TITLE)
    print("\n".join(parts), end="")
    return 0
