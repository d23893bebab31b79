"""Ops on nested tensors."""

from __future__ import annotations

from phi_sim.core import TensorMeta, register_infer_meta
from phi_sim.core.dtypes import Number
from phi_sim.core.meta import Shape

from .checks import require_fit, require_sizes


@register_infer_meta("ToPaddedTensorInferMeta")
def to_padded_tensor(x: TensorMeta, padding: Number, output_size: Shape) -> TensorMeta:
    require_fit("padding", padding, x.dtype)
    if not output_size:
        return TensorMeta(x.shape, x.dtype)
    require_sizes("output_size", output_size)
    given = f"{list(x.shape)}; got {list(output_size)}"
    if len(output_size) != x.ndim:
        raise ValueError(f"output_size must have the rank of the padded shape, {given}")
    if any(-1 < size < least for size, least in zip(output_size, x.shape, strict=True)):
        raise ValueError(f"output_size must be at least the padded shape, {given}")
    return TensorMeta(output_size, x.dtype)
