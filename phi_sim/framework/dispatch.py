"""The choice of a kernel by (backend, layout, dtype)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from phi_sim.core.device import Device, find_device
from phi_sim.core.dtypes import DType, as_dtype, promote_types
from phi_sim.core.meta import TensorMeta
from phi_sim.core.registry import ANY, KernelKey, find_kernel
from phi_sim.core.tables import Function
from phi_sim.core.trace import trace

from .proto import Constant
from .use import OpUse


def choose_kernel(use: OpUse, device: Device) -> tuple[KernelKey, Function]:
    """The kernel, and the key that it is registered under."""
    name = use.signature.kernel
    wanted = kernel_key(use, device)
    key, kernel = find_kernel(name, wanted, fall_back=not device.strict)
    if key.backend in (wanted.backend, ANY):
        trace.debug("%s: kernel %s %s", use.info.type, name, key)
    else:
        message = "%s: no kernel for %s; fallback to kernel %s %s"
        trace.debug(message, use.info.type, wanted, name, key)
    return key, kernel


def kernel_key(use: OpUse, device: Device) -> KernelKey:
    choice = use.info.kernel
    assert choice is not None
    # Tensors all lie on the current device, in no particular layout.
    place = next(_candidates(use, choice.backend), None)
    if isinstance(place, str):
        device = find_device(place, device.strict)
    layout = next(_candidates(use, choice.layout), None)
    layout = layout.upper() if isinstance(layout, str) else ANY
    return KernelKey(device.backend, layout, _dtype(use))


def _dtype(use: OpUse) -> DType:
    choice = use.info.kernel
    assert choice is not None
    inputs = [name for name, each in use.info.proto.inputs.items() if not each.carries]
    found = next(_candidates(use, [*choice.data_type, *inputs]), None)
    if found is None:
        found = use.output_metas[0] if use.output_metas else "float32"
    dtype = found.dtype if isinstance(found, TensorMeta) else as_dtype(found)
    promoted = [meta.dtype for meta in _candidates(use, choice.promote)]
    if any(each.kind == "c" for each in promoted):
        dtype = reduce(promote_types, promoted)
    return promote_types(dtype, np.dtype("complex64")) if choice.to_complex else dtype


def _candidates(use: OpUse, names: Sequence[str | Constant]) -> Iterator[Any]:
    """The values of those arguments that are given; of a list, its first."""
    for name in names:
        value = name.value if isinstance(name, Constant) else use.values[name]
        if value is not None:
            yield value[0] if isinstance(value, list) else value
