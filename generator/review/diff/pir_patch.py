"""The entry for Paddle's `serialize_deserialize/patch/N.yaml` that repairs older models."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence

from generator.lowerings.pir import ATTRIBUTE_TYPES, PirAttr, PirOp, PirValue
from generator.model.types import Value
from generator.review.rules import BREAKING, Pir

from .change import Difference
from .uses import AnyOf

SCALAR = ATTRIBUTE_TYPES["Scalar"]
NUMBERS = _BOOL, _INT32, _INT64, _FLOAT, _DOUBLE = [
    ATTRIBUTE_TYPES[name] for name in ("bool", "int", "int64_t", "float", "double")
]
_ARRAY = "pir::ArrayAttribute"
# Paddle casts the stored value without a check, so no other conversion is safe.
_WIDENINGS = {(_INT32, _INT64), (_INT32, _DOUBLE), (_FLOAT, _DOUBLE)}
# Breaks that Paddle does not detect. A patch for the op's other breaks would turn a
# model that fails into one that is silently wrong.
_UNNOTICED = (
    {Pir.INPUT_ORDER},
    {Pir.OUTPUT_ORDER},
    {Pir.OUTPUT_ADDED, Pir.OUTPUT_REMOVED},
)
_DROPPED = (
    "If an earlier patch file names this op, Paddle drops this entry for the models"
    " that need both; add these actions to the earlier entry too"
)


def needed(old: PirOp, new: PirOp, found: Sequence[Difference]) -> list[Difference]:
    """One entry with all of an op's actions, since Paddle uses only an op's first."""
    breaks = [difference for difference in found if difference.rule.verdict == BREAKING]
    repaired = [difference for difference in breaks if difference.actions]
    rest = {difference.rule for difference in breaks if not difference.actions}
    if not repaired or any(rest.issuperset(rules) for rules in _UNNOTICED):
        return []
    # Each deletion shifts the inputs after it, so the last goes first.
    deletions = [d for d in found if d.rule is Pir.INPUT_REMOVED]
    ordered = [d for d in found if d not in deletions] + deletions[::-1]
    lines = ["op_patches:", f"  - op_name : {old.name}", "    actions :"]
    lines += [f"      - {text}" for d in ordered for text in d.actions]
    message = "older models need this in `serialize_deserialize/patch/N.yaml`"
    if rest:
        codes = ", ".join(sorted(f"`{rule.code}`" for rule in rest))
        message += f", but it does not repair {codes}"
    at, entry = new.op.declared_name.location, "\n".join(lines)
    uses = AnyOf(tuple(difference.touches for difference in repaired))
    message += f". {_DROPPED}"
    return [Difference(Pir.PATCH_NEEDED, message, at, touches=uses, entry=entry)]


def action(kind: str, *comments: str, **fields: str | int) -> str:
    """Each field's value is YAML."""
    pairs = "".join(f", {key} : {value}" for key, value in fields.items())
    return f"{{action : {kind}{pairs}}}" + f"  # {'; '.join(comments)}" * bool(comments)


def add_value(role: str, position: int, value: PirValue) -> Iterator[str]:
    """Paddle gives an added output the consumers of the output before it, if any."""
    if role == "output" and position == 0 and not value.is_list:
        hint = f"set the dtype and shape of {value.name}"
        type, data = "pir::DenseTensorType", '["pir::Float32Type", [-1], NCHW, [], 0]'
        yield action("add_output", hint, object=0, type=type, data=data)


def add_attr(new: PirAttr, removed: Sequence[PirAttr]) -> Iterator[str]:
    """Older models get the default, or a value that the author must give."""
    element, declared = _element(new), new.of.declared
    if element is None:
        return
    fields = {"object": new.name, "type": _ARRAY if declared.type.is_list else element}
    value, hints = declared.default.value if declared.default else None, []
    if value is None:
        # Paddle rejects an action without `data`, but could load a placeholder.
        hints.append("add `data : VALUE`, for what the op did until now")
    elif isinstance(value, tuple):
        items = (f"{{type : {element}, data : {_yaml(item)}}}" for item in value)
        fields["data"] = f"[{', '.join(items)}]"
    else:
        is_flag = SCALAR in new.type and isinstance(value, bool)
        fields["data"] = _yaml(int(value) if is_flag else value)
    if alike := [attr.name for attr in removed if attr.type == new.type]:
        hints.append(f"if it is {alike[0]} renamed, use modify_attr_name for both")
    yield action("add_attr", *hints, **fields)


def modify_attr(old: PirAttr, new: PirAttr) -> Iterator[str]:
    """A patch changes the type and keeps the value."""
    was_list, is_list = (attr.of.declared.type.is_list for attr in (old, new))
    element = _element(new)
    if element and was_list == is_list and (_element(old), element) in _WIDENINGS:
        as_list = {"type": _ARRAY, "data": f"[{{type : {element}}}]"}
        fields = as_list if is_list else {"type": element}
        yield action("modify_attr", object=old.name, **fields)


def _element(attr: PirAttr) -> str | None:
    """The type of it, or of its items, as a patch writes it. A Scalar is a number."""
    type = attr.type.removeprefix(f"{_ARRAY}<").removesuffix(">")
    if type == SCALAR:
        return _INT64 if attr.of.declared.type.element.startswith("int") else _DOUBLE
    return type if type.startswith("pir::") else None


def _yaml(value: Value) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": ".inf", "-inf": "-.inf"}.get(str(value), ".nan")
    if isinstance(value, float) and "." not in str(value):
        return str(value).replace("e", ".0e")  # YAML 1.1 takes `1e-05` for text
    return json.dumps(value)
