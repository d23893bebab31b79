"""Tables of hand-written functions, which never overwrite an entry."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeAlias, TypeVar

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)
K = TypeVar("K", bound=Hashable)

# Whatever is derived from the tables is cached here, and dropped when they change.
derived: dict[Any, Any] = {}

_tables: list[Table[Any]] = []
_lock = threading.Lock()


class Table(Generic[K]):
    def __init__(self) -> None:
        # Replaced on each change, so that a reader needs no lock.
        self.entries: Mapping[K, Function] = {}
        _tables.append(self)

    def register(self, labels: Mapping[K, str]) -> Callable[[F], F]:
        """A decorator that enters a function under all of these keys, or none."""

        def enter(function: F) -> F:
            with _lock:
                for key, label in labels.items():
                    if key in self.entries:
                        raise ValueError(
                            f"{label} is already registered, by"
                            f" {describe(self.entries[key])}; {describe(function)}"
                            " cannot register it again"
                        )
                self.entries = {**self.entries, **dict.fromkeys(labels, function)}
                derived.clear()
            return function

        return enter


def describe(function: Function) -> str:
    name = getattr(function, "__qualname__", None)
    return f"{function.__module__}.{name}" if name else repr(function)


@contextmanager
def temporary_registrations() -> Iterator[None]:
    """Forget the kernels, infer-meta functions and signatures registered inside."""
    before = [(table, table.entries) for table in _tables]
    try:
        yield
    finally:
        with _lock:
            for table, entries in before:
                table.entries = entries
            derived.clear()
