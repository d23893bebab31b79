"""The index of a set of C++ files. It can be updated one file at a time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os.path import basename, splitext
from typing import NamedTuple, TypeVar

from .declarations import INFER_META, Function, functions_in
from .files import HEADERS
from .macros import Expanded, Macros
from .registrations import FLUID, FORMS, Registration, registrations_in
from .text import Macro, Source

_Named = TypeVar("_Named", Function, Registration)
_UNEXPANDED_INFER_META = re.compile(
    r"DE(?:CLARE|FINE)_\w{0,60}INFER_?META\w*\(\s*(\w+)"
)
# A file that has none of these words is not scanned.
_KEYWORDS = (
    *(b"KERNEL", b"Kernel", b"Meta", b"_LAYOUT", b"REG", b"_grad("),
    *(b"SymbolicShape", b"SYMBOLIC_SHAPE", b"OpTraitBase", b"OpInterfaceBase"),
)
# Another file may register a header's function, and `rules.h` is only a list of headers.
_HEADER_KEYWORDS = (b"DenseTensor", b"spmd_rules", *_KEYWORDS)


class File(NamedTuple):
    """What one file has, given the macros of all files."""

    data: bytes
    includes: tuple[str, ...] = ()
    macros: tuple[Macro, ...] = ()
    macro_calls: frozenset[str] = frozenset()
    registrations: tuple[Registration, ...] = ()
    functions: tuple[Function, ...] = ()
    # The first arguments of infer-meta macros that are defined outside the sources.
    fragments: tuple[str, ...] = ()


class Index:
    """It never changes, so one thread can use it while another builds the next."""

    def __init__(self, files: Mapping[str, File], macros: Macros) -> None:
        self.files = files
        self._macros = macros

    def updated(self, changes: Mapping[str, bytes | None]) -> Index:
        """With these files added or replaced, or removed where the content is None.

        Another file is scanned again only if a macro that it calls has changed.
        """
        files = {path: file for path, file in self.files.items() if path not in changes}
        files |= {
            path: File(data) for path, data in changes.items() if data is not None
        }
        sources = [Source(p, d) for p, d in changes.items() if d and _may_matter(p, d)]
        defined = [macro for file in files.values() for macro in file.macros]
        defined += (macro for source in sources for _, macro in source.macros)
        macros = Macros(defined, FORMS)
        redefined = macros.differences(self._macros)
        sources += [
            Source(path, file.data)
            for path, file in files.items()
            if not redefined.isdisjoint(file.macro_calls)
        ]
        while sources:  # each is freed as soon as it is scanned
            source = sources.pop()
            files[source.path] = _scanned(source, files[source.path].data, macros)
        return Index(dict(sorted(files.items())), macros)

    @cached_property
    def kernels(self) -> Mapping[str, Sequence[Registration]]:
        return _by_name(r for file in self.files.values() for r in file.registrations)

    @cached_property
    def functions(self) -> Mapping[str, Sequence[Function]]:
        return _by_name(f for file in self.files.values() for f in file.functions)

    def of_kind(self, kind: str) -> list[Function]:
        return [f for same in self.functions.values() for f in same if f.kind == kind]

    @cached_property
    def infer_metas(self) -> Mapping[str, Sequence[Function]]:
        return _by_name(self.of_kind(INFER_META))

    def implements(self, header: str) -> bool:
        """Whether the files have the definitions that belong to a header."""
        return splitext(header)[0] + ".cc" in self.files or any(
            other.has_body and other.location.path != header
            for declared in self.files[header].functions
            for other in self.functions[declared.name]
            if (other.namespace, other.listed) == (declared.namespace, declared.listed)
        )

    @cached_property
    def includes_paddle(self) -> bool:
        """Whether the files use Paddle's headers, or are Paddle."""
        every = (path for file in self.files.values() for path in file.includes)
        return any(path.startswith("paddle/") for path in every)

    @cached_property
    def has_fluid(self) -> bool:
        """Whether the kernels of Paddle's hand-written ops are in the files."""
        return any(r.backend == FLUID for same in self.kernels.values() for r in same)

    def declarations_of(self, registration: Registration) -> list[Function]:
        """The functions that it may mean: overloads, or one function declared twice."""
        namespace, _, name = (registration.function or "").rpartition("::")
        path = registration.location.path
        visible = [
            function
            for function in self.functions.get(name, ())
            if function.location.path == path
            or function.location.path.endswith(HEADERS)
        ]
        found = [f for f in visible if f.namespace == namespace.lstrip(":")]
        found = found or [f for f in visible if not f.namespace]
        if not (found or namespace) and len({f.namespace for f in visible}) == 1:
            found = visible  # a `using` leads to the only one
        # Otherwise an alias such as `namespace ops = ...` means the file's own function.
        own = [f for f in found or visible if f.location.path == path]
        # A header that the file does not include may use the name for something else.
        includes = self.files[path].includes if path in self.files else ()
        names = {*map(basename, (path, *includes))}
        near = [f for f in found if basename(f.location.path) in names]
        if not own:
            return near if any(f.has_body for f in near) else found
        if not all(f.has_body for f in own):
            return own
        return own + [f for f in near if not f.has_body]

    def defines(self, registration: Registration) -> bool:
        """Whether its own file or any header has a body for its function."""
        name = (registration.function or "").rpartition("::")[2]
        paths = (f.location.path for f in self.functions.get(name, ()) if f.has_body)
        return any(
            p == registration.location.path or p.endswith(HEADERS) for p in paths
        )

    def may_hide(self, name: str) -> bool:
        """Whether a macro that could not be expanded may produce this name."""
        stems = (name[: mark.start()] for mark in re.finditer("_", name))
        return any(fragment in name for fragment in self._fragments) or any(
            registration.backend is None
            for stem in stems
            for registration in self.kernels.get(stem, ())
        )

    @cached_property
    def _fragments(self) -> set[str]:
        return {fragment for file in self.files.values() for fragment in file.fragments}


def index_of(files: Iterable[tuple[str, bytes]]) -> Index:
    """Of files given by path and content."""
    return Index({}, Macros((), FORMS)).updated(dict(files))


def _may_matter(path: str, data: bytes) -> bool:
    words = _HEADER_KEYWORDS if path.endswith(HEADERS) else _KEYWORDS
    return any(word in data for word in words)


def _scanned(source: Source, data: bytes, macros: Macros) -> File:
    expanded = Expanded(source, macros)
    return File(
        data,
        tuple(source.includes()),
        tuple(macro for _, macro in source.macros),
        frozenset(expanded.consulted),
        tuple(registrations_in(expanded)),
        tuple(functions_in(expanded)),
        tuple(_UNEXPANDED_INFER_META.findall(expanded.code)),
    )


def _by_name(items: Iterable[_Named]) -> dict[str, list[_Named]]:
    table = defaultdict(list)
    for item in items:
        table[item.name].append(item)
    return dict(table)
