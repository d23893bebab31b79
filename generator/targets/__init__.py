"""Each target prints the model through its templates."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Protocol, cast

from generator.config import Config
from generator.findings import Finding
from generator.model.ops import Model
from generator.targets.files import Output


class Target(Protocol):
    def unexpressible(self, model: Model) -> list[Finding]:
        """What a spec may say, but this target cannot."""

    def draft(self, model: Model, config: Config) -> Callable[[], Output]:
        """Print the model. Calling the result does what is too slow to do in vain."""


def load(name: str) -> Target:
    """Importing a target compiles its templates, which takes a while."""
    return cast(Target, importlib.import_module(f"{__name__}.{name}.render"))


def render(model: Model, config: Config) -> Output:
    return load(config.target).draft(model, config)()
