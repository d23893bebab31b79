"""`opgen kernels`."""

from __future__ import annotations

import argparse

from phi_sim.testing import support_table

from .packages import add_package, fresh_model, in_project
from .shared import project_of
from .simulated import imported_library, scratch_registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)


def run(args: argparse.Namespace) -> int:
    registries = []
    if in_project(args):
        config = project_of(args).config
        fresh_model(args, config)
        registry = scratch_registry(config)
        registry.library = imported_library(config)
        registries.append(registry)
    print(support_table(*registries))
    return 0
