"""Converting a constant to a value of a type."""

from __future__ import annotations

import math

from generator.findings import did_you_mean
from generator.model.signatures import Constant, Symbol
from generator.model.types import ENUMERATORS, FLOAT_MAX, TYPES, Type, Value

# Type names from other languages, which a spelling check would not match.
FOREIGN_TYPES = {
    **{"string": "str", "std::string": "str", "boolean": "bool"},
    **{"int32": "int", "int32_t": "int", "int64": "int64_t", "long": "int64_t"},
    **{"float32": "float", "float64": "double", "dtype": "DataType"},
}
_BITS = {"int": 32, "int64_t": 64}


class Misfit(Exception):
    """A constant is not a value of a type. The message, if any, says why."""


def fit(constant: Constant, type: Type) -> Value:
    """`constant` as a value of `type`. An enumerator becomes its code."""
    if type.kind in ENUMERATORS:
        return _enumerator(constant, type)
    if isinstance(constant, Symbol):
        if constant.is_call or "::" in constant.name:
            if _enumerator_name(constant).startswith(("DataType::", "DataLayout::")):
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
        try:
            constant = float(constant)
        except ValueError:
            raise Misfit from None
    return _element(constant, type.element)


def is_loose(constant: Constant, type: Type) -> bool:
    """Whether a constant fits only through a conversion that may hide a typo."""
    if isinstance(constant, tuple):
        return any(is_loose(item, TYPES[type.element]) for item in constant)
    if type.element == "Scalar" or isinstance(constant, (str, Symbol)):
        return False
    if type.element in _BITS and isinstance(constant, float):
        return True
    return isinstance(constant, bool) != (type.element == "bool")


def _enumerator_name(symbol: Symbol) -> str:
    return symbol.name.removeprefix("phi::").removeprefix("paddle::")


def _enumerator(constant: Constant, type: Type) -> int:
    codes = ENUMERATORS[type.kind]
    if constant == () and type.kind == "PLACE":
        return codes["Place"]
    name = _enumerator_name(constant) if isinstance(constant, Symbol) else str(constant)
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
            raise Misfit("it is not an integer")
        return int(constant)
    if element == "float" and FLOAT_MAX * (1 + 2**-24) < abs(constant) < math.inf:
        raise Misfit("it is out of range")
    return float(constant)


def _spelling_hint(name: str, type: Type) -> str:
    if name.lower() in ("true", "false"):
        return f"did you mean `{name.lower()}`?"
    return f'did you mean `"{name}"`?' if type.element == "str" else ""
