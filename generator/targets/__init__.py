"""Each target prints the model. The other layers see only what is here."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from generator.config import Config
from generator.errors import UsageError
from generator.findings import Finding
from generator.model.names import EXTENSION, PROGRAM
from generator.model.ops import Attr, Model, Op

from . import cpp_source
from .files import Output

if TYPE_CHECKING:
    from .python.functions import Function


class Target(NamedTuple):
    """Its package has the modules `limits` and `render`, imported when needed."""

    name: str
    # What runs the output. None if Paddle's own build must compile it first.
    runtime: Literal["phi_sim", "paddle"] | None
    view: str = PROGRAM  # in which `diff` and `explain` show the ops that it registers

    def unexpressible(self, model: Model) -> list[Finding]:
        """A finding for each op that this target cannot express."""
        limits = import_module(f"{__name__}.{self.name}.limits")
        return list(limits.unexpressible(model))

    def render(self, model: Model, config: Config) -> Output:
        printer = import_module(f"{__name__}.{self.name}.render")
        output: Output = printer.render(model, config)
        return output


DEFAULT = Target("python", "phi_sim")
TARGETS = {
    target.name: target
    for target in (
        DEFAULT,
        Target("cpp", None),
        Target("extension", "paddle", EXTENSION),
    )
}


def load(name: str) -> Target:
    """The target of this name. An empty name means the default."""
    if name and name not in TARGETS:
        raise UsageError(f"no target is `{name}`; known: {', '.join(TARGETS)}")
    return TARGETS.get(name, DEFAULT)


def render(model: Model, config: Config) -> Output:
    return load(config.target).render(model, config)


def python_functions(op: Op) -> list[Function]:
    """The functions that the Python target gives a forward op."""
    from .python import functions, imports, names

    return [functions.printed(op, f, imports.Imports()) for f in names.functions(op)]


def cpp_default(attr: Attr) -> str | None:
    """An attribute's default as op_version.yaml has it."""
    if attr.default is None:
        return None
    return cpp_source.typed_value(attr.default, attr).partition(" /* ")[0]
