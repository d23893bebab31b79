"""The index of a set of C++ files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from .declarations import Function, functions_in
from .files import HEADERS
from .macros import Macros
from .registrations import FLUID, FORMS, Registration, registrations_in
from .text import Source

_UNEXPANDED_INFER_META = re.compile(r"DE(?:CLARE|FINE)_\w*INFER_?META\w*\(\s*(\w+)")
_PADDLE_HEADER = re.compile(rb'#include\s*["<]paddle/')


@dataclass(frozen=True, slots=True)
class Index:
    file_count: int
    kernels: Mapping[str, Sequence[Registration]]
    kernel_functions: Mapping[str, Sequence[Function]]
    infer_metas: Mapping[str, Sequence[Function]]
    # What is handed to infer-meta macros that are defined outside the sources.
    fragments: frozenset[str]
    includes_paddle: bool  # whether they build on Paddle's headers, or are Paddle
    included_names: Mapping[str, frozenset[str]]  # by the path that includes them

    @property
    def has_fluid(self) -> bool:
        """Whether the kernels of Paddle's hand-written ops are among them."""
        return any(r.backend == FLUID for each in self.kernels.values() for r in each)

    def declarations_of(self, registration: Registration) -> list[Function]:
        """The functions that it may mean: overloads, or one function declared twice."""
        namespace, _, name = (registration.function or "").rpartition("::")
        path = registration.location.path
        visible = [
            each
            for each in self.kernel_functions.get(name, ())
            if each.location.path == path or each.location.path.endswith(HEADERS)
        ]
        found = [each for each in visible if each.namespace == namespace.lstrip(":")]
        found = found or [each for each in visible if not each.namespace]
        if not (found or namespace) and len({f.namespace for f in visible}) == 1:
            found = visible  # a `using` leads to the only one
        # Failing all that, an alias such as `namespace ops = ...` means the file's own.
        own = [each for each in found or visible if each.location.path == path]
        # A header that the file does not include may use the name for something else.
        names = self.included_names[path] | {PurePath(path).name}
        near = [each for each in found if PurePath(each.location.path).name in names]
        if not own:
            return near if any(each.has_body for each in near) else found
        if not all(each.has_body for each in own):
            return own
        return own + [each for each in near if not each.has_body]

    def may_hide(self, name: str) -> bool:
        """Whether a macro that could not be expanded may give this name."""
        stems = (name[: each.start()] for each in re.finditer("_", name))
        return any(fragment in name for fragment in self.fragments) or any(
            each.backend is None
            for stem in stems
            for each in self.kernels.get(stem, ())
        )


def index_of(files: Iterable[tuple[str, bytes]]) -> Index:
    """Of files given by path and content."""
    contents = dict(files)
    sources = [
        Source(path, data.decode("utf-8-sig", "replace"))
        for path, data in contents.items()
        if _may_matter(data)
    ]
    macros = Macros(sources, FORMS)
    kernels = defaultdict(list)
    fragments = set()
    for source in sources:
        macros.expand(source)
        fragments.update(_UNEXPANDED_INFER_META.findall(source.code))
        for registration in registrations_in(source):
            kernels[registration.name].append(registration)
    registered = {
        each.function.rpartition("::")[2]
        for registrations in kernels.values()
        for each in registrations
        if each.function
    }
    kernel_functions: dict[str, list[Function]] = defaultdict(list)
    infer_metas: dict[str, list[Function]] = defaultdict(list)
    for source in sources:
        for function in functions_in(source, registered):
            table = infer_metas if function.is_infer_meta else kernel_functions
            table[function.name].append(function)
    return Index(
        len(contents),
        dict(kernels),
        dict(kernel_functions),
        dict(infer_metas),
        frozenset(fragments),
        any(map(_PADDLE_HEADER.search, contents.values())),
        {source.path: source.included_names() for source in sources},
    )


def _may_matter(data: bytes) -> bool:
    return any(word in data for word in (b"KERNEL", b"Kernel", b"Meta")) or (
        b"Context" in data and b"Tensor" in data
    )
