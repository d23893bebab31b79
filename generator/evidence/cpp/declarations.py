"""Declarations of kernel and infer-meta functions, in the terms of the op YAML."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from generator.findings import Location

from .text import Source, enclosed, split

_FUNCTION_OR_NAMESPACE = re.compile(r"void\s+(\w+)\s*\(|namespace\s*([\w:]*)\s*\{")
_NOISE = re.compile(r"\b(const|UNUSED)\b|\[\[.*?\]\]|__attribute__\(\(.*?\)\)|\w*::|&")
_TYPE_AND_NAME = re.compile(r"(.*[\s*>])\s*(\w+)")
_BODY = re.compile(r"\)\s*\{")

_TENSORS = {
    "DenseTensor": "dense",
    "SelectedRows": "selected_rows",
    "SparseCooTensor": "sparse_coo",
    "SparseCsrTensor": "sparse_csr",
    "MetaTensor": "any",
    "TensorBase": "any",
    **dict.fromkeys(("ExtendedTensor", "TensorArray", "StringTensor"), "other"),
    **dict.fromkeys(("Strings", "Vocab", "FeedList"), "other"),
}
_SAME_IN_YAML = ("bool", "int", "int64_t", "float", "double", "Scalar", "IntArray")
_ATTRIBUTES = {
    **{name: name for name in (*_SAME_IN_YAML, "DataType", "DataLayout", "Place")},
    **{"string": "str", "int32_t": "int", "ScalarArray": "IntArray"},
}


class Parameter(NamedTuple):
    name: str  # empty if it has none
    text: str
    role: Literal["input", "attribute", "output", "unknown"]
    element: str = ""  # a tensor kind, `any` or `other`; or an attribute's YAML type
    is_list: bool = False
    is_optional: bool = False
    has_default: bool = False


class Function(NamedTuple):
    name: str
    namespace: str  # such as `phi::sparse`
    parameters: tuple[Parameter, ...]  # less the device context and the MetaConfig
    location: Location
    is_infer_meta: bool
    has_body: bool


def functions_in(source: Source, kernels: Collection[str]) -> Iterator[Function]:
    """The infer-meta functions, and the functions that `kernels` names."""
    code = source.code
    has_metas = "Meta" in code
    for found, namespace in _with_namespaces(code):
        name = found[1]
        if not (has_metas or name in kernels):
            continue
        listed = enclosed(code, found.end())
        if listed is None:
            continue
        items = [*split(listed)]
        has_context = bool(items) and "Context" in items[0]
        if has_context and name not in kernels:
            continue
        if has_context or "MetaTensor" in listed or "InferMeta" in name:
            kept = [each for each in items[has_context:] if "MetaConfig" not in each]
            yield Function(
                name,
                namespace,
                tuple(map(_parameter, kept)),
                source.location(found.start(1), name),
                not has_context,
                bool(_BODY.match(code, found.end() + len(listed))),
            )


def _with_namespaces(code: str) -> Iterator[tuple[re.Match[str], str]]:
    """The start of each function, and the namespace that it is in."""
    opened: list[tuple[int, str]] = []  # each with the depth of braces outside it
    depth = done = 0
    for found in _FUNCTION_OR_NAMESPACE.finditer(code):
        start = found.start()
        depth += code.count("{", done, start) - code.count("}", done, start)
        done = start
        opened = [each for each in opened if each[0] < depth]
        if found[1]:
            yield found, "::".join(name for _, name in opened if name)
        else:
            opened.append((depth, found[2]))


@lru_cache(maxsize=4096)  # most kernels spell most parameters alike
def _parameter(written: str) -> Parameter:
    text, has_default, _ = written.partition("=")
    bare = _NOISE.sub(" ", text).strip()
    named = _TYPE_AND_NAME.fullmatch(bare)
    type, name = named.groups() if named else (bare, "")
    *wrappers, element = re.findall(r"\w+", type) or [""]
    is_list = "vector" in wrappers
    parameter = Parameter(
        name,
        text.replace("UNUSED", "").strip(),
        "unknown",
        is_list=is_list,
        is_optional="optional" in wrappers,
        has_default=bool(has_default),
    )
    if not {*wrappers} <= {"vector", "optional"}:
        return parameter
    if element in _TENSORS:
        # `const vector<DenseTensor*>&` is an output too: it is the tensor that counts.
        is_written = "*" in type and not re.search(r"const\s+[\w:]+\s*\*", text)
        role: Literal["input", "output"] = "output" if is_written else "input"
        return parameter._replace(role=role, element=_TENSORS[element])
    if element in _ATTRIBUTES:
        return parameter._replace(role="attribute", element=_ATTRIBUTES[element])
    return parameter
