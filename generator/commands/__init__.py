"""Argument parsing and exit codes. 0: fine. 1: a failure. 2: wrong usage."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from generator import __version__
from generator.errors import OpgenError, SpecError
from generator.findings.formats import printable

from .shared import print_findings

# Each command is a module here, with `add_arguments(parser)` and `run(args) -> int`.
# Only the chosen one is imported, which keeps start-up short.
COMMANDS = {
    "generate": "write the code for a spec",
    "check": "report every mistake in a spec",
    "diff": "compare two specs by meaning",
    "explain": "show what an op's YAML becomes",
    "server": "run the language server, for editors",
    "schema": "print a JSON Schema of the YAML, for editors",
    "init": "write a small working project",
    "stub": "print the functions that an op needs, ready to fill in",
    "test": "check each op's kernels, shapes and gradients",
    "kernels": "list the kernels of each op by back end and dtype",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the locale may lack a character
            stream.reconfigure(errors="backslashreplace")
    args = _parser(words).parse_args(words)
    try:
        code: int = args.run(args)
        sys.stdout.flush()
        return code
    except OpgenError as error:
        if isinstance(error, SpecError):
            print_findings(error.findings, sys.stderr)
        return _fail(str(error), error.exit_code)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}", 1)
    except KeyboardInterrupt:
        return 130


def _fail(message: str, code: int) -> int:
    print(f"opgen: error: {printable(message)}", file=sys.stderr)
    return code


def _parser(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opgen", description="Generate, check and review ops declared in YAML."
    )
    parser.add_argument("--version", action="version", version=f"opgen {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if name in words[:1]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
