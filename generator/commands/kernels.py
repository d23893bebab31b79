"""`opgen kernels`."""

from __future__ import annotations

import argparse

from .shared import configured
from .test import add_package, load_package


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)


def run(args: argparse.Namespace) -> int:
    in_project = args.spec or any(configured(args).spec.glob("*ops.y*ml"))
    registries = [load_package(args)] if in_project else []
    from phi_sim.testing import support_table

    print(support_table(*registries))
    return 0
