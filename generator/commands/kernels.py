"""`opgen kernels`."""

from __future__ import annotations

import argparse

from .test import add_package, in_project, load_package


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)


def run(args: argparse.Namespace) -> int:
    registries = [load_package(args)[1]] if in_project(args) else []
    from phi_sim.testing import support_table

    print(support_table(*registries))
    return 0
