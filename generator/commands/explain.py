"""`opgen explain`."""

from __future__ import annotations

import argparse

from generator.model.selection import matching_chains
from generator.review import explain_formats

from .shared import add_spec, configured, valid_model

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
    chains = matching_chains(valid_model(configured(args)), args.op)
    parts = list(map(_FORMATS[args.format], chains))
    if args.format == "markdown" and len(parts) > 1:
        parts.insert(0, explain_formats.MARKDOWN_TITLE)
    print("\n".join(parts), end="")
    return 0
