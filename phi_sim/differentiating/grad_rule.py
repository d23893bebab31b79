"""What a generated grad op maker asks for, by position rather than by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from phi_sim.registry.library import BUILT_IN, Function
from phi_sim.registry.ops import RegisteredOp
from phi_sim.registry.projects import BUILT_IN_OPS
from phi_sim.running.inference import InferredOp
from phi_sim.schema.attributes import from_stored, to_stored
from phi_sim.schema.desc import GRAD, DTypeOf, OpDesc
from phi_sim.values.dtypes import CODE_OF_DTYPE, DIFFERENTIABLE, UNDEFINED_CODE
from phi_sim.values.errors import ImplementationError, MissingImplementationError


class GradInput(NamedTuple):
    """One operand of the grad op."""

    slot: str
    place: int  # among the forward op's inputs, then its outputs
    is_grad: bool  # the gradient of that output, and not the value
    needs_data: bool
    may_be_absent: bool


@dataclass(frozen=True, slots=True)
class GradRule:
    """The grad op of an inferred op."""

    info: RegisteredOp
    reads: tuple[GradInput, ...]
    attrs: dict[str, Any]
    writes: dict[str, list[int]]  # the forward inputs whose gradients an output holds


class Gradient(NamedTuple):
    """How gradients flow through an op."""

    rule: GradRule | None = None
    # The positions of the inputs that need a gradient, even if no rule computes it.
    inputs: frozenset[int] = frozenset()
    # The inputs and the outputs whose data is needed for that.
    saved_inputs: tuple[int, ...] = ()
    saved_outputs: tuple[int, ...] = ()
    composite: Function | None = None  # used instead of a rule


_gradients: WeakKeyDictionary[InferredOp, Gradient] = WeakKeyDictionary()


def gradient_of(op: InferredOp) -> Gradient:
    """Computed once for each inferred op. Equal calls share the result."""
    found = _gradients.get(op)
    if found is None:
        found = _gradients[op] = _gradient(op)
    return found


def _gradient(op: InferredOp) -> Gradient:
    info, count = op.info, len(op.slots)
    if not any(meta.dtype in DIFFERENTIABLE for meta in op.output_metas):
        return Gradient()
    if rule := grad_rule(op):
        inputs = frozenset(p for places in rule.writes.values() for p in places)
        saved = {r.place for r in rule.reads if r.needs_data and not r.is_grad}
        outputs = tuple(place - count for place in saved if place >= count)
        return Gradient(rule, inputs, tuple(p for p in saved if p < count), outputs)
    if not info.is_grad_op:  # an op without `backward` is a constant, as in Paddle
        return Gradient()
    constant = {*info.carriers, *info.no_need_buffer}
    places = tuple(place for place, slot in enumerate(op.slots) if slot not in constant)
    composite = find_composite(info)
    return Gradient(None, frozenset(places), places if composite else (), (), composite)


def find_composite(info: RegisteredOp) -> Function | None:
    """What a built-in grad op without `backward` computes, in terms of other ops.

    The function takes the generated package, then the kernel's parameters as operands.
    It is used only to differentiate the grad op.
    """
    is_built_in = info.registry.library is BUILT_IN_OPS
    return BUILT_IN.find("composite", info.name) if is_built_in else None


def grad_rule(op: InferredOp) -> GradRule | None:
    """Run the maker on a description whose variables are named by position."""
    info = op.info
    attrs = op.stored_attrs()
    for name in op.attrs.keys() - attrs.keys():  # only an input gives these
        attrs[name] = to_stored(info.attrs[name], op.values[name])
    inputs = _named(op.slots, 0)
    outputs = _named(op.output_slots, len(op.slots))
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
        _attrs(grad_info, grad_op, op),
        {slot: list(map(_place, names)) for slot, names in grad_op.outputs.items()},
    )


def _named(slots: Sequence[str], start: int) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for place, slot in enumerate(slots, start):
        names.setdefault(slot, []).append(str(place))
    return names


def _place(name: str) -> int:
    return int(name.removesuffix(GRAD))


def _reads(info: RegisteredOp, grad_op: OpDesc) -> Iterable[GradInput]:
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
            yield GradInput(slot, _place(name), is_grad, needs_data, may_be_absent)


def _attrs(info: RegisteredOp, grad_op: OpDesc, op: InferredOp) -> dict[str, Any]:
    attrs = info.defaults.copy()
    metas = op.metas + op.output_metas
    for name, attr in info.attrs.items():
        if name not in grad_op.attrs:
            continue
        value = grad_op.attrs[name]
        if isinstance(value, DTypeOf):
            meta = None if value.variable is None else metas[_place(value.variable)]
            value = UNDEFINED_CODE if meta is None else CODE_OF_DTYPE[meta.dtype]
        attrs[name] = from_stored(attr, value)
    return attrs
