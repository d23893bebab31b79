"""One use of an op, checked: its signature, its attributes and its inferred outputs."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from phi_sim.core.convert import show
from phi_sim.core.errors import ImplementationError
from phi_sim.core.meta import UNKNOWN, Buffer, TensorMeta, meta_of
from phi_sim.core.registry import get_infer_meta
from phi_sim.core.trace import trace

from .attributes import Held, check_holder, check_of, unknown_value
from .grad_rule import GradRule, differentiable_inputs, make_grad_rule
from .proto import REQUIRED, AttrProto, Constant, spans
from .signature import KernelSignature

if TYPE_CHECKING:
    from .info import OpInfo


@dataclass(eq=False)
class OpUse:
    """`slots[i]` is the input that `metas[i]` belongs to, and likewise for outputs."""

    info: OpInfo
    slots: tuple[str, ...]
    metas: tuple[TensorMeta, ...]
    attrs: dict[str, Any]
    signature: KernelSignature
    values: dict[str, Any]  # by name: inputs as metas, attributes from their form
    output_slots: tuple[str, ...]
    output_metas: tuple[TensorMeta, ...]

    @cached_property
    def grad_rule(self) -> GradRule | None:
        return make_grad_rule(self)

    @cached_property
    def differentiable_inputs(self) -> frozenset[int]:
        return differentiable_inputs(self)

    @cached_property
    def saved_outputs(self) -> list[int]:
        """The outputs whose data the grad op reads."""
        saved, count = self.grad_rule.saved if self.grad_rule else (), len(self.slots)
        return [place - count for place in saved if place >= count]

    @cached_property
    def depends_on_data(self) -> bool:
        """Whether some size of an output is known only once the kernel has run."""
        return any(
            -1 in meta.shape or (meta.kind == "nested" and meta.members is None)
            for meta in self.output_metas
        )


def infer(
    info: OpInfo,
    slots: Sequence[str],
    data: Sequence[Buffer | TensorMeta],
    attrs: Mapping[str, Any],
    *,
    is_runtime: bool,
) -> OpUse:
    """Check a use against the proto, choose its signature and infer its outputs."""
    info.require_implementation(kernel=is_runtime)
    metas = tuple(map(meta_of, data))
    given = {slot: list(data[span]) for slot, span in spans(slots).items()}
    values = _check_inputs(info, {s: list(map(meta_of, v)) for s, v in given.items()})
    assert info.infer_meta is not None
    kinds = {slot: meta_of(each[0]).kind for slot, each in given.items()}
    signature = info.choose_signature(kinds, is_runtime=is_runtime)
    _check_signature(info, signature)
    trace.debug("%s: signature %s", info.type, signature)
    for attr in info.proto.attrs.values():
        form = _form(info, attr, signature, given, is_runtime)
        read = _read if is_runtime else _foresee
        values[attr.name] = read(info, attr, attrs[attr.name], form, given)

    params = info.infer_meta.params
    arguments = [p.value if isinstance(p, Constant) else values[p] for p in params]
    result = get_infer_meta(info.infer_meta.func)(*arguments)
    outputs = _flatten(info, result)
    if trace.isEnabledFor(logging.DEBUG):
        listed = ", ".join(f"{slot} {meta}" for slot, meta in outputs)
        trace.debug("%s: %s gives %s", info.type, info.infer_meta.func, listed)
    output_slots, output_metas = zip(*outputs, strict=True) if outputs else ((), ())
    return OpUse(
        info,
        tuple(slots),
        metas,
        dict(attrs),
        signature,
        values,
        output_slots,
        output_metas,
    )


def per_output(info: OpInfo, result: Any, author: str) -> Sequence[Any]:
    """What a kernel or an infer-meta function returned, as one entry per output."""
    outputs = list(info.proto.outputs.values())
    is_tuple = isinstance(result, tuple) and len(result) == len(outputs)
    if len(outputs) == 1 and (outputs[0].duplicable or not is_tuple):
        return [result]
    if not is_tuple:
        names = ", ".join(each.arg for each in outputs)
        raise ImplementationError(
            f"{author} must return a tuple ({names}); got {show(result)}"
        )
    return list(result)


def _check_inputs(info: OpInfo, given: dict[str, list[TensorMeta]]) -> dict[str, Any]:
    """Each input as infer-meta functions take it: a meta, a list of them, or None."""
    values: dict[str, Any] = {}
    kinds = info.kernel.kinds if info.kernel else None
    for slot, declared in info.proto.inputs.items():
        metas = given.get(slot)
        if not metas:
            if not declared.dispensable:
                many = "at least one tensor" if declared.duplicable else "a tensor"
                raise ValueError(f"input {declared.arg} needs {many}; got none")
            values[slot] = None
            continue
        if len(metas) > 1 and not declared.duplicable:
            raise ValueError(f"input {declared.arg} takes one tensor; got {len(metas)}")
        kind = metas[0].kind if kinds is None else kinds.get(slot, "dense")
        for meta in metas:
            if declared.carries:
                attr = info.proto.attrs[declared.carries]
                check_holder(attr, meta, entry=declared.duplicable)
            elif meta.kind != kind:
                raise TypeError(
                    f"{declared.arg} must be a {kind} tensor; got a {meta.kind} one,"
                    f" {meta.dtype}{list(meta.shape)}"
                )
        values[slot] = metas if declared.duplicable else metas[0]
    return values


def _check_signature(info: OpInfo, signature: KernelSignature) -> None:
    proto = info.proto
    for name in (*signature.inputs, *signature.attrs):
        if name not in proto.inputs and name not in proto.attrs:
            raise ImplementationError(
                f"the signature names {name!r}, which is none of the op's arguments:"
                f" {', '.join([*proto.inputs, *proto.attrs])}"
            )
    if list(signature.outputs) != list(proto.outputs):
        raise ImplementationError(
            f"the signature's outputs must be {list(proto.outputs)};"
            f" got {signature.outputs}"
        )


def _form(
    info: OpInfo,
    attr: AttrProto,
    signature: KernelSignature,
    given: Mapping[str, Any],
    is_runtime: bool,
) -> str | None:
    """The input that gives `attr` its value, or None for the attribute itself."""
    offered = [c.name for c in info.proto.carriers(attr.name) if c.name in given]
    chosen = next((name for name in offered if name in signature.attrs), None)
    if chosen is None and offered and is_runtime and attr.name in signature.attrs:
        raise ImplementationError(
            f"input {offered[0]} stands for {attr.name}, but the signature ignores it:"
            f" {signature}"
        )
    return chosen or next(iter(offered), None)


def _read(
    info: OpInfo,
    attr: AttrProto,
    value: Any,
    form: str | None,
    given: Mapping[str, list[Any]],
) -> Any:
    """An attribute's value at run time."""
    if form is not None:
        is_list = info.proto.inputs[form].duplicable
        return check_of(attr)(attr, given[form] if is_list else given[form][0])
    if any(v is UNKNOWN for v in (value if isinstance(value, tuple) else [value])):
        raise ImplementationError(
            f"{attr.arg} is held by a tensor that the grad op maker did not pass on;"
            " give the attribute the same tensor inputs in both ops' compat entries"
        )
    return _required(attr, value)


def _foresee(
    info: OpInfo,
    attr: AttrProto,
    value: Any,
    form: str | None,
    given: Mapping[str, list[Any]],
) -> Any:
    """An attribute's value before run time, with UNKNOWN for what tensors hold."""
    if form is None:
        is_held = isinstance(value, Held)
        return value.unknown(attr) if is_held else _required(attr, value)
    if not info.proto.inputs[form].duplicable:
        return unknown_value(attr, given[form][0])
    # Beside a list input the attribute holds the list's ints, and -1 for its tensors.
    count = len(given[form])
    if not (isinstance(value, tuple) and len(value) == count and -1 in value):
        return (UNKNOWN,) * count
    if any(entry is UNKNOWN for entry in value):
        return value
    return tuple(UNKNOWN if entry == -1 else entry for entry in value)


def _required(attr: AttrProto, value: Any) -> Any:
    if value is REQUIRED:
        raise ValueError(f"attribute {attr.name} has no default and is not set")
    return value


def _flatten(info: OpInfo, result: Any) -> list[tuple[str, TensorMeta]]:
    assert info.infer_meta is not None
    author = f"infer-meta function {info.infer_meta.func!r}"
    outputs = []
    entries = per_output(info, result, author)
    for declared, entry in zip(info.proto.outputs.values(), entries, strict=True):
        if entry is None and (declared.dispensable or info.is_grad_op):
            continue
        is_list = isinstance(entry, (list, tuple))
        metas = entry if is_list else [entry]
        if is_list != declared.duplicable or not all(
            isinstance(meta, TensorMeta) for meta in metas
        ):
            expected = "a list of TensorMeta" if declared.duplicable else "a TensorMeta"
            raise ImplementationError(
                f"{author} must give {expected} for {declared.arg}; got {show(entry)}"
            )
        outputs += [(declared.name, meta) for meta in metas]
    return outputs
