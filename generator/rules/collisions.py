"""Rules on names that become one after renaming."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter

from generator.findings import Finding, finding, rule
from generator.findings.common import DUPLICATE_OP, REPEATED_NAME
from generator.model.ops import Attr, Model, Op, Var

from .names import repeats

NAME_COLLISION = rule(
    "name-collision",
    summary="Two arguments have the same registered name.",
    reason="The proto needs a different name for each argument, tensor input and extra"
    " attribute.",
    fix="Rename one of them.",
    is_essential=True,
)


def argument_names(op: Op) -> Iterator[Finding]:
    """Paddle wants each name once among an op's inputs, outputs and attributes."""
    if op.kernel is None:
        return
    own: Sequence[Var | Attr] = (*op.proto_inputs, *op.outputs, *op.attrs)
    extra = set(map(id, op.extra_attrs))
    for slot, first in repeats((*own, *op.extra_attrs), attrgetter("name")):
        if id(slot) not in extra and _label(slot) == _label(first):
            continue  # declared twice, which is reported as that
        if op.is_grad and (id(slot) in extra or _in_other_parts(op, slot, first)):
            continue  # a grad op has no proto in Paddle
        is_extra = id(slot) in extra
        if not is_extra and slot.name.location.path == op.declared_name.location.path:
            slot, first = first, slot  # point at the renaming
        label = f"the extra attribute `{slot.name}`" if is_extra else _label(slot)
        message = f"{_label(first)} and {label} are both registered as `{slot.name}`"
        is_repeat = is_extra and str(slot.declared) == str(first.declared)
        broken = REPEATED_NAME if is_repeat else NAME_COLLISION
        yield finding(broken, slot.name, message, first.name, "the other")


def _in_other_parts(op: Op, one: Var | Attr, other: Var | Attr) -> bool:
    return (one in op.outputs) != (other in op.outputs)


def _label(slot: Var | Attr) -> str:
    if isinstance(slot, Var) and slot.carries:
        form = "list input" if slot.duplicable else "tensor input"
        return f"the {form} of `{slot.declared.name}`"
    return f"`{slot.declared.name}`"


def op_types(model: Model) -> Iterator[Finding]:
    registered = [op for op in model.ops if op.kernel]
    clashes = {
        pair: f"registered as `{pair[0].type}`"
        for pair in repeats(registered, lambda op: op.type)
    }
    # The name is also that of the op's module and function.
    forward = [chain.head for chain in model.chains if not chain.head.is_grad]
    for pair in repeats(forward, lambda op: op.api_name):
        clashes.setdefault(pair, f"named `{pair[0].api_name}`")
    for (op, first), both in clashes.items():
        if op.type == op.api_name and first.type != first.api_name:
            op, first = first, op  # point at the renaming
        message = (
            f"`{first.name}` ({first.set} set) and `{op.name}`"
            f" ({op.set} set) are both {both}"
        )
        yield finding(DUPLICATE_OP, op.type, message, first.type, "the other")
