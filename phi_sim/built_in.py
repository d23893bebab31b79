"""The registry of the built-in ops, which is that of this project's own YAML."""

from importlib import import_module

from . import _generated
from .framework import OpRegistry
from .registry.scopes import BUILT_IN

_registry: OpRegistry = import_module(f"{_generated.__name__}._registry").registry
_registry.scope = BUILT_IN


def built_in_registry() -> OpRegistry:
    return _registry
