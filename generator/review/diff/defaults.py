"""Comparing defaults by value, as the attribute holds them."""

from __future__ import annotations

import struct

from generator.model.ops import Attr, Var, attr_as_declared
from generator.model.types import FLOAT_MAX
from generator.review import op_text


def same_default(old: Attr, new: Attr) -> bool:
    values = [attr.default.value if attr.default else None for attr in (old, new)]
    if None in values:
        return op_text.default(old) == op_text.default(new)
    is_single = "float" in (old.element, new.element)
    return _as_held(values[0], is_single) == _as_held(values[1], is_single)


def default_change(old: Var | Attr, new: Var | Attr) -> str:
    """In words, as the YAML has it, whatever compat stores it as. Empty if none."""
    old, new = attr_as_declared(old.declared), attr_as_declared(new.declared)
    if same_default(old, new):
        return ""
    was, now = (f"`{op_text.default(a)}`" if a.default else "none" for a in (old, new))
    return f"the default of `{new.name}` was {was}, and is {now}"


def _as_held(value: object, is_single: bool) -> object:
    """`0.1` and `0.10000000149` are one float, and a NaN is itself."""
    if isinstance(value, tuple):
        return [_as_held(item, is_single) for item in value]
    if value != value:
        return "nan"
    if is_single and isinstance(value, float) and abs(value) <= FLOAT_MAX:
        return struct.unpack("f", struct.pack("f", value))[0]
    return value
