"""The signatures in a wheel's C++ API headers, from which `paddle._C_ops` is built."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..subject import Declaration, Parameter

_FUNCTION = re.compile(r"^PADDLE_API (.+?) (\w+)\((.*)\);$", re.MULTILINE)
_NOT_IN_THE_YAML = re.compile(r"paddle::optional<[^ ]*\*.* predefined_out.*")
_PARAMETER = re.compile(r"([\w:<>& ]+) (\w+)(?: = (?:\{.*?\}|\".*?\"|[^,])*)?(?:, |$)")
# The kind of a type in C++ or in the YAML. Number types are all one kind.
_KINDS = ("Tensor", "DataType", "DataLayout", "Place", "bool", "str")


class Signature(NamedTuple):
    parameters: list[str]  # such as `optional Tensor bias` and `number[] axis`
    outputs: int


def read_signatures(header: str) -> dict[str, Signature]:
    found = {}
    for returned, name, text in _FUNCTION.findall(header):
        declared = _PARAMETER.findall(_NOT_IN_THE_YAML.sub("", text))
        parameters = [_spelled(type, arg, "optional" in type) for type, arg in declared]
        found[name] = Signature(parameters, returned.count("Tensor"))
    return found


def difference(op: Declaration, theirs: Signature) -> str | None:
    """How the wheel's signature differs from the entry's, other than in number types."""
    ours = [_in_yaml(parameter) for parameter in op.parameters]
    added = [f"`{text}`" for text in theirs.parameters if text not in ours]
    missing = [f"`{text}`" for text in ours if text not in theirs.parameters]
    clauses = [f"has {', '.join(added)}"] if added else []
    clauses += [f"lacks {', '.join(missing)}"] if missing else []
    if not clauses and ours != theirs.parameters:
        clauses.append("has the arguments in another order")
    if theirs.outputs != len(op.outputs):
        clauses.append(f"returns {theirs.outputs} outputs, not {len(op.outputs)}")
    return " and ".join(clauses) or None


def _in_yaml(parameter: Parameter) -> str:
    is_optional = parameter.is_tensor and parameter.default is None
    return _spelled(parameter.type, parameter.name, is_optional)


def _spelled(type: str, name: str, is_optional: bool) -> str:
    kind = next((kind for kind in _KINDS if kind in type), "number")
    is_list = any(mark in type for mark in ("[]", "vector", "IntArray"))
    return f"{'optional ' * is_optional}{kind}{'[]' * is_list} {name}"
