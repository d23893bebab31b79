"""A library: named kernels, infer-meta functions and signatures, with a parent."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar
from weakref import WeakSet

from phi_sim.values.dtypes import ALL_DTYPES, as_dtype
from phi_sim.values.errors import (
    ImplementationError,
    MissingImplementationError,
    UnsupportedDTypeError,
)
from phi_sim.values.kernel_key import ANY, CPU, KernelKey

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)

# Each callback runs when a lookup may have a new result.
on_change: list[Callable[[], None]] = []

_libraries: WeakSet[Library] = WeakSet()
_lock = threading.Lock()


class Entry(NamedTuple):
    function: Function
    keys: Sequence[Any]  # a kernel's keys; any other function has the one key None
    library: Library
    file: Path | None = None  # the owner of a function from a global decorator

    def __str__(self) -> str:
        return f"{describe(self.function)} in {self.file or self.library}"

    @property
    def backend(self) -> str:
        return CPU if self.keys[0].backend == ANY else str(self.keys[0].backend)


class Library:
    """The hand-written functions of one project or back end.

    A name that the library lacks is looked up in `parent`. The default parent is the
    library of the built-in functions.
    """

    def __init__(self, name: str, parent: Library | None = None) -> None:
        if not isinstance(parent, Library | None):
            raise TypeError(f"the parent of a library is a Library; got {parent!r}")
        self.name, self._parent = name, parent
        # By kind and name. It is replaced on each change, so readers need no lock.
        self.entries: Mapping[tuple[str, str], tuple[Entry, ...]] = {}
        with _lock:
            _libraries.add(self)

    def __repr__(self) -> str:
        return f"Library({self.name!r})"

    def register_kernel(
        self,
        name: str,
        dtypes: Iterable[Any] = ALL_DTYPES,
        *,
        backend: str = CPU,
        layout: str = ANY,
    ) -> Callable[[F], F]:
        """Register the decorated function as the kernel `name` for each of `dtypes`."""
        is_one = isinstance(dtypes, str) or not isinstance(dtypes, Iterable)
        keys = [_key(backend, layout, d) for d in ([dtypes] if is_one else dtypes)]
        if not keys:
            raise ValueError(f"register_kernel: kernel {name!r} is given no dtypes")
        return self.register("kernel", name, keys)

    def register_infer_meta(self, name: str) -> Callable[[F], F]:
        """Register the decorated function under the name in `infer_meta.func`."""
        return self.register("infer_meta", name)

    def register_signature(self, op_type: str) -> Callable[[F], F]:
        """Register the signature function of an op under `manual_signature`."""
        return self.register("signature", op_type)

    def register(
        self, kind: str, name: str, keys: Sequence[Hashable] = (None,)
    ) -> Callable[[F], F]:
        """A decorator that adds a function under all of `keys`, or under none."""
        if not isinstance(name, str):
            raise TypeError(
                f'write @register_{kind}("NAME"), with a name; got {name!r}'
            )

        def add(function: F) -> F:
            new = self._entry(function, keys)
            with _lock:
                entries = (*self.own(kind, name), new)
                same_owner = [entry for entry in entries if entry.file == new.file]
                by_key(kind, name, same_owner, ValueError)
                self.entries = {**self.entries, (kind, name): entries}
            announce_change()
            return function

        return add

    def _entry(self, function: Function, keys: Sequence[Hashable]) -> Entry:
        return Entry(function, keys, self)

    def own(self, kind: str, name: str) -> Sequence[Entry]:
        return self.entries.get((kind, name), ())

    def lineage(self) -> list[Library]:
        """This library, then its ancestors."""
        return (
            [self]
            if self is BUILT_IN
            else [self, *(self._parent or BUILT_IN).lineage()]
        )

    def levels(self, kind: str, name: str) -> list[Sequence[Entry]]:
        """The visible entries, in groups. An earlier group overrides a later one."""
        return [library.own(kind, name) for library in self.lineage()]

    def find(self, kind: str, name: str) -> Function | None:
        nearest = next(filter(None, self.levels(kind, name)), ())
        return by_key(kind, name, nearest).get(None)

    def kernels(self, name: str) -> dict[KernelKey, Function]:
        """The visible kernels of this name."""
        visible: list[Entry] = []
        found: dict[KernelKey, Function] = {}
        for level in self.levels("kernel", name):
            # If a key is overridden, the name has another meaning in this level. None of
            # that back end's dtypes may then come from it.
            taken = {(e.backend, key[1:]) for e in visible for key in e.keys}
            hidden = {
                entry.backend
                for entry in level
                if any((entry.backend, key[1:]) in taken for key in entry.keys)
            }
            added = [entry for entry in level if entry.backend not in hidden]
            found |= by_key("kernel", name, added)
            visible += added
        return found

    def choose_kernel(
        self, name: str, wanted: KernelKey, *, fall_back: bool
    ) -> tuple[KernelKey, Function]:
        """The kernel that is nearest to `wanted`, with its key."""
        found = self.kernels(name)
        if not found:
            raise missing("kernel", name)
        for backend in (wanted.backend, ANY, CPU if fall_back else ANY):
            for layout in (wanted.layout, ANY):
                if (key := KernelKey(backend, layout, wanted.dtype)) in found:
                    return key, found[key]
        message = f"kernel {name!r} is missing for {wanted}"
        listed = f"; registered: {', '.join(map(str, found))}"
        if all(key.dtype != wanted.dtype for key in found):
            raise UnsupportedDTypeError(message + listed)
        if wanted.backend != CPU and KernelKey(CPU, ANY, wanted.dtype) in found:
            message += ", and a strict lookup does not fall back to the CPU"
        raise MissingImplementationError(message + listed)

    def get_kernel(
        self, name: str, dtype: Any, *, backend: str = CPU, layout: str = ANY
    ) -> Function:
        """A kernel function to delegate to; by default the CPU kernel."""
        wanted = _key(backend, layout, dtype)
        return self.choose_kernel(name, wanted, fall_back=False)[1]

    def get_infer_meta(self, name: str) -> Function:
        return self.require("infer_meta", name)

    def require(self, kind: str, name: str) -> Function:
        if found := self.find(kind, name):
            return found
        raise missing(kind, name)


BUILT_IN = Library("phi_sim")


def all_entries(kind: str) -> dict[str, list[Entry]]:
    """The functions of this kind in all libraries, by name."""
    with _lock:
        tables = [library.entries for library in _libraries]
    found: dict[str, list[Entry]] = {}
    for table in tables:
        for (entry_kind, name), entries in table.items():
            if entry_kind == kind:
                found.setdefault(name, []).extend(entries)
    return dict(sorted(found.items()))


def by_key(
    kind: str,
    name: str,
    entries: Iterable[Entry],
    error: type[Exception] = ImplementationError,
) -> dict[Any, Function]:
    """The functions of `entries` by key. Two functions with one key are an error."""
    found: dict[Any, Entry] = {}
    for entry in entries:
        for key in entry.keys:
            if (first := found.setdefault(key, entry)) is not entry:
                raise error(
                    f"{_subject(kind, name)}{f' {key}' if key else ''} is already"
                    f" registered, by {first}; {entry} cannot register it again"
                )
    return {key: entry.function for key, entry in found.items()}


def missing(kind: str, name: str) -> MissingImplementationError:
    message = (
        f'{_subject(kind, name)} is missing. Add it with register_{kind}("{name}"),'
        " in a module that [tool.opgen] modules lists (built-in ops: in phi_sim/ops/)"
    )
    for entry in all_entries(kind).get(name, ())[:1]:
        message += (
            f". The one in {entry.file or entry.library} belongs to another package"
        )
    return MissingImplementationError(message)


def describe(function: Function) -> str:
    name = getattr(function, "__qualname__", None)
    return f"{function.__module__}.{name}" if name else repr(function)


def announce_change() -> None:
    for callback in on_change:
        callback()


@contextmanager
def temporary_registrations() -> Iterator[None]:
    """Forget what the `with` block registers in the libraries that already exist."""
    with _lock:
        before = [(library, library.entries) for library in _libraries]
    try:
        yield
    finally:
        with _lock:
            for library, entries in before:
                library.entries = entries
        announce_change()


def _subject(kind: str, name: str) -> str:
    return {
        "kernel": f"kernel {name!r}",
        "infer_meta": f"infer-meta function {name!r}",
        "signature": f"{name}'s hand-written signature",
    }.get(kind, f"the {kind} of {name!r}")


def _key(backend: str, layout: str, dtype: Any) -> KernelKey:
    layout = ANY if layout.lower() == ANY else layout.upper()
    return KernelKey(backend.lower(), layout, as_dtype(dtype))
