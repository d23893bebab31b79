"""An op as a Python function: its names, parameters, defaults and results."""

from __future__ import annotations

import keyword
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from generator.model.ops import Attr, Op, Var
from generator.model.types import ENUMERATORS, Value

# Annotations need these, so no generated module can have a function of such a name.
_BUILT_IN_TYPES = frozenset(("bool", "float", "int", "list", "str", "tuple"))


class Parameter(NamedTuple):
    name: str
    of: Var | Attr
    is_required: bool
    default: Value  # as a caller would pass it. None if only C++ can compute it
    # An earlier parameter has a default, so Python requires one for this one too.
    follows_default: bool


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    results: tuple[Var, ...]  # several are returned as a tuple

    def name_of(self, argument: Var | Attr) -> str:
        return next(p.name for p in self.parameters if p.of is argument)


class PythonFunction(NamedTuple):
    """A function that a generated package has for a forward op."""

    name: str  # the same in every target
    identifier: str  # differs from `name` if the target's module needs that name
    signature: Signature
    written: tuple[Var, ...]  # the inputs that the in-place function overwrites


def signature_of(op: Op, reserved: Collection[str] = ()) -> Signature:
    """A parameter gets a trailing `_` if its name is a keyword or is `reserved`."""
    results = tuple(var for var in op.outputs if not var.intermediate)
    return Signature(tuple(_parameters(op, reserved)), results)


def _parameters(op: Op, reserved: Collection[str]) -> Iterator[Parameter]:
    taken: set[str] = {argument.declared.name for argument in op.parameters}
    follows_default = False
    for argument in op.parameters:
        name = free_name(argument.declared.name, reserved)
        if name != argument.declared.name:
            name = free_name(name, {*reserved, *taken})
            taken.add(name)
        if isinstance(argument, Var):
            is_required, default = not argument.dispensable, None
        else:
            is_required, default = not argument.default, default_of(argument)
        yield Parameter(name, argument, is_required, default, follows_default)
        follows_default = follows_default or not is_required


def default_of(attr: Attr) -> Value:
    default = attr.declared.default
    return python_value(default.value, attr.kind) if default else None


def python_value(value: Value, kind: str) -> Value:
    """A DataType, a Place or a DataLayout is passed by name, not by its code."""
    if kind not in ENUMERATORS:
        return value
    names = (name for name, code in ENUMERATORS[kind].items() if code == value)
    name = next(names, "").rpartition(":")[2].removesuffix("Place")
    if name in ("", "UNDEFINED"):
        return None
    return name if kind == "DATA_LAYOUT" else name.lower()


def python_functions(
    op: Op, reserved: Collection[str] = (), reserved_in_body: Collection[str] = ()
) -> list[PythonFunction]:
    """A forward op has a function, and an in-place one if it declares `inplace`."""
    if op.is_grad or not (op.kernel or op.delegation):
        return []
    name = free_name(op.api_name, _BUILT_IN_TYPES)
    identifier = free_name(name, reserved)
    signature = signature_of(op, reserved_in_body)
    functions = [PythonFunction(name, identifier, signature, ())]
    if written := tuple(source for source, _ in op.inplace):
        functions.append(
            PythonFunction(f"{name}_", f"{identifier}_", signature, written)
        )
    return functions


def aliases(functions: Iterable[PythonFunction]) -> dict[str, str]:
    """The names that a package must export besides its functions' identifiers."""
    names = {function.identifier: function.name for function in functions}
    return {name: identifier for identifier, name in names.items() if name not in names}


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or the nearest that is neither a keyword nor taken."""
    # Two leading underscores could name a module's own attribute, such as `__all__`.
    name = "op" + name if name.startswith("__") else name
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name
