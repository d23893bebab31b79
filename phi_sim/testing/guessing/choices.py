"""The values to try for each argument, from its type, name and default."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

from phi_sim.schema.proto import REQUIRED

from ..subject import Declaration, Parameter

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Row: TypeAlias = Mapping[str, Any]

_ABSENT = "none"
_FIRST_INPUT = ["[3,4,5]", "[4,5]", "[4,4]", "[2,4,6,4]", "[5]", "[1,4,3,5,4]"]
_BY_TYPE: dict[str, list[Any]] = {
    "Tensor": [
        *("[...]", "[L]", "[N]", "[1]", "[L,3]", "[N,1]"),
        *("[N] int64 0..S", "[...] int64 0..S", "[N] int32 0..S", "[...] float32"),
    ],
    "bool": [False, True],
    "int": [2, 3, 1],
    "float": [0.75, 1.5],  # exact in every dtype, whichever the wheel's attribute has
    "Scalar": [2, 0.75],
    "str": [""],
    "DataType": ["float64", "float32", "int64"],
    "Place": ["cpu"],
    "DataLayout": ["NCHW"],
}
_PYTHON_TYPES: dict[str, list[type]] = {
    "bool": [bool],
    "int": [int],
    "float": [int, float],
    "Scalar": [int, float],
}


class Choice(NamedTuple):
    values: list[Any]  # the likeliest first. A tensor is a description of its data
    # Whether to try all. A kernel may read out of bounds for a shape that is guessed,
    # so another is tried only after an error.
    is_varied: bool


Choices: TypeAlias = Mapping[str, Choice]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "constraints.toml").read_text("utf-8"))


def _matching(row: Row, name: str) -> Iterator[Any]:
    """The values of the keys that have a pattern for this name, the last first."""
    for patterns, value in reversed(list(row.items())):
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            yield value


def has_trait(name: str, trait: str) -> bool:
    """Whether the table's `[traits]` lists the op, or `OP.TENSOR`, under this key."""
    patterns = _table()["traits"][trait].split()
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def call_of(op: str, function: str) -> str:
    """The source of what to call for the op, given that of its function."""
    for wrapper in _matching(_table()["calls"], op):
        is_lambda = function.startswith("lambda")
        function = wrapper.replace("OP", f"({function})" if is_lambda else function)
    return function


def forms(op: Declaration) -> list[Choices]:
    """For each form of the op, the choices for each argument."""
    rows = list(_matching(_table()["ops"], op.name))
    alternatives: list[Row] = next(
        (row["forms"] for row in rows if "forms" in row), [{}]
    )
    return [
        {p.name: _choice(op, p, [form, *rows]) for p in op.parameters}
        for form in alternatives
    ]


def _choice(op: Declaration, parameter: Parameter, rows: Sequence[Row]) -> Choice:
    listed = _listed(parameter, rows)
    values = listed or _guessed(parameter, is_first=parameter is op.parameters[0])
    is_optional = parameter.is_tensor and parameter.default is None
    if is_optional and "required" not in values[0]:
        values = [*(value for value in values if value != _ABSENT), None]
    return Choice(values, is_varied=bool(listed) or not parameter.is_tensor)


def _guessed(parameter: Parameter, is_first: bool) -> list[Any]:
    element, default = _element(parameter), parameter.default
    choices = _listed(parameter, [_table()["names"]])
    if parameter.is_tensor:
        if is_first:
            kind = " bool" if choices and "bool" in choices[0] else ""
            choices = [shape + kind for shape in _FIRST_INPUT]
        copies = r"\g<0> \g<0>" if _is_list(parameter) else r"\g<0>"
        return [
            re.sub(r"\[.*\]", copies, text) for text in choices or _BY_TYPE[element]
        ]
    if not choices and (default is REQUIRED or element not in ("int", "str")):
        choices = _BY_TYPE[element]
        if _is_list(parameter):
            choices = [[choices[0]] * length for length in (2, 1, 3)]
    elif not choices and default == 1:
        # Another default may be a code or a size that the kernel uses without a check.
        choices = [2]
    if default is REQUIRED:
        return choices
    default = list(default) if isinstance(default, tuple) else default
    return [default, *(choice for choice in choices if choice != default)]


def _listed(parameter: Parameter, rows: Sequence[Row]) -> list[Any]:
    """The choices of the first key that has any of the parameter's type."""
    for row in rows:
        for value in _matching(row, parameter.name):
            listed = value if isinstance(value, list) else [value]
            if fitting := [choice for choice in listed if _fits(parameter, choice)]:
                return fitting
    return []


def _fits(parameter: Parameter, choice: Any) -> bool:
    is_tensor = isinstance(choice, str) and choice.startswith("[")
    if parameter.is_tensor or is_tensor:
        is_absent = choice == _ABSENT and parameter.default is None
        return parameter.is_tensor and (is_tensor or is_absent)
    items = choice if isinstance(choice, list) else [choice]
    types = _PYTHON_TYPES.get(_element(parameter), [str])
    is_shaped = isinstance(choice, list) == _is_list(parameter)
    return is_shaped and all(type(item) in types for item in items)


def _is_list(parameter: Parameter) -> bool:
    return parameter.type.endswith("[]") or parameter.type == "IntArray"


def _element(parameter: Parameter) -> str:
    """The type without list, width or `Scalar(...)`: `int` for `int64_t[]`."""
    name = re.sub(r"Scalar\((\w+)\)", r"\1", parameter.type).removesuffix("[]")
    return {"IntArray": "int", "int64_t": "int", "double": "float"}.get(name, name)
