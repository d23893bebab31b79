"""Turning the recording of gradients off and on, for one thread or task."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import Any, TypeVar, cast, overload

from phi_sim.running.front_end import grad_enabled

F = TypeVar("F", bound=Callable[..., Any])

_outer_modes: ContextVar[tuple[bool, ...]] = ContextVar("outer_modes", default=())


class GradMode:
    """A context manager and a decorator. It has no state, so it can be shared."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled

    def __enter__(self) -> None:
        _outer_modes.set((*_outer_modes.get(), grad_enabled.get()))
        grad_enabled.set(self._enabled)

    def __exit__(self, *error: object) -> None:
        *rest, outer = _outer_modes.get()
        _outer_modes.set(tuple(rest))
        grad_enabled.set(outer)

    def __call__(self, function: F) -> F:
        def ordinary(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            with self:
                return await function(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            return (yield from self._resume_inside(function(*args, **kwargs)))

        wrapper: Callable[..., Any] = ordinary
        if inspect.isgeneratorfunction(function):
            wrapper = generator
        elif inspect.iscoroutinefunction(function):
            wrapper = coroutine
        return cast(F, functools.wraps(function)(wrapper))

    def _resume_inside(
        self, inner: Generator[Any, Any, Any]
    ) -> Generator[Any, Any, Any]:
        """Run `inner` in this mode, without changing the mode of its consumer."""
        resume: Callable[[Any], Any] = inner.send
        value = None
        while True:
            try:
                with self:
                    item = resume(value)
            except StopIteration as stop:
                return stop.value
            try:
                resume, value = inner.send, (yield item)
            except BaseException as error:
                resume, value = inner.throw, error


@overload
def no_grad() -> GradMode: ...
@overload
def no_grad(function: F) -> F: ...
def no_grad(function: F | None = None) -> GradMode | F:
    """Record no gradients: `with no_grad():`, `@no_grad()` or `@no_grad`."""
    return GradMode(False) if function is None else GradMode(False)(function)


def enable_grad() -> GradMode:
    """Record gradients again, inside `no_grad`."""
    return GradMode(True)


def is_grad_enabled() -> bool:
    return grad_enabled.get()
