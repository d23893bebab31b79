"""The one way to run an op: `prepare(...)` gives a step, and `run` calls its kernel."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Sequence
from functools import lru_cache
from logging import DEBUG
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from phi_sim.core.convert import show
from phi_sim.core.device import Device, current_device
from phi_sim.core.errors import (
    GradientError,
    ImplementationError,
    MissingImplementationError,
    blame,
)
from phi_sim.core.memory import require_room
from phi_sim.core.meta import NestedArray, TensorMeta, meta_of
from phi_sim.core.tables import Function, derived
from phi_sim.core.trace import trace

from .dispatch import choose_kernel
from .proto import Constant, spans
from .use import OpUse, infer, per_output

if TYPE_CHECKING:
    from .info import OpInfo

MAX_STEPS = 4096
OP_ERRORS = (
    TypeError,
    ValueError,
    OverflowError,
    ImplementationError,
    MissingImplementationError,
)


def prepare(
    info: OpInfo, slots: Sequence[str], data: list[Any], attrs: dict[str, Any]
) -> Step:
    """Check, infer and dispatch, or recall the step that did so for equal arguments.

    `data` holds arrays, nested arrays, or metas where no buffer is needed.
    """
    device = current_device()
    key = [info, device, *slots, *attrs.values()]
    for each in data:
        key.append(each.shape)
        key.append(each.dtype)
        if type(each) is not ndarray:
            key.append((type(each), meta_of(each).members))
    for name in info.inexact_attrs:  # 1 equals 1.0 and True, and 0.0 equals -0.0
        key.append(repr(attrs[name]))
    if not info.carriers.isdisjoint(slots):
        key += [
            each.tobytes()
            for slot, each in zip(slots, data, strict=True)
            if slot in info.carriers and type(each) is ndarray
        ]
    frozen = tuple(key)
    step: Step | None = derived.get(frozen)
    if step is None or trace.isEnabledFor(DEBUG):
        try:
            step = Step(infer(info, slots, data, attrs, is_runtime=True), data, device)
        except OP_ERRORS as error:
            blame(info.name, error)
            raise
        remember(frozen, step)
    return step


def remember(key: tuple[Any, ...], step: Step) -> None:
    if len(derived) >= MAX_STEPS:
        derived.clear()
    derived[key] = step


class Step:
    """A kernel with all its arguments but the inputs' data."""

    def __init__(self, use: OpUse, data: list[Any], device: Device) -> None:
        info = use.info
        assert info.kernel is not None
        self.use = use
        self.key, self.kernel = choose_kernel(use, device)
        self._takes_wanted = _takes_wanted(self.kernel)
        for slot, meta in zip(use.output_slots, use.output_metas, strict=True):
            if slot not in info.view.values():
                require_room(meta, info.proto.outputs[slot].arg)

        params: list[str | Constant] = [*use.signature.inputs, *use.signature.attrs]
        for position, param in enumerate(info.kernel.params):
            if isinstance(param, Constant):
                params.insert(position, param)
        self._arguments = [self._argument(param) for param in params]
        self._feeds: list[tuple[int, Any]] = []
        for slot, span in spans(use.slots).items():
            if slot not in use.signature.inputs or slot in info.no_need_buffer:
                continue
            if any(isinstance(each, TensorMeta) for each in data[span]):
                raise GradientError(
                    f"{info.name}: the data of {info.proto.inputs[slot].arg} is needed,"
                    " but the no_need_buffer of an earlier grad op has freed it"
                )
            is_list = info.proto.inputs[slot].duplicable
            self._feeds.append((params.index(slot), span if is_list else span.start))
        # What follows the data, where the kernel takes that just as it comes.
        in_order = self._feeds == [(place, place) for place in range(len(data))]
        self._tail = self._arguments[len(data) :] if in_order else None

        self._shape = self._dtype = None  # of the result, if it is one dense array
        if len(info.proto.outputs) == len(use.output_metas) == 1:
            (declared,), (meta,) = info.proto.outputs.values(), use.output_metas
            if meta.kind == "dense" and not declared.duplicable:
                self._shape, self._dtype = meta.shape, meta.dtype

    def run(self, data: list[Any], wanted: Collection[str] | None = None) -> list[Any]:
        """The results, as `use.output_slots`; a meta for each that is not wanted."""
        if self._tail is not None:
            arguments = data + self._tail
        else:
            arguments = self._arguments.copy()
            for position, source in self._feeds:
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
            blame(self.use.info.name, error)
            raise

    def _argument(self, param: str | Constant) -> Any:
        if isinstance(param, Constant):
            return param.value
        declared = self.use.info.proto.inputs.get(param)
        return self.use.values[(declared and declared.carries) or param]

    def _mask(self, wanted: Collection[str] | None) -> tuple[bool, ...]:
        present = self.use.output_slots
        return tuple(
            slot in present and (wanted is None or slot in wanted)
            for slot in self.use.info.proto.outputs
        )

    def _collect(self, result: Any, wanted: Collection[str] | None) -> list[Any]:
        use = self.use
        outputs = use.info.proto.outputs
        author = f"kernel {use.signature.kernel!r}"
        entries = dict(zip(outputs, per_output(use.info, result, author), strict=True))
        results: list[Any] = []
        for slot, span in spans(use.output_slots).items():
            metas, entry = use.output_metas[span], entries[slot]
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
        assert self.use.info.infer_meta is not None
        raise ImplementationError(
            f"kernel {self.use.signature.kernel!r} {self.key} returned"
            f" {meta_of(value) if is_data else show(value)} for {output}, but"
            f" {self.use.info.infer_meta.func} inferred {meta}"
        )


@lru_cache(maxsize=1024)
def _takes_wanted(kernel: Function) -> bool:
    try:
        parameter = inspect.signature(kernel).parameters.get("wanted")
    except ValueError:  # a function written in C
        return False
    return parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
