"""A project's ops and modules in phi_sim, whatever its target."""

from __future__ import annotations

import tempfile
import traceback
from dataclasses import replace
from pathlib import Path

from generator import targets
from generator.config import Config
from generator.errors import OpgenError
from generator.project import Project
from phi_sim import load_ops
from phi_sim.framework import OpRegistry
from phi_sim.registry.projects import ProjectLibrary, project_library


def scratch_registry(config: Config, *only: str) -> OpRegistry:
    """The package on disk is not used: it may be C++, or lack a new entry."""
    config = replace(config, target=targets.DEFAULT.name, strict=False, modules=())
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "generated")
        Project(replace(config, output=output)).generate(only).write()
        return load_ops(output)


def imported_library(config: Config) -> ProjectLibrary:
    folders = [*config.output.resolve().parents, config.spec.resolve()]
    library = project_library(config.modules, folders)
    try:
        library.import_modules()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}:{f.lineno}: " for f in frames if f.name == "<module>"]
        place = places[-1] if places else ""
        raise OpgenError(f"{place}{type(error).__name__}: {error}") from None
    return library
