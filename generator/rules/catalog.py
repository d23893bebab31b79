"""Every rule of `opgen check`, by code."""

from importlib import import_module
from pkgutil import iter_modules

from generator import rules
from generator.findings import RULES

__all__ = ["RULES"]

# A module declares its rules when it is imported.
for _module in iter_modules(rules.__path__):
    import_module(f"{rules.__name__}.{_module.name}")
