"""What a generated grad op maker asks for, by position rather than by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from phi_sim.core.dtypes import CODE_OF_DTYPE, DIFFERENTIABLE, UNDEFINED_CODE
from phi_sim.core.errors import ImplementationError, MissingImplementationError

from .attributes import from_stored, to_stored
from .desc import GRAD, DTypeOf, OpDesc
from .proto import REQUIRED

if TYPE_CHECKING:
    from .info import OpInfo
    from .use import OpUse


class Read(NamedTuple):
    """One operand of the grad op."""

    slot: str
    place: int  # among the forward op's inputs, then its outputs
    is_grad: bool  # the gradient of that output, and not the value
    needs_data: bool
    may_be_absent: bool


@dataclass(frozen=True, slots=True)
class GradRule:
    """The grad op of one use of an op. It is made once, and serves both front ends."""

    info: OpInfo
    reads: tuple[Read, ...]
    attrs: dict[str, Any]
    writes: dict[str, list[int]]  # the forward inputs whose gradients an output holds
    saved: tuple[int, ...]  # the forward values whose data the grad op reads


def make_grad_rule(use: OpUse) -> GradRule | None:
    """Run the maker on a description whose variables are named by their places."""
    info = use.info
    attrs = {
        name: to_stored(info.proto.attrs[name], value)
        for name, value in use.attrs.items()
        if value is not REQUIRED
    }
    for name in use.attrs.keys() - attrs.keys():  # only an input gives these
        attrs[name] = to_stored(info.proto.attrs[name], use.values[name])
    inputs = _named(use.slots, 0)
    outputs = _named(use.output_slots, len(use.slots))
    grad_ops = info.grad_ops(OpDesc(info.type, inputs, outputs, attrs))
    if not grad_ops:
        return None
    (grad_op,) = grad_ops
    if grad_op.type not in info.registry:
        raise MissingImplementationError(
            f"{info.name}: its gradient needs op {grad_op.type!r}, which is missing"
            " from the generated package"
        )
    grad_info = info.registry[grad_op.type]
    reads = tuple(_reads(grad_info, grad_op))
    return GradRule(
        grad_info,
        reads,
        _attrs(grad_info, grad_op, use),
        {slot: list(map(_place, names)) for slot, names in grad_op.outputs.items()},
        tuple({r.place for r in reads if r.needs_data and not r.is_grad}),
    )


def differentiable_inputs(use: OpUse) -> frozenset[int]:
    """The inputs that a gradient must reach, even if the YAML cannot take it there."""
    info = use.info
    if not any(meta.dtype in DIFFERENTIABLE for meta in use.output_metas):
        return frozenset()
    if use.grad_rule is not None:
        return frozenset(p for places in use.grad_rule.writes.values() for p in places)
    if not info.is_grad_op:  # an op without `backward` is a constant, as in Paddle
        return frozenset()
    return frozenset(
        place
        for place, slot in enumerate(use.slots)
        if slot not in info.carriers and slot not in info.no_need_buffer
    )


def _named(slots: Sequence[str], start: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for place, slot in enumerate(slots, start):
        names.setdefault(slot, []).append(str(place))
    return names


def _place(name: str) -> int:
    return int(name.removesuffix(GRAD))


def _reads(info: OpInfo, grad_op: OpDesc) -> Iterable[Read]:
    for slot, names in grad_op.inputs.items():
        if not names:
            continue
        if slot not in info.proto.inputs:
            raise ImplementationError(
                f"a grad op maker sets input {slot!r}, which {info.type} does not have"
            )
        declared = info.proto.inputs[slot]
        may_be_absent = declared.dispensable and not declared.duplicable
        needs_data = slot not in info.no_need_buffer
        for name in names:
            is_grad = name.endswith(GRAD)
            yield Read(slot, _place(name), is_grad, needs_data, may_be_absent)


def _attrs(info: OpInfo, grad_op: OpDesc, use: OpUse) -> dict[str, Any]:
    attrs = info.defaults.copy()
    metas = use.metas + use.output_metas
    for name, attr in info.proto.attrs.items():
        if name not in grad_op.attrs:
            continue
        value = grad_op.attrs[name]
        if isinstance(value, DTypeOf):
            meta = None if value.variable is None else metas[_place(value.variable)]
            value = UNDEFINED_CODE if meta is None else CODE_OF_DTYPE[meta.dtype]
        attrs[name] = from_stored(attr, value)
    return attrs
