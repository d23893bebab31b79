"""`opgen init`."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from generator.scaffold import create_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it is absent")


def run(args: argparse.Namespace) -> int:
    for path in create_project(args.folder):
        print(f"wrote {path}")
    print(f"Next: {shlex.join(['opgen', 'test', str(args.folder)])}")
    return 0
