"""Each target prints the model through its templates. Only the chosen one is imported."""

from __future__ import annotations

from generator.config import Config, black_settings
from generator.findings import Finding
from generator.model.ops import Model
from generator.output import Output


def unexpressible(model: Model, config: Config) -> list[Finding]:
    """What the spec may say, but the chosen target cannot."""
    if config.target != "cpp":
        return []
    from .cpp.limits import unexpressible

    return list(unexpressible(model))


def render(model: Model, config: Config) -> Output:
    if config.target == "cpp":
        from . import cpp

        return cpp.render(model, config.cpp_includes)
    from . import python

    style = black_settings(config.output, config.spec)
    return python.render(model, config.modules, style)
