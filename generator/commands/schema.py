"""`opgen schema`."""

from __future__ import annotations

import argparse
import json

from generator.dialect.reading.schema import ENTRIES, schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", choices=ENTRIES, help="one kind of file (default: any)"
    )


def run(args: argparse.Namespace) -> int:
    print(json.dumps(schema(args.file), indent=2))
    return 0
