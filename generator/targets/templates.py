"""The Jinja2 environment that the targets share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """A plain dict: each render copies it, which is slow for the usual chain."""
        return {**self.globals, **(d or {})}

    # Templates read the model's attributes, and need no falling back on items.
    getattr = staticmethod(getattr)  # type: ignore[assignment]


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
