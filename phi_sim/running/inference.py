"""An op with checked arguments: its signature, and its inferred outputs."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from phi_sim.registry.decorators import running_in
from phi_sim.registry.ops import RegisteredOp
from phi_sim.schema.attributes import (
    TensorAttr,
    check_holder,
    check_of,
    to_stored,
    unknown_value,
)
from phi_sim.schema.proto import REQUIRED, AttrProto, Constant, spans
from phi_sim.schema.signature import KernelSignature
from phi_sim.values.convert import show
from phi_sim.values.errors import ImplementationError
from phi_sim.values.meta import UNKNOWN, Buffer, TensorMeta, meta_of
from phi_sim.values.trace import trace


@dataclass(eq=False)
class InferredOp:
    """`slots[i]` is the input that `metas[i]` belongs to, and likewise for outputs."""

    info: RegisteredOp
    slots: tuple[str, ...]
    metas: tuple[TensorMeta, ...]
    attrs: dict[str, Any]
    signature: KernelSignature
    values: dict[str, Any]  # what infer-meta may take: inputs' metas and attributes
    output_slots: tuple[str, ...]
    output_metas: tuple[TensorMeta, ...]

    def stored_attrs(self) -> dict[str, Any]:
        """The attributes that are set, in the form that an `OpDesc` stores."""
        return {
            name: to_stored(self.info.attrs[name], value)
            for name, value in self.attrs.items()
            if value is not REQUIRED
        }

    @cached_property
    def depends_on_data(self) -> bool:
        """Whether some size of an output is known only once the kernel has run."""
        return any(
            -1 in meta.shape or (meta.kind == "nested" and meta.members is None)
            for meta in self.output_metas
        )


def infer(
    info: RegisteredOp,
    slots: Sequence[str],
    data: Sequence[Buffer | TensorMeta],
    attrs: Mapping[str, Any],
    *,
    is_runtime: bool,
) -> InferredOp:
    """Check the arguments against the proto, choose a signature, infer the outputs."""
    info.require_implementation(kernel=is_runtime)
    metas = tuple(map(meta_of, data))
    given = {slot: list(data[span]) for slot, span in spans(slots).items()}
    values = _check_inputs(info, {s: list(map(meta_of, v)) for s, v in given.items()})
    assert info.infer_meta is not None
    kinds = {slot: meta_of(buffers[0]).kind for slot, buffers in given.items()}
    signature = info.choose_signature(kinds, is_runtime=is_runtime)
    _check_signature(info, signature)
    trace.debug("%s: signature %s", info.type, signature)
    for attr in info.attrs.values():
        carrier = _carrier_of(info, attr, signature, given, is_runtime)
        read = _value_at_run_time if is_runtime else _value_in_program
        values[attr.name] = read(info, attr, attrs[attr.name], carrier, given)

    library, params = info.registry.library, info.infer_meta.params
    arguments = [p.value if isinstance(p, Constant) else values[p] for p in params]
    result = running_in(library, library.get_infer_meta(info.infer_meta.func))(
        *arguments
    )
    outputs = _flatten(info, result)
    if trace.isEnabledFor(logging.DEBUG):
        listed = ", ".join(f"{slot} {meta}" for slot, meta in outputs)
        trace.debug("%s: %s gives %s", info.type, info.infer_meta.func, listed)
    output_slots, output_metas = zip(*outputs, strict=True) if outputs else ((), ())
    return InferredOp(
        info,
        tuple(slots),
        metas,
        dict(attrs),
        signature,
        values,
        output_slots,
        output_metas,
    )


def per_output(info: RegisteredOp, result: Any, author: str) -> Sequence[Any]:
    """What a kernel or an infer-meta function returned, as one entry per output."""
    outputs = list(info.proto.outputs.values())
    is_tuple = isinstance(result, tuple) and len(result) == len(outputs)
    if len(outputs) == 1 and (outputs[0].duplicable or not is_tuple):
        return [result]
    if not is_tuple:
        names = ", ".join(output.arg for output in outputs)
        raise ImplementationError(
            f"{author} must return a tuple ({names}); got {show(result)}"
        )
    return list(result)


def _check_inputs(
    info: RegisteredOp, given: dict[str, list[TensorMeta]]
) -> dict[str, Any]:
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
                attr = info.attrs[declared.carries]
                check_holder(attr, meta, entry=declared.duplicable)
            elif meta.kind != kind:
                raise TypeError(
                    f"{declared.arg} must be a {kind} tensor; got a {meta.kind} one,"
                    f" {meta.dtype}{list(meta.shape)}"
                )
        values[slot] = metas if declared.duplicable else metas[0]
    return values


def _check_signature(info: RegisteredOp, signature: KernelSignature) -> None:
    proto = info.proto
    for name in (*signature.inputs, *signature.attrs):
        if name not in proto.inputs and name not in info.attrs:
            raise ImplementationError(
                f"the signature names {name!r}, which is not one of the op's arguments:"
                f" {', '.join([*proto.inputs, *proto.attrs])}"
            )
    if list(signature.outputs) != list(proto.outputs):
        raise ImplementationError(
            f"the signature's outputs must be {list(proto.outputs)};"
            f" got {signature.outputs}"
        )


def _carrier_of(
    info: RegisteredOp,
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
            f"input {offered[0]} gives {attr.name}, but the signature ignores it:"
            f" {signature}"
        )
    return chosen or next(iter(offered), None)


def _value_at_run_time(
    info: RegisteredOp,
    attr: AttrProto,
    value: Any,
    carrier: str | None,
    given: Mapping[str, list[Any]],
) -> Any:
    if carrier is not None:
        is_list = info.proto.inputs[carrier].duplicable
        return check_of(attr)(attr, given[carrier] if is_list else given[carrier][0])
    if any(v is UNKNOWN for v in (value if isinstance(value, tuple) else [value])):
        raise ImplementationError(
            f"{attr.arg} is held by a tensor that the grad op maker did not pass on;"
            " give the attribute the same tensor inputs in both ops' compat entries"
        )
    return _required(attr, value)


def _value_in_program(
    info: RegisteredOp,
    attr: AttrProto,
    value: Any,
    carrier: str | None,
    given: Mapping[str, list[Any]],
) -> Any:
    """An attribute's value before run time, with UNKNOWN for what tensors hold."""
    if carrier is None:
        in_tensors = isinstance(value, TensorAttr)
        return value.unknown(attr) if in_tensors else _required(attr, value)
    if not info.proto.inputs[carrier].duplicable:
        return unknown_value(attr, given[carrier][0])
    # With a list input, the attribute has the list's ints, and -1 for its tensors.
    count = len(given[carrier])
    if not (isinstance(value, tuple) and len(value) == count and -1 in value):
        return (UNKNOWN,) * count
    if any(entry is UNKNOWN for entry in value):
        return value
    return tuple(UNKNOWN if entry == -1 else entry for entry in value)


def _required(attr: AttrProto, value: Any) -> Any:
    if value is REQUIRED:
        raise ValueError(f"attribute {attr.name} has no default and is not set")
    return value


def _flatten(info: RegisteredOp, result: Any) -> list[tuple[str, TensorMeta]]:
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
