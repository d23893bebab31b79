"""The choice of a kernel by (backend, layout, dtype)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from phi_sim.registry.devices import Device, find_device
from phi_sim.registry.library import Function
from phi_sim.schema.proto import Constant
from phi_sim.values.dtypes import DType, as_dtype, promote_types
from phi_sim.values.kernel_key import ANY, KernelKey
from phi_sim.values.meta import TensorMeta
from phi_sim.values.trace import trace

from .inference import InferredOp


def choose_kernel(op: InferredOp, device: Device) -> tuple[KernelKey, Function]:
    """The kernel, and the key that it is registered under."""
    name, library = op.signature.kernel, op.info.registry.library
    wanted = kernel_key(op, device)
    key, kernel = library.choose_kernel(name, wanted, fall_back=not device.strict)
    if key.backend in (wanted.backend, ANY):
        trace.debug("%s: kernel %s %s", op.info.type, name, key)
    else:
        message = "%s: no kernel for %s; fallback to kernel %s %s"
        trace.debug(message, op.info.type, wanted, name, key)
    return key, kernel


def kernel_key(op: InferredOp, device: Device) -> KernelKey:
    choice = op.info.kernel
    assert choice is not None
    # Tensors all lie on the current device, in no particular layout.
    place = next(_candidates(op, choice.backend), None)
    if isinstance(place, str):
        device = find_device(place, device.strict)
    layout = next(_candidates(op, choice.layout), None)
    layout = layout.upper() if isinstance(layout, str) else ANY
    return KernelKey(device.backend, layout, _dtype(op))


def _dtype(op: InferredOp) -> DType:
    choice = op.info.kernel
    assert choice is not None
    found = next(_candidates(op, choice.data_type), None)
    if found is None:
        found = _implied_input(op)
    if found is None:
        found = op.output_metas[0] if op.output_metas else "float32"
    dtype = found.dtype if isinstance(found, TensorMeta) else as_dtype(found)
    promoted = [meta.dtype for meta in _candidates(op, choice.promote)]
    if any(each.kind == "c" for each in promoted):
        dtype = reduce(promote_types, promoted)
    return promote_types(dtype, np.dtype("complex64")) if choice.to_complex else dtype


def _implied_input(op: InferredOp) -> TensorMeta | None:
    """The input that gives the dtype where no `data_type` does.

    The generator now lists several inputs itself. For an older package it is Paddle's
    choice: the last input, or a grad op's last by name. Such a package was written for
    the first input, though, which stands in if Paddle's has no kernel.
    """
    slots = [slot for slot, each in op.info.proto.inputs.items() if not each.carries]
    in_paddle = reversed(sorted(slots) if op.info.is_grad_op else slots)
    last: TensorMeta | None = next(_candidates(op, list(in_paddle)), None)
    if last is None or len(slots) == 1:
        return last
    keys = op.info.registry.library.kernels(op.signature.kernel)
    has_kernel = any(key.dtype == last.dtype for key in keys)
    return last if has_kernel else next(_candidates(op, slots))


def _candidates(op: InferredOp, names: Sequence[str | Constant]) -> Iterator[Any]:
    """The values of those arguments that are given; of a list, its first."""
    for name in names:
        value = name.value if isinstance(name, Constant) else op.values[name]
        if value is not None:
            yield value[0] if isinstance(value, list) else value
