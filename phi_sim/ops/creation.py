"""Ops without tensor inputs."""

from __future__ import annotations

import math

import numpy as np

from phi_sim.core import ALL_DTYPES, UNKNOWN, Array, DType, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.dtypes import Number, category
from phi_sim.values.meta import Shape

from . import library
from ._broadcasting import broadcast_copy
from ._checks import require_dtype, require_fit, require_sizes
from ._numbers import constant


@library.register_infer_meta("CreateInferMeta")
def create_meta(shape: Shape, dtype: DType | None) -> TensorMeta:
    require_sizes("shape", shape)
    return TensorMeta(shape, require_dtype(dtype))


@library.register_infer_meta("FullInferMeta")
def full_meta(shape: Shape, value: Number, dtype: DType | None) -> TensorMeta:
    out = create_meta(shape, dtype)
    if value is UNKNOWN or out.dtype.kind == "b":
        return out
    if category(out.dtype) == 1 and isinstance(value, float) and math.isfinite(value):
        value = math.trunc(value)
    require_fit("value", value, out.dtype)
    return out


@library.register_kernel("full", ALL_DTYPES)
def full(shape: Shape, value: Number, dtype: DType) -> Array:
    return broadcast_copy(constant(value, dtype), shape)


@register_reference("full")
def full_reference(
    shape: Shape, value: Number, dtype: DType | str = "float32"
) -> Array:
    return np.full(shape, value, dtype)


@register_samples("full")
def full_samples() -> Samples:
    yield {"shape": [2, 3], "value": 1}
    yield {"shape": [], "value": 2.5, "dtype": "float64"}
