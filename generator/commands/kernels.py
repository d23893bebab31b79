"""`opgen kernels`."""

from __future__ import annotations

import argparse
import tempfile
import traceback
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator import targets
from generator.config import Config
from generator.errors import OpgenError
from generator.project import Project

from .packages import add_package, fresh_model, in_project
from .shared import project_of

if TYPE_CHECKING:
    from phi_sim.framework import OpRegistry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_package(parser)


def run(args: argparse.Namespace) -> int:
    from phi_sim.testing import support_table

    registries = []
    if in_project(args):
        config = project_of(args).config
        runs_in_paddle = targets.load(config.target).runtime == "paddle"
        target = config.target if runs_in_paddle else "python"
        fresh_model(args, replace(config, target=target))
        registries.append(load_in_phi_sim(config))
    print(support_table(*registries))
    return 0


def load_in_phi_sim(config: Config) -> OpRegistry:
    """The spec's ops for phi_sim, whatever its target, with the project's modules."""
    from phi_sim import load_ops
    from phi_sim.registry.projects import project_library

    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "generated")
        in_python = replace(config, target="python", output=output, strict=False)
        Project(in_python).generate().write()
        registry = load_ops(output)
    folders = [*config.output.resolve().parents, config.spec]
    registry.library = library = project_library(config.modules, folders)
    try:
        library.import_modules()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}:{f.lineno}: " for f in frames if f.name == "<module>"]
        place = places[-1] if places else ""
        raise OpgenError(f"{place}{type(error).__name__}: {error}") from None
    return registry
