"""Which constants each type can hold."""

from __future__ import annotations

import math

from generator.findings import did_you_mean
from generator.model.signatures import Constant, Symbol
from generator.model.types import ENUMERATORS, FLOAT_MAX, TYPES, Type, Value

# What other languages call them, where spelling alone would not find the match.
FOREIGN_TYPES = {
    **{"string": "str", "std::string": "str", "boolean": "bool"},
    **{"int32": "int", "int32_t": "int", "int64": "int64_t", "long": "int64_t"},
    **{"float32": "float", "float64": "double", "dtype": "DataType"},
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
        items = tuple(fit(item, TYPES[type.element]) for item in constant)
        return None if None in items else items
    if type.kind == "SCALAR" and isinstance(constant, str):
        constant = _scalar_text(constant)
    return _element(constant, type.element)


def is_loose(constant: Constant, type: Type) -> bool:
    """Whether a constant that fits does so only by a conversion that hides a typo."""
    if isinstance(constant, tuple):
        return any(is_loose(item, TYPES[type.element]) for item in constant)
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
