"""Python names for ops and arguments. Each depends on its own op alone."""

from __future__ import annotations

import keyword

from generator.model.ops import Op
from generator.targets.naming import checksum, class_name
from generator.targets.python_source import free_name

from .imports import IMPORTABLE

# Names that the generated code reads, and so nothing may shadow.
_READ = {*IMPORTABLE, "registry", "bool", "float", "int", "list", "str", "tuple"}
_IN_BODY = {*IMPORTABLE, *keyword.kwlist, "float", "registry"}


def module(op: Op) -> str:
    """A name with capitals gets a checksum, for file systems that ignore case."""
    stem = op.api_name
    if stem != stem.lower():
        stem = f"{stem.lower()}_{checksum(stem):08x}"
    return f"{stem}_op"


def function(op: Op, *, in_place: bool = False) -> str:
    stem = op.api_name
    name = free_name(stem, _READ)
    return name + "_" if in_place else name


def registration(op: Op) -> str:
    name = op.api_name.upper()
    if name == op.api_name or name in _READ or name[0] == "_":
        return f"OP_{name}"
    return name


def class_prefix(op: Op) -> str:
    return class_name(op.api_name)


def signature(op: Op) -> str:
    return free_name(f"{op.api_name}_signature", ())


def parameters(op: Op) -> dict[str, str]:
    """The parameter for each argument, by its name in the YAML."""
    declared = [each.declared.name for each in op.parameters]
    reserved = _IN_BODY | {registration(op)}
    chosen: dict[str, str] = dict(zip(declared, declared, strict=True))
    for name in declared:
        if name in reserved or name.startswith("__"):
            chosen[name] = free_name(name, {*reserved, *chosen.values()})
    return chosen


HELPERS = {
    "class_prefix": class_prefix,
    "registration": registration,
    "signature_name": signature,
}
