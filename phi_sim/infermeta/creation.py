"""Ops without tensor inputs."""

from __future__ import annotations

import math

from phi_sim.core import UNKNOWN, DType, TensorMeta, register_infer_meta
from phi_sim.core.dtypes import Number, category
from phi_sim.core.meta import Shape

from .checks import require_fit, require_sizes


@register_infer_meta("CreateInferMeta")
def create(shape: Shape, dtype: DType | None) -> TensorMeta:
    require_sizes("shape", shape)
    if dtype is None:
        raise TypeError("dtype must name a dtype; got None")
    return TensorMeta(shape, dtype)


@register_infer_meta("FullInferMeta")
def full(shape: Shape, value: Number, dtype: DType | None) -> TensorMeta:
    out = create(shape, dtype)
    if value is UNKNOWN or out.dtype.kind == "b":
        return out
    if category(out.dtype) == 1 and isinstance(value, float) and math.isfinite(value):
        value = math.trunc(value)
    require_fit("value", value, out.dtype)
    return out
