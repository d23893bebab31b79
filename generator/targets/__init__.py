"""Each target prints the model. This is all that the other rooms see of them."""

from __future__ import annotations

import importlib
from typing import Protocol, cast

from generator.config import Config
from generator.findings import Finding
from generator.model.ops import Attr, Model, Op

from . import cpp_source
from .files import Output
from .python import functions
from .python.imports import Imports


class Target(Protocol):
    def unexpressible(self, model: Model) -> list[Finding]:
        """What a spec may say, but this target cannot."""

    def render(self, model: Model, config: Config) -> Output: ...


def load(name: str) -> Target:
    """Importing a target compiles its templates, which takes a while."""
    return cast(Target, importlib.import_module(f"{__name__}.{name}.render"))


def render(model: Model, config: Config) -> Output:
    return load(config.target).render(model, config)


def python_functions(op: Op) -> list[functions.Function]:
    """Those that the Python target gives a forward op."""
    return functions.of(op, Imports())


def cpp_default(attr: Attr) -> str | None:
    """An attribute's default as op_version.yaml has it."""
    if attr.default is None:
        return None
    return cpp_source.typed_value(attr.default, attr).partition(" /* ")[0]
