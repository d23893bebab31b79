"""An op's `infer_var_type`, or the one that Paddle gives it without saying so."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import yaml

from generator.model.ops import Op, VarType


@cache
def _implied() -> dict[str, dict[str, dict[str, str]]]:
    text = Path(__file__).with_name("paddle_var_types.yaml").read_text("utf-8")
    table: dict[str, dict[str, dict[str, str]]] = yaml.safe_load(text)
    return table


def of(op: Op) -> Sequence[VarType]:
    if op.var_types or op.type not in _implied():
        return op.var_types
    rules = _implied()[op.type]
    return [
        VarType(output, like, rules[output.name].get("selected_rows_if"))
        for output in op.outputs
        for like in op.inputs
        if output.name in rules and rules[output.name]["like"] == like.name
    ]
