"""`opgen server`."""

from __future__ import annotations

import argparse
import gc
import sys
from importlib.util import find_spec

from generator.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stdio", action="store_true", help="the default; some editors pass it"
    )


def run(args: argparse.Namespace) -> int:
    if not (find_spec("pygls") and find_spec("pygls.lsp.server")):
        raise UsageError(
            "the server needs pygls 2 or 3: install opgen with its extra `server`,"
            ' as in `pip install ".[server]"`'
        )
    from generator.server.protocol import server

    gc.set_threshold(10_000)  # the other commands' value suits only a short run
    # pygls closes its stream on exit, and `main` still flushes `sys.stdout`.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        server.start_io(stdout=stream)
    return 0 if server.is_shut_down else 1
