"""`opgen stub`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from functools import partial

from generator import targets
from generator.config import Config
from generator.errors import UsageError
from generator.model.names import EAGER, PIR
from generator.model.selection import matching_chains, only
from generator.project import Project
from generator.scaffold.cpp_stub import cpp_stub

from .shared import add_spec, project_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("op", metavar="OP", help="its grad ops are included")
    add_spec(parser)
    parser.add_argument(
        "--target",
        choices=targets.TARGETS,
        help="python prints NumPy, the others print C++ (default: the project's)",
    )


def run(args: argparse.Namespace) -> int:
    config = replace(project_of(args).config, strict=False)
    is_python = targets.load(config.target).runtime == "phi_sim"
    missing, complete = (_in_python if is_python else _in_cpp)(config, args.op)
    if not missing:
        print(f"note: `{args.op}` already has all its functions", file=sys.stderr)
    sys.stdout.write(missing or complete)
    return 0


def _in_cpp(config: Config, name: str) -> tuple[str, str]:
    """The stubs of what the project lacks, and of all that it must define."""
    is_extension = targets.load(config.target).runtime == "paddle"
    project = Project(config)
    try:
        model = project.generate([name]).model
    except UsageError:
        if is_extension:
            raise
        # Some of Paddle's ops, such as batch_norm, are not in the program view.
        model = project.model(EAGER)
        if not matching_chains(model, name):
            model = project.model(PIR)
    ops = list(only(model, [name]).ops)
    sources = config.extension_sources if is_extension else config.sources
    return cpp_stub(ops, sources, is_extension), cpp_stub(ops, (), is_extension)


def _in_python(config: Config, name: str) -> tuple[str, str]:
    """As `_in_cpp`. Only this half of the command needs the runtime."""
    from phi_sim import Library
    from phi_sim.registry.stubs import module_stub

    from .simulated import imported_library, scratch_registry

    library = imported_library(config)
    ops = list(scratch_registry(config, name).values())
    stub = partial(module_stub, ops, home=library)
    return stub(library), stub(Library(name)) or stub(None)
