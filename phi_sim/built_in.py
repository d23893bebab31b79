"""The registry of the built-in ops, which are generated from this project's YAML."""

from importlib import import_module

from . import _generated
from .framework import OpRegistry
from .registry.projects import BUILT_IN_OPS

_registry: OpRegistry = import_module(f"{_generated.__name__}._registry").registry
_registry.library = BUILT_IN_OPS


def built_in_registry() -> OpRegistry:
    return _registry
