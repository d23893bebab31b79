"""`opgen init`."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from generator.scaffold import SCAFFOLDS, create_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it is absent")
    parser.add_argument(
        "--target",
        choices=SCAFFOLDS,
        default="python",
        help="python runs in phi_sim (the default), extension in an installed Paddle",
    )


def run(args: argparse.Namespace) -> int:
    for path in create_project(args.folder, args.target):
        print(f"wrote {path}")
    print(f"Next: {shlex.join(['opgen', 'test', str(args.folder)])}")
    return 0
