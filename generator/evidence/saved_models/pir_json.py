"""A PIR program, as Paddle 3 saves it in `NAME.json`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from .values import NoModel, SavedModel, SavedOp, Unreadable

# The file abbreviates dialects and attribute types.
_DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op", "4": "dist_op"}
_PARAMETER = "p"
_ARRAY = "0.a_array"
_TYPES = {
    "0.a_bool": "pir::BoolAttribute",
    "0.a_i32": "pir::Int32Attribute",
    "0.a_i64": "pir::Int64Attribute",
    "0.a_f32": "pir::FloatAttribute",
    "0.a_f64": "pir::DoubleAttribute",
    "0.a_str": "pir::StrAttribute",
    _ARRAY: "pir::ArrayAttribute",
    "1.a_intarray": "paddle::dialect::IntArrayAttribute",
    "1.a_scalar": "paddle::dialect::ScalarAttribute",
    "1.a_dtype": "paddle::dialect::DataTypeAttribute",
    "1.a_place": "paddle::dialect::PlaceAttribute",
}
_DTYPES = {
    **{f"0.t_f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"0.t_i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"0.t_c{bits}": f"complex{bits}" for bits in (64, 128)},
    **{"0.t_bf16": "bfloat16", "0.t_ui8": "uint8", "0.t_bool": "bool"},
}
_CPU = 1  # as a place's first field


def model(path: str, data: bytes) -> SavedModel:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        kind = Unreadable if b'"base_code"' in data.replace(b"\0", b"") else NoModel
        raise kind(f"is cut short, or is not JSON: {error}") from None
    heading = document.get("base_code") if isinstance(document, dict) else None
    if not (isinstance(heading, dict) and heading.get("magic") == "pir"):
        raise NoModel(
            "is JSON, but not a PIR model: it has no `base_code` with the magic word `pir`"
        )
    try:
        ops = tuple(_nested_in(document["program"]["regions"], {}))
        return SavedModel(path, "pir", ops, int(heading.get("version", 0)))
    except KeyError as error:
        raise Unreadable(f"is a damaged PIR model: a key {error} is missing") from None
    except (TypeError, ValueError, AttributeError, IndexError, RecursionError):
        raise Unreadable("is a damaged PIR model: a value has a wrong shape") from None


def _nested_in(regions: Any, dtypes: dict[int, str]) -> Iterator[SavedOp]:
    """`dtypes` collects the dtype of each value, by its number."""
    for region in regions:
        for block in region["blocks"]:
            dtypes |= {arg["#"]: _dtype(arg.get("TT")) for arg in block.get("args", ())}
            for op in block["ops"]:
                is_parameter = op["#"] == _PARAMETER
                results = [op["O"]] if is_parameter and "O" in op else op.get("O", ())
                dtypes |= {value["%"]: _dtype(value.get("TT")) for value in results}
                if not is_parameter:
                    yield _op(op, dtypes)
                    yield from _nested_in(op.get("regions", ()), dtypes)


def _op(op: Any, dtypes: Mapping[int, str]) -> SavedOp:
    dialect, dot, name = op["#"].partition(".")
    return SavedOp(
        _DIALECTS.get(dialect, dialect) + dot + name,
        _slots(op["I"]),
        _slots(op["O"]),
        {attr["N"]: _type(attr["AT"]) for attr in op["A"]},
        {place: dtypes.get(value["%"], "") for place, value in enumerate(op["I"])},
        dtypes[op["O"][0]["%"]] if op["O"] else "",
        any(a["N"] == "place" and a["AT"]["D"][:1] == [_CPU] for a in op["A"]),
    )


def _dtype(type: Any) -> str:
    """A tensor's type starts with its dtype, and a list's with its first tensor's type."""
    while isinstance(type, dict) and type.get("D"):
        type = type["D"][0]
    return _DTYPES.get(type["#"], "") if isinstance(type, dict) else ""


def _slots(values: Any) -> dict[str | int, int]:
    """The value numbered 0 means an absent one."""
    return {position: int(value["%"] != 0) for position, value in enumerate(values)}


def _type(attr: Any) -> str:
    """An empty array has no type of element."""
    name: str = _TYPES.get(attr["#"], attr["#"])
    if attr["#"] == _ARRAY and attr["D"]:
        return f"{name}<{_type(attr['D'][0])}>"
    return name
