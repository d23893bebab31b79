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
    # Tensors are all on the current device, in no particular layout.
    place = next(_candidates(op, choice.backend), None)
    if isinstance(place, str):
        device = find_device(place, device.strict)
    layout = next(_candidates(op, choice.layout), None)
    layout = layout.upper() if isinstance(layout, str) else ANY
    return KernelKey(device.backend, layout, _dtype(op))


def _dtype(op: InferredOp) -> DType:
    """The dtype of the first argument in `data_type` that is given, else the output's."""
    choice = op.info.kernel
    assert choice is not None
    found = next(_candidates(op, choice.data_type), None)
    if found is None:
        found = next(_candidates(op, _released_data_type(op)), None)
    if found is None:
        found = op.output_metas[0] if op.output_metas else "float32"
    dtype = found.dtype if isinstance(found, TensorMeta) else as_dtype(found)
    promoted = [meta.dtype for meta in _candidates(op, choice.promote)]
    if any(other.kind == "c" for other in promoted):
        dtype = reduce(promote_types, promoted)
    return promote_types(dtype, np.dtype("complex64")) if choice.to_complex else dtype


def _released_data_type(op: InferredOp) -> list[str]:
    """`data_type` for a package of an earlier release, which could leave it out.

    Paddle takes the last input, or a grad op's last by name. The first release took the
    first input, so that is used if there is no kernel for Paddle's choice.
    """
    slots = [slot for slot in op.info.proto.inputs if slot not in op.info.carriers]
    in_paddle = (sorted(slots) if op.info.is_grad_op else slots)[::-1]
    dtypes = {
        key.dtype for key in op.info.registry.library.kernels(op.signature.kernel)
    }
    last = next(_candidates(op, in_paddle), None)
    return in_paddle if last and last.dtype in dtypes else slots


def _candidates(op: InferredOp, names: Sequence[str | Constant]) -> Iterator[Any]:
    """The values of those arguments that are given; of a list, its first."""
    for name in names:
        value = name.value if isinstance(name, Constant) else op.values[name]
        if value is not None:
            yield value[0] if isinstance(value, list) else value
