"""Tables of hand-written functions, in which each package sees its own first."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from phi_sim.values.errors import ImplementationError

from .scopes import BUILT_IN, Scope, calling_file, declare_projects_above, owners

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)

# Called when a look-up may have another result from now on.
on_change: list[Callable[[], None]] = []

_tables: list[Table] = []
_lock = threading.Lock()


class Entry(NamedTuple):
    function: Function
    keys: Sequence[Any]  # a kernel's keys; other functions have the one key None
    file: Path | None  # which registered it

    @property
    def owners(self) -> frozenset[Scope]:
        return owners(self.file)


class Table:
    """Functions by name. `what` begins a sentence about one, as "kernel" does."""

    def __init__(self, what: str) -> None:
        self.what = what
        # Replaced on each change, so that a reader needs no lock.
        self.entries: Mapping[str, tuple[Entry, ...]] = {}
        _tables.append(self)

    def register(
        self, name: str, keys: Sequence[Hashable] = (None,)
    ) -> Callable[[F], F]:
        """A decorator that enters a function under all of these keys, or none."""
        file = calling_file()
        if file is not None:
            declare_projects_above(file)

        def enter(function: F) -> F:
            with _lock:
                entries = (*self.entries.get(name, ()), Entry(function, keys, file))
                self.by_key(name, [e for e in entries if e.file == file], ValueError)
                self.entries = {**self.entries, name: entries}
            announce_change()
            return function

        return enter

    def ranks(self, name: str, scope: Scope) -> list[list[Entry]]:
        """The entries that `scope` sees: its own, the shared, and the built-in."""
        entries = self.entries.get(name, ())
        return [
            [each for each in entries if scope in each.owners],
            [each for each in entries if not each.owners],
            [each for each in entries if scope != BUILT_IN and BUILT_IN in each.owners],
        ]

    def find(self, name: str, scope: Scope) -> Function | None:
        nearest = next(filter(None, self.ranks(name, scope)), [])
        return self.by_key(name, nearest).get(None)

    def by_key(
        self,
        name: str,
        entries: list[Entry],
        error: type[Exception] = ImplementationError,
    ) -> dict[Any, Function]:
        """The functions of `entries`, no two of which may have one key."""
        found: dict[Any, Entry] = {}
        for entry in entries:
            for key in entry.keys:
                if (first := found.setdefault(key, entry)) is not entry:
                    raise error(
                        f"{self.what} {name!r}{f' {key}' if key else ''} is already"
                        f" registered, by {_with_file(first)}; {_with_file(entry)}"
                        " cannot register it again"
                    )
        return {key: entry.function for key, entry in found.items()}

    def advice(self, decorator: str, name: str) -> str:
        """The end of a message that says `name` is missing."""
        text = (
            f'Write it under @{decorator}("{name}") in a module that [tool.opgen]'
            " modules lists (built-in ops: in phi_sim/ops/)"
        )
        for entry in self.entries.get(name, ())[:1]:
            text += f". The one in {entry.file} belongs to another package"
        return text


def describe(function: Function) -> str:
    name = getattr(function, "__qualname__", None)
    return f"{function.__module__}.{name}" if name else repr(function)


def _with_file(entry: Entry) -> str:
    return describe(entry.function) + (f" in {entry.file}" if entry.file else "")


def announce_change() -> None:
    for listener in on_change:
        listener()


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
        announce_change()
