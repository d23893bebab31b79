"""The dialect's types, and which constants each one can hold."""

from __future__ import annotations

import math
from typing import TypeAlias

from generator.findings import did_you_mean

from .constants import FLOAT_MAX, Constant, Symbol

# None is a value that only C++ can compute.
Value: TypeAlias = "bool | int | float | str | tuple[Value, ...] | None"


class Type:
    """There is one of each, in TYPES."""

    def __init__(
        self, name: str, element: str, *, is_list: bool = False, kind: str = "PLAIN"
    ) -> None:
        self.name = name
        self.element = element
        self.is_list = is_list
        self.kind = kind  # as phi_sim's AttrKind
        self.is_tensor = element == "Tensor"
        # The compat key that says how a tensor may stand for it. Empty if none can.
        self.form = "scalar" if name.startswith("Scalar") else ""
        if kind == "INT_ARRAY":
            self.form = "int_array"

    def __str__(self) -> str:
        return self.name


_PLAIN = ("Tensor", "bool", "int", "int64_t", "float", "double", "str")
TYPES = {
    type.name: type
    for type in (
        *(Type(name, name) for name in _PLAIN),
        *(Type(f"{name}[]", name, is_list=True) for name in (*_PLAIN, "Scalar")),
        *(Type(f"Scalar({name})", name, kind="SCALAR") for name in _PLAIN[1:6]),
        Type("Scalar", "Scalar", kind="SCALAR"),
        Type("IntArray", "int64_t", is_list=True, kind="INT_ARRAY"),
        Type("DataType", "int", kind="DATA_TYPE"),
        Type("Place", "int", kind="PLACE"),
        Type("DataLayout", "int", kind="DATA_LAYOUT"),
    )
}
# What other languages call them, where spelling alone would not find the match.
FOREIGN_TYPES = {
    **{"string": "str", "std::string": "str", "boolean": "bool"},
    **{"int32": "int", "int32_t": "int", "int64": "int64_t", "long": "int64_t"},
    **{"float32": "float", "float64": "double", "dtype": "DataType"},
}
NESTED = "nested"
TENSOR_KINDS = ("dense", "selected_rows", "sparse_coo", "sparse_csr", NESTED)

DATA_TYPES = {
    "UNDEFINED": -1,
    **{"BOOL": 0, "INT16": 1, "INT32": 2, "INT64": 3},
    **{"FLOAT16": 4, "FLOAT32": 5, "FLOAT64": 6, "UINT8": 20, "INT8": 21},
    **{"BFLOAT16": 22, "COMPLEX64": 23, "COMPLEX128": 24},
    **{
        "FLOAT8_E4M3FN": 32,
        "FLOAT8_E5M2": 33,
        "UINT16": 36,
        "UINT32": 37,
        "UINT64": 38,
    },
}
_LAYOUTS = {"UNDEFINED": 0, "NHWC": 1, "NCHW": 2, "NCDHW": 3, "NDHWC": 4}
ENUMERATORS = {
    "DATA_TYPE": {f"DataType::{name}": code for name, code in DATA_TYPES.items()},
    "DATA_LAYOUT": {
        f"DataLayout::{name}": code
        for name, code in {
            **_LAYOUTS,
            **{f"k{name}": code for name, code in _LAYOUTS.items() if code},
            **dict.fromkeys(("ANY", "ALL_LAYOUT", "kAnyLayout"), 0),
        }.items()
    },
    "PLACE": {"Place": 0, "CPUPlace": 1, "GPUPlace": 2, "GPUPinnedPlace": 3},
}
_BITS = {"int": 32, "int64_t": 64}


class Misfit(Exception):
    """A constant is no value of a type. The message, if any, says more."""


def fit(constant: Constant, type: Type) -> Value:
    """`constant` as a value of `type`. An enumerator becomes its code."""
    if type.kind in ENUMERATORS:
        return _enumerator(constant, type)
    if isinstance(constant, Symbol):
        if constant.is_call or "::" in constant.name:
            if enumerator_name(constant).startswith(("DataType::", "DataLayout::")):
                raise Misfit
            return None
        raise Misfit(_spelling_hint(constant.name, type))
    if type.kind == "INT_ARRAY" and not isinstance(constant, tuple):
        constant = (constant,)
    if type.is_list != isinstance(constant, tuple):
        raise Misfit("a list is written `{1, 2}`" if type.is_list else "")
    if isinstance(constant, tuple):
        items = tuple(fit(each, TYPES[type.element]) for each in constant)
        return None if None in items else items
    if type.kind == "SCALAR" and isinstance(constant, str):
        constant = _scalar_text(constant)
    return _element(constant, type.element)


def is_loose(constant: Constant, type: Type) -> bool:
    """Whether a constant that fits does so only by a conversion that hides a slip."""
    if isinstance(constant, tuple):
        return any(is_loose(each, TYPES[type.element]) for each in constant)
    if type.element == "Scalar" or isinstance(constant, (str, Symbol)):
        return False
    if type.element in _BITS and isinstance(constant, float):
        return True
    return isinstance(constant, bool) != (type.element == "bool")


def enumerator_name(symbol: Symbol) -> str:
    return symbol.name.removeprefix("phi::").removeprefix("paddle::")


def _enumerator(constant: Constant, type: Type) -> int:
    codes = ENUMERATORS[type.kind]
    if constant == () and type.kind == "PLACE":
        return codes["Place"]
    name = enumerator_name(constant) if isinstance(constant, Symbol) else str(constant)
    if name not in codes or not isinstance(constant, Symbol):
        hint = did_you_mean(name, codes) or f"; write one such as `{list(codes)[1]}`"
        raise Misfit(hint.removeprefix("; "))
    return codes[name]


def _element(constant: bool | int | float | str, element: str) -> Value:
    if isinstance(constant, str) != (element == "str"):
        raise Misfit
    if isinstance(constant, str) or element == "Scalar":
        return constant
    if element == "bool":
        if constant not in (0, 1):
            raise Misfit
        return bool(constant)
    if element in _BITS:
        bound = 2 ** (_BITS[element] - 1)
        if not -bound <= constant < bound:
            raise Misfit("it is out of range")
        if constant != int(constant):
            raise Misfit("it is no whole number")
        return int(constant)
    if element == "float" and FLOAT_MAX * (1 + 2**-24) < abs(constant) < math.inf:
        raise Misfit("it is out of range")
    return float(constant)


def _scalar_text(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise Misfit from None


def _spelling_hint(name: str, type: Type) -> str:
    if name.lower() in ("true", "false"):
        return f"did you mean `{name.lower()}`?"
    return f'did you mean `"{name}"`?' if type.element == "str" else ""
