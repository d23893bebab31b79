"""The parameters of a C++ function, in the terms of the op YAML."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from .text import WORD, split

_NOISE = re.compile(r"\bUNUSED\b|\[\[\w*\]\]|__attribute__\(\(\w*\)\)|__restrict__")
_QUALIFIERS = re.compile(r"\bconst\b|\b\w+::|::|&")
_READ_ONLY_TARGET = re.compile(r"\bconst\s+[\w:]+\s*\*|\bconst\s*\*")

_TENSORS = {
    "DenseTensor": "dense",
    "SelectedRows": "selected_rows",
    "SparseCooTensor": "sparse_coo",
    "SparseCsrTensor": "sparse_csr",
    **dict.fromkeys(("MetaTensor", "DistMetaTensor", "TensorBase", "Tensor"), "any"),
    **dict.fromkeys(("ExtendedTensor", "TensorArray", "StringTensor"), "other"),
    **dict.fromkeys(("Strings", "Vocab", "FeedList"), "other"),
}
_SAME_IN_YAML = ("bool", "int", "int64_t", "float", "double", "Scalar", "IntArray")
# No YAML type has these names, so they match no attribute.
_NOT_IN_YAML = (
    *("size_t", "unsigned", "uint64_t", "uint32_t", "uint16_t", "uint8_t"),
    *("int16_t", "int8_t", "short", "char"),
)
_ATTRIBUTES = {
    **{name: name for name in (*_SAME_IN_YAML, *_NOT_IN_YAML)},
    **{name: name for name in ("DataType", "DataLayout", "Place")},
    **{"string": "str", "int32_t": "int", "long": "int64_t", "ScalarArray": "IntArray"},
    **{"PD_DataType": "DataType", "PD_DataLayout": "DataLayout"},
}
_BY_REFERENCE = ("str", "Scalar", "IntArray")


class Parameter(NamedTuple):
    name: str  # empty if it has none
    text: str
    role: Literal["input", "attribute", "output", "unknown"]
    element: str = ""  # a tensor kind, `any` or `other`; or an attribute's YAML type
    is_list: bool = False
    is_optional: bool = False
    has_default: bool = False
    # The type that a registered kernel must use, if this one would not compile.
    required_type: str = ""

    @property
    def type(self) -> tuple[object, ...]:
        """Equal for two spellings of one type."""
        return (
            self.role,
            self.element,
            self.is_list,
            self.is_optional,
            self.required_type,
        )


@lru_cache(maxsize=8192)  # a function is compared with several entries and views
def parameters_in(listed: str, is_kernel: bool) -> tuple[Parameter, ...]:
    """Without a kernel's device context or an infer-meta function's MetaConfig."""
    every = tuple(map(_parameter, split(listed)))
    if not is_kernel:
        return tuple(p for p in every if "MetaConfig" not in p.text)
    # The context's type is a template parameter, so it may have any name.
    has_context = every and every[0].role == "unknown" and "&" in every[0].text
    return every[1:] if has_context else every


@lru_cache(maxsize=4096)  # most kernels spell most parameters alike
def _parameter(written: str) -> Parameter:
    text, has_default, _ = _NOISE.sub("", written).partition("=")
    bare = _QUALIFIERS.sub(" ", text).strip()
    words = WORD.findall(bare)
    name = words.pop() if words[1:] and bare.endswith(words[-1]) else ""
    *wrappers, type = words or [""]
    parameter = Parameter(
        name,
        text.strip(),
        "unknown",
        is_list="vector" in wrappers,
        is_optional="optional" in wrappers,
        has_default=bool(has_default),
    )
    if not {*wrappers} <= {"vector", "optional"}:
        return parameter
    if type in _ATTRIBUTES:
        parameter = parameter._replace(role="attribute", element=_ATTRIBUTES[type])
    elif type not in _TENSORS:
        return parameter
    elif "*" in text and not _READ_ONLY_TARGET.search(text):
        parameter = parameter._replace(role="output", element=_TENSORS[type])
    else:
        parameter = parameter._replace(role="input", element=_TENSORS[type])
    required = _registrable(parameter, type)
    if _form(required) == _form(text):
        return parameter
    return parameter._replace(required_type=required)


def _registrable(parameter: Parameter, type: str) -> str:
    """The only form for which Paddle's `KernelCallHelper` is specialized."""
    type = "std::string" if type == "string" else type
    if parameter.role == "output":
        return f"std::vector<{type}*>" if parameter.is_list else f"{type}*"
    if parameter.role == "input":
        type = f"std::vector<const {type}*>" if parameter.is_list else type
        type = f"paddle::optional<{type}>" if parameter.is_optional else type
        return f"const {type}&"
    if parameter.is_list:
        return f"const std::vector<{type}>&"
    return f"const {type}&" if parameter.element in _BY_REFERENCE else type


def _form(type: str) -> tuple[int, ...]:
    """`const` on a parameter that is passed by value is not part of the signature."""
    consts = WORD.findall(type).count("const") if "&" in type else 0
    return (consts, *map(type.count, ("&", "*", "<", "std::optional")))
