"""The Jinja2 environment that the targets share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from types import ModuleType
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """A plain dict: each render copies it, which is slow for a ChainMap."""
        return {**self.globals, **(d or {})}

    # Templates read only attributes, so Jinja2 need not try items as well.
    getattr = staticmethod(getattr)  # type: ignore[assignment]


def helpers_in(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """The public functions that these modules define."""
    return {
        name: function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }


def environment(
    package_file: str, helpers: Mapping[str, Callable[..., Any]]
) -> Environment:
    """For the `templates` folder beside a module. Helpers are filters and functions."""
    env = _Environment(
        loader=FileSystemLoader(Path(package_file).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,  # it takes longer than it saves
    )
    env.filters.update(helpers)
    env.globals = dict(helpers)
    return env
