"""How a plain function delegates to a tuned one, and how the trace shows it."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeAlias, TypeVar

from phi_sim.core import Array, trace

P = ParamSpec("P")
T = TypeVar("T")
_Plain: TypeAlias = Callable[P, Array]

STRATEGIES: list[str] = []


def tuned_by(faster: Callable[P, Array | None]) -> Callable[[_Plain[P]], _Plain[P]]:
    """Try `faster` first. If it returns None, the plain function runs."""

    def decorate(plain: _Plain[P]) -> _Plain[P]:
        @wraps(plain)
        def either(*args: P.args, **kwargs: P.kwargs) -> Array:
            out = faster(*args, **kwargs)
            return plain(*args, **kwargs) if out is None else out

        return either

    return decorate


def strategy(function: Callable[P, T]) -> Callable[P, T]:
    """Name the function in the trace as it runs. The tests need a case for each."""
    name = function.__name__.lstrip("_")
    STRATEGIES.append(name)

    @wraps(function)
    def traced(*args: P.args, **kwargs: P.kwargs) -> T:
        if trace.isEnabledFor(logging.DEBUG):
            trace.debug("  strategy: %s", name)
        return function(*args, **kwargs)

    return traced
