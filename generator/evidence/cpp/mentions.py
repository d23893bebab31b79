"""The C++ names that an entry mentions, and where the sources have them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.findings import Location
from generator.lowerings import pir
from generator.model.ops import Op
from generator.source import Text

from . import declarations as kinds
from .declarations import Function
from .index import Index

_KIND_OF_KEY = {
    "spmd_rule": kinds.SPMD,
    **dict.fromkeys(("traits", "interfaces"), kinds.TRAIT),
}
# PIR implements these with a function for each op, such as `AbsOpInferSymbolicShape`.
_IMPLEMENTED = re.compile(r"(InferSymbolicShape|ParseKernelKey)Interface")
_DIALECT = "paddle::dialect"  # CINN has functions with the same names
_SETS_WITHOUT_PIR = ("static", "dygraph")
_SETS_OF_PIR_ALONE = ("inconsistent", "update")


class Mention(NamedTuple):
    kind: str
    name: str  # in C++, without its namespace
    written: Text  # in the YAML
    namespace: str = ""  # if it matters

    def is_in_scope_of(self, function: Function) -> bool:
        ours, theirs = self.namespace, function.namespace
        return not (ours and theirs) or f"::{theirs}".endswith(f"::{ours}")


class Place(NamedTuple):
    kind: str
    written: Text
    name: str
    location: Location
    role: str  # `registration`, `definition` or `declaration`
    backend: str | None = None
    dtypes: frozenset[str] | None = None  # None for every dtype, or if they are unknown


def mentions_of(op: Op) -> Iterator[Mention]:
    for variant in op.kernel.variants if op.kernel else ():
        yield Mention(kinds.KERNEL, variant.func, variant.func)
    functions = {
        kinds.INFER_META: op.infer_meta and op.infer_meta.func,
        kinds.KERNEL_KEY: op.kernel and op.kernel.key_function,
    }
    for kind, written in functions.items():
        if isinstance(written, Text):
            name = written.rpartition("::")[2]
            yield Mention(kind, name, written.piece(name, len(written) - len(name)))
    if op.composite:
        # PIR also has rules of its own, in `paddle::primitive`.
        namespace = "" if op.set in _SETS_OF_PIR_ALONE else "paddle::prim"
        yield Mention(kinds.COMPOSITE, op.composite.func, op.composite.func, namespace)
    for key, value in op.other_keys:
        for word in re.finditer(r"[\w:]+", value) if key in _KIND_OF_KEY else ():
            kind, written = _KIND_OF_KEY[key], value.piece(word[0], word.start())
            namespace, _, name = written.lstrip(":").rpartition("::")
            yield Mention(kind, name, written, namespace * (kind == kinds.TRAIT))
            method = _IMPLEMENTED.fullmatch(name)
            if method and op.set not in _SETS_WITHOUT_PIR:
                for owner in pir.class_names(op):
                    name = owner + method[1]
                    yield Mention(kinds.INTERFACE_FUNCTION, name, written, _DIALECT)


def functions_of(mention: Mention, index: Index) -> list[Function]:
    """The declarations and definitions of anything but a kernel."""
    same = index.functions.get(mention.name, ())
    return [f for f in same if f.kind == mention.kind and mention.is_in_scope_of(f)]


def places_of(op: Op, index: Index) -> list[Place]:
    """All of an op's C++. A kernel's functions follow each of its registrations."""
    return [
        place for mention in mentions_of(op) for place in places_for(mention, index)
    ]


def places_for(mention: Mention, index: Index) -> Iterator[Place]:
    kind, name, written, _ = mention

    def place(function: Function, backend: str | None = None) -> Place:
        role = "definition" if function.has_body else "declaration"
        return Place(kind, written, function.name, function.location, role, backend)

    if kind != kinds.KERNEL:
        yield from map(place, functions_of(mention, index))
        return
    for kernel in index.kernels.get(name, ()):
        at, backend = kernel.location, kernel.backend
        yield Place(kind, written, name, at, "registration", backend, kernel.dtypes)
        yield from (place(f, backend) for f in index.declarations_of(kernel))
