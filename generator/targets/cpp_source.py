"""Strings, types and constants as C++ source."""

from __future__ import annotations

import math
import re

from generator.model.ops import Attr, Literal
from generator.model.types import ENUMERATORS, Value

_ELEMENTS = {"str": "std::string", "Scalar": "paddle::experimental::Scalar"}
# `??` could start a trigraph.
_NEEDS_ESCAPE = re.compile(rb'["\\]|(?<=\?)\?|[^ -~]')


def quoted(text: str) -> str:
    if text.isidentifier() and text.isascii():
        return f'"{text}"'

    def escape(match: re.Match[bytes]) -> bytes:
        found = match[0]
        return b"\\" + (found if found in b'"\\?' else b"%03o" % found[0])

    return f'"{_NEEDS_ESCAPE.sub(escape, text.encode(errors="replace")).decode()}"'


def attr_type(attr: Attr) -> str:
    element = _ELEMENTS.get(attr.element, attr.element)
    return f"std::vector<{element}>" if attr.is_list else element


def value(given: Literal, attr: Attr) -> str:
    """A constant where its type is already known."""
    if given.value is None:
        return " ".join(given.text.split())
    text = constant(given.value, attr.element)
    return f"{text} /* {given.text} */" if attr.kind in ENUMERATORS else text


def typed_value(given: Literal, attr: Attr) -> str:
    """A constant of exactly the attribute's type."""
    text = value(given, attr)
    has_own_literal = attr.element in ("bool", "int", "float", "double")
    if has_own_literal and given.value is not None and not attr.is_list:
        return text
    return attr_type(attr) + (text if text.startswith("{") else f"({text})")


def constant(given: Value, element: str) -> str:
    if isinstance(given, tuple):
        return f"{{{', '.join(constant(item, element) for item in given)}}}"
    if isinstance(given, str):
        return quoted(given)
    if isinstance(given, bool):
        return str(given).lower()
    if isinstance(given, float):
        type = "float" if element == "float" else "double"
        if math.isfinite(given):
            return repr(given) + "f" * (type == "float")
        limit = "quiet_NaN" if math.isnan(given) else "infinity"
        return f"{'-' * (given < 0)}std::numeric_limits<{type}>::{limit}()"
    # The minimum has no literal: its digits overflow before they are negated.
    least = {-(2**31): "int", -(2**63): "int64_t"}.get(given or 0)
    return f"std::numeric_limits<{least}>::min()" if least else str(given)
