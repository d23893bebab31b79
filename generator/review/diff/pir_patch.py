"""The entry for Paddle's `serialize_deserialize/patch/N.yaml` that repairs older models."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator.lowerings.pir import PirAttr, PirOp, PirValue
from generator.model.types import Value
from generator.review.rules import BREAKING, Pir

from .change import Difference
from .uses import AnyOf

SCALAR = "paddle::dialect::ScalarAttribute"
NUMBERS = tuple(
    f"pir::{name}Attribute" for name in ("Int32", "Int64", "Float", "Double")
)
_ARRAY = "pir::ArrayAttribute"
_INT32, _INT64, _FLOAT, _DOUBLE = NUMBERS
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


class Action(NamedTuple):
    fields: dict[str, str | int]  # each value is YAML
    comment: str = ""

    def __str__(self) -> str:
        fields = ", ".join(f"{key} : {value}" for key, value in self.fields.items())
        return f"{{{fields}}}" + f"  # {self.comment}" * bool(self.comment)


class Found(NamedTuple):
    difference: Difference
    action: Action | None = None  # if a patch can repair it


def needed(old: PirOp, new: PirOp, found: Sequence[Found]) -> Iterator[Difference]:
    """One entry with all of an op's actions, since Paddle uses only an op's first."""
    breaks = [pair for pair in found if pair.difference.rule.verdict == BREAKING]
    repaired = [difference for difference, action in breaks if action]
    rest = {difference.rule for difference, action in breaks if not action}
    if not repaired or any(rest.issuperset(rules) for rules in _UNNOTICED):
        return
    actions = [action for _, action in found if action]
    # Each deletion shifts the inputs after it, so the last goes first.
    deletions = [a for a in actions if a.fields["action"] == "delete_input"]
    actions = [a for a in actions if a not in deletions] + deletions[::-1]
    lines = ["op_patches:", f"  - op_name : {old.name}", "    actions :"]
    lines += [f"      - {action}" for action in actions]
    message = "older models need this in `serialize_deserialize/patch/N.yaml`"
    if rest:
        codes = ", ".join(sorted(f"`{rule.code}`" for rule in rest))
        message += f", but it does not repair {codes}"
    yield Difference(
        Pir.PATCH_NEEDED,
        f"{message}. {_DROPPED}",
        new.op.declared_name.location,
        touches=AnyOf(tuple(difference.touches for difference in repaired)),
        entry="\n".join(lines),
    )


def rename_op(new: PirOp) -> Action:
    return Action({"action": "modify_name", "data": new.name})


def rename_attr(old: PirAttr, new: PirAttr) -> Action:
    return Action({"action": "modify_attr_name", "object": old.name, "data": new.name})


def delete_attr(old: PirAttr) -> Action:
    return Action({"action": "delete_attr", "object": old.name})


def delete_input(position: int) -> Action:
    return Action({"action": "delete_input", "object": position})


def add_output(position: int, output: PirValue) -> Action | None:
    """Paddle gives an added output the consumers of the output before it, if any."""
    if position or output.is_list:
        return None
    fields: dict[str, str | int] = {"action": "add_output", "object": position}
    fields |= {"type": "pir::DenseTensorType"}
    fields |= {"data": '["pir::Float32Type", [-1], NCHW, [], 0]'}
    return Action(fields, f"set the dtype and shape of {output.name}")


def add_attr(new: PirAttr, removed: Sequence[PirAttr]) -> Action | None:
    action = _with_default(new)
    alike = [attr.name for attr in removed if attr.type == new.type]
    if not (action and alike):
        return action
    hint = f"if it is {alike[0]} renamed, use modify_attr_name for both"
    return action._replace(comment="; ".join(filter(None, (action.comment, hint))))


def _with_default(new: PirAttr) -> Action | None:
    """Older models get the default, or a value that the author must give."""
    element, default = _element(new), new.of.declared.default
    if element is None:
        return None
    value = default.value if default else None
    fields: dict[str, str | int] = {"action": "add_attr", "object": new.name}
    fields["type"] = _ARRAY if new.of.declared.type.is_list else element
    if SCALAR in new.type and isinstance(value, bool):
        value = int(value)
    if value is None:
        # Paddle rejects an action without `data`, but could load a placeholder.
        return Action(fields, "add `data : VALUE`, for what the op did until now")
    if isinstance(value, tuple):
        items = (f"{{type : {element}, data : {_yaml(item)}}}" for item in value)
        return Action(fields | {"data": f"[{', '.join(items)}]"})
    return Action(fields | {"data": _yaml(value)})


def modify_attr(old: PirAttr, new: PirAttr) -> Action | None:
    """A patch changes the type and keeps the value."""
    element = _element(new)
    if (
        old.of.declared.type.is_list != new.of.declared.type.is_list
        or (_element(old), element) not in _WIDENINGS
    ):
        return None
    fields: dict[str, str | int] = {"action": "modify_attr", "object": old.name}
    if not new.of.declared.type.is_list:
        return Action(fields | {"type": f"{element}"})
    return Action(fields | {"type": _ARRAY, "data": f"[{{type : {element}}}]"})


def _element(attr: PirAttr) -> str | None:
    """The type of it, or of its items, as a patch writes it. A Scalar is a number."""
    type = attr.type.removeprefix(f"{_ARRAY}<").removesuffix(">")
    if type == SCALAR:
        return (
            _INT64 if attr.of.declared.type.element in ("int", "int64_t") else _DOUBLE
        )
    return type if type.startswith("pir::") else None


def _yaml(value: Value) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": ".inf", "-inf": "-.inf"}.get(str(value), ".nan")
    if isinstance(value, float) and "." not in str(value):
        return str(value).replace("e", ".0e")  # YAML 1.1 takes `1e-05` for text
    return json.dumps(value)
