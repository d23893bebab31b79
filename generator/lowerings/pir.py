"""The PIR view: the ops that Paddle 3 saves in a model, under the YAML's own names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.model.compat import NO_COMPAT
from generator.model.ops import Attr, Chain, Model, Op, Var
from generator.model.types import Type

PREFIX = "pd_op."

# Whether PIR takes an op's Scalar or IntArray as an input, whatever its compat says.
_INPUTS: dict[tuple[str, str], bool] = {
    ("mean", "axis"): True,
    ("one_hot", "num_classes"): True,
    ("sparse_scale_grad", "scale"): True,
    ("pow", "y"): False,
    ("sparse_full_like", "value"): False,
}

ATTRIBUTE_TYPES = {
    "bool": "pir::BoolAttribute",
    "int": "pir::Int32Attribute",
    "int64_t": "pir::Int64Attribute",
    "float": "pir::FloatAttribute",
    "double": "pir::DoubleAttribute",
    "str": "pir::StrAttribute",
    **{
        name: f"paddle::dialect::{name}Attribute"
        for name in ("Scalar", "IntArray", "DataType", "Place", "DataLayout")
    },
}


class PirValue(NamedTuple):
    """An input or an output, which a saved model gives by position."""

    name: str
    of: Var | Attr  # an attribute, for a Scalar or an IntArray that became an input
    is_list: bool
    is_optional: bool


class PirAttr(NamedTuple):
    name: str
    of: Attr | Var  # an output, for a custom op's flag that says whether it is wanted
    type: str


class PirOp(NamedTuple):
    name: str
    op: Op
    inputs: tuple[PirValue, ...]
    attrs: tuple[PirAttr, ...]
    outputs: tuple[PirValue, ...]
    kernel: str | None


def ops(model: Model) -> dict[str, PirOp]:
    found = [pir_op for chain in model.chains for pir_op in ops_of(chain, model)]
    # An entry named `f_` takes precedence over the in-place op of `f`.
    found.sort(key=lambda pir_op: pir_op.op.declared_name.endswith("_"))
    return {pir_op.name: pir_op for pir_op in found}


def ops_of(chain: Chain, model: Model) -> Iterator[PirOp]:
    for op in chain.ops:
        moved = [a for a in op.attrs if _is_input(a, op, chain.head, model)]
        inputs = (
            *(
                PirValue(v.declared.name, v, v.duplicable, v.dispensable)
                for v in op.inputs
            ),
            *(PirValue(a.declared.name, a, False, False) for a in moved),
        )
        attrs = tuple(
            PirAttr(attr.declared.name, attr, _attribute_type(attr.declared.type))
            for attr in op.attrs
            if attr not in moved
        )
        outputs = tuple(_output(var, op) for var in op.outputs)
        for name, kernel in _names(op):
            yield PirOp(PREFIX + name, op, inputs, attrs, outputs, kernel)


def _attribute_type(type: Type) -> str:
    name = type.name.partition("(")[0]  # `Scalar(int)` is a Scalar like any other
    if name.endswith("[]"):
        return f"pir::ArrayAttribute<{ATTRIBUTE_TYPES[type.element]}>"
    return ATTRIBUTE_TYPES[name]


def class_names(op: Op) -> list[str]:
    """The C++ class of each op that the entry gives, such as `Abs_Op` for `abs_`."""
    return [
        re.sub(r"(?:^|_)([^_])", lambda start: start[1].upper(), name) + "Op"
        for name, _ in _names(op)
    ]


def _names(op: Op) -> Iterator[tuple[str, str | None]]:
    """Each op that the entry gives, with its kernel."""
    kernels = [variant.func for variant in op.kernel.variants] if op.kernel else []
    by_name: dict[str, str | None] = {op.name: next(iter(kernels), None)}
    if len(kernels) > 1:
        by_name = {kernel: kernel for kernel in kernels}
    marks = ["", "_"] if op.inplace or op.view else [""]
    for name, kernel in by_name.items():
        for mark in ["_"] if op.declared_name.endswith("_") else marks:
            yield name + "_sp" * bool(op.prefix) + mark, kernel


def _output(var: Var, op: Op) -> PirValue:
    replaces_optional = any(i.dispensable for i, output in op.inplace if output is var)
    is_optional = var.dispensable or var.intermediate or replaces_optional
    return PirValue(var.declared.name, var, var.duplicable, is_optional)


def _is_input(attr: Attr, op: Op, head: Op, model: Model) -> bool:
    name = attr.declared.name
    for owner in (op, head):
        if (owner.api_name, name) in _INPUTS:
            return _INPUTS[owner.api_name, name]
    if not attr.declared.type.form:
        return False
    for owner in (op, head):
        if owner.support_tensor is not None:
            return name in owner.support_tensor
    owners = (op.name, op.forward_name, head.name)
    compat = next((model.compat[n] for n in owners if n in model.compat), NO_COMPAT)
    form = compat.forms.get(name)
    return bool(form and (form.support_tensor or form.tensor_name or form.tensors_name))
