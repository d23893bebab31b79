"""A kernel that is ready for its inputs' data, and the one cache of such calls.

A small op would spend most of its time on checks. Their outcome depends only on the
inputs' shapes and dtypes and on the attributes, so it is cached by those.
"""

from __future__ import annotations

import inspect
from collections.abc import Collection, Sequence
from functools import lru_cache
from logging import DEBUG
from typing import Any

import numpy as np
from numpy import ndarray

from phi_sim.registry.decorators import running_in
from phi_sim.registry.devices import Device, current_device
from phi_sim.registry.library import Function, on_change
from phi_sim.registry.ops import RegisteredOp
from phi_sim.registry.projects import BUILT_IN_OPS
from phi_sim.schema.proto import Constant, spans
from phi_sim.values.convert import show
from phi_sim.values.errors import (
    OP_ERRORS,
    GradientError,
    ImplementationError,
    name_the_op,
    naming_the_op,
)
from phi_sim.values.kernel_key import CPU
from phi_sim.values.memory import require_memory
from phi_sim.values.meta import NestedArray, TensorMeta, meta_of
from phi_sim.values.trace import trace

from .dispatch import choose_kernel
from .inference import InferredOp, infer, per_output

MAX_PREPARED = 4096

_prepared: dict[tuple[Any, ...], KernelCall] = {}
on_change.append(_prepared.clear)


def prepare(
    info: RegisteredOp, slots: Sequence[str], data: list[Any], attrs: dict[str, Any]
) -> KernelCall:
    """Check, infer and dispatch, or reuse the result for equal arguments.

    `data` holds arrays, nested arrays, or metas where no buffer is needed.
    """
    device = current_device()
    parts = [info, device, *slots, *attrs.values()]
    for buffer in data:
        parts.append(buffer.shape)
        parts.append(buffer.dtype)
        if type(buffer) is not ndarray:
            parts.append((type(buffer), meta_of(buffer).members))
    for name in info.inexact_attrs:  # 1 equals 1.0 and True, and 0.0 equals -0.0
        parts.append(repr(attrs[name]))
    if not info.carriers.isdisjoint(slots):  # infer-meta reads their data
        parts += [
            buffer.tobytes()
            for slot, buffer in zip(slots, data, strict=True)
            if slot in info.carriers and type(buffer) is ndarray
        ]
    call = _prepared.get(key := tuple(parts))
    if call is None or trace.isEnabledFor(DEBUG):
        with naming_the_op(info.name):
            op = infer(info, slots, data, attrs, is_runtime=True)
            call = KernelCall(op, data, device)
        if len(_prepared) >= MAX_PREPARED:
            _prepared.clear()
        _prepared[key] = call
    return call


class KernelCall:
    """A kernel with all its arguments but the inputs' data."""

    def __init__(self, op: InferredOp, data: list[Any], device: Device) -> None:
        info = op.info
        assert info.kernel is not None
        self.op = op
        self.key, self.kernel = choose_kernel(op, device)
        self._takes_wanted = _takes_wanted(self.kernel)
        # A kernel may delegate through `get_kernel`. The built-in CPU kernels do not.
        if info.registry.library is not BUILT_IN_OPS or self.key.backend != CPU:
            self.kernel = running_in(info.registry.library, self.kernel)
        for slot, meta in zip(op.output_slots, op.output_metas, strict=True):
            if slot not in info.view.values():
                require_memory(meta, info.proto.outputs[slot].arg)

        params: list[str | Constant] = [*op.signature.inputs, *op.signature.attrs]
        for position, param in enumerate(info.kernel.params):
            if isinstance(param, Constant):
                params.insert(position, param)
        self._arguments = [self._argument(param) for param in params]
        # Where each input's data goes among the arguments, and where it comes from.
        self._data_places: list[tuple[int, Any]] = []
        for slot, span in spans(op.slots).items():
            if slot not in op.signature.inputs or slot in info.no_need_buffer:
                continue
            if any(isinstance(buffer, TensorMeta) for buffer in data[span]):
                raise GradientError(
                    f"{info.name}: the data of {info.proto.inputs[slot].arg} is needed,"
                    " but the no_need_buffer of an earlier grad op has freed it"
                )
            is_list = info.proto.inputs[slot].duplicable
            self._data_places.append(
                (params.index(slot), span if is_list else span.start)
            )
        # Most kernels take all the data first and in order, and then these arguments.
        in_order = self._data_places == [(place, place) for place in range(len(data))]
        self._after_data = self._arguments[len(data) :] if in_order else None

        self._shape = self._dtype = None  # of the result, if it is one dense array
        if len(info.proto.outputs) == len(op.output_metas) == 1:
            (declared,), (meta,) = info.proto.outputs.values(), op.output_metas
            if meta.kind == "dense" and not declared.duplicable:
                self._shape, self._dtype = meta.shape, meta.dtype

    def run(self, data: list[Any], wanted: Collection[str] | None = None) -> list[Any]:
        """The results in the order of `op.output_slots`. An unwanted one is a meta."""
        if self._after_data is not None:
            arguments = data + self._after_data
        else:
            arguments = self._arguments.copy()
            for position, source in self._data_places:
                arguments[position] = data[source]
        try:
            if self._takes_wanted:
                result = self.kernel(*arguments, wanted=self._mask(wanted))
            else:
                result = self.kernel(*arguments)
            if (
                type(result) is ndarray
                and result.shape == self._shape
                and result.dtype is self._dtype
            ):
                return [result]
            return self._collect(result, wanted)
        except OP_ERRORS as error:
            name_the_op(self.op.info.name, error)
            raise

    def _argument(self, param: str | Constant) -> Any:
        if isinstance(param, Constant):
            return param.value
        declared = self.op.info.proto.inputs.get(param)
        return self.op.values[(declared and declared.carries) or param]

    def _mask(self, wanted: Collection[str] | None) -> tuple[bool, ...]:
        present = self.op.output_slots
        return tuple(
            slot in present and (wanted is None or slot in wanted)
            for slot in self.op.info.proto.outputs
        )

    def _collect(self, result: Any, wanted: Collection[str] | None) -> list[Any]:
        op = self.op
        outputs = op.info.proto.outputs
        author = f"kernel {op.signature.kernel!r}"
        entries = dict(zip(outputs, per_output(op.info, result, author), strict=True))
        results: list[Any] = []
        for slot, span in spans(op.output_slots).items():
            metas, entry = op.output_metas[span], entries[slot]
            if wanted is not None and slot not in wanted:
                results += metas
                continue
            if not outputs[slot].duplicable:
                entry = [entry]
            elif not isinstance(entry, (list, tuple)) or len(entry) != len(metas):
                raise ImplementationError(
                    f"{author} must return a list of {len(metas)} arrays for"
                    f" {outputs[slot].arg}; got {show(entry)}"
                )
            for value, meta in zip(entry, metas, strict=True):
                results.append(self._checked(value, meta, outputs[slot].arg))
        return results

    def _checked(self, value: Any, meta: TensorMeta, output: str) -> Any:
        if isinstance(value, (np.generic, ndarray)):
            value = np.asarray(value)
        is_data = isinstance(value, (ndarray, NestedArray))
        if is_data and meta.describes(meta_of(value)):
            return value
        assert self.op.info.infer_meta is not None
        raise ImplementationError(
            f"kernel {self.op.signature.kernel!r} {self.key} returned"
            f" {meta_of(value) if is_data else show(value)} for {output}, but"
            f" {self.op.info.infer_meta.func} inferred {meta}"
        )


@lru_cache(maxsize=1024)
def _takes_wanted(kernel: Function) -> bool:
    try:
        parameter = inspect.signature(kernel).parameters.get("wanted")
    except ValueError:  # a function written in C
        return False
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
