"""Python names for ops and arguments. Each depends on its own op alone."""

from __future__ import annotations

from generator.lowerings.python_signature import (
    PythonFunction,
    free_name,
    python_functions,
)
from generator.model.ops import Op
from generator.targets.naming import checksum, class_name

from .imports import IMPORTABLE

# Names that the generated code reads, which nothing may shadow.
_READ = {*IMPORTABLE, "registry"}
_READ_IN_BODY = {*_READ, "float"}


def module(op: Op) -> str:
    """A name with capitals gets a checksum, for file systems that ignore case."""
    stem = op.api_name
    if stem != stem.lower():
        stem = f"{stem.lower()}_{checksum(stem):08x}"
    return f"{stem}_op"


def functions(op: Op) -> list[PythonFunction]:
    return python_functions(op, _READ, {*_READ_IN_BODY, registration(op)})


def registration(op: Op) -> str:
    name = op.api_name.upper()
    if name == op.api_name or name in _READ or name[0] == "_":
        return f"OP_{name}"
    return name


def class_prefix(op: Op) -> str:
    return class_name(op.api_name)


def signature_name(op: Op) -> str:
    return free_name(f"{op.api_name}_signature", ())
