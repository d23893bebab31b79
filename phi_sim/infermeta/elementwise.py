"""add, multiply, equal, scale and cast."""

from __future__ import annotations

import numpy as np

from phi_sim.core import (
    UNKNOWN,
    DType,
    TensorMeta,
    promote_types,
    register_infer_meta,
)
from phi_sim.core.dtypes import Number, category
from phi_sim.core.meta import Shape

from .tile import align


def broadcast(x: Shape, y: Shape) -> Shape:
    """NumPy's rule. An unknown size is taken to fit a known one."""
    shape = []
    for ours, theirs in zip(*align(x, y), strict=True):
        if ours == 1 or (ours == -1 and theirs != 1):
            shape.append(theirs)
        elif theirs in (ours, 1, -1):
            shape.append(ours)
        else:
            raise ValueError(
                f"x and y must broadcast together; got shapes {list(x)} and {list(y)}"
            )
    return tuple(shape)


@register_infer_meta("ElementwiseInferMeta")
def elementwise(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    return TensorMeta(broadcast(x.shape, y.shape), promote_types(x.dtype, y.dtype))


@register_infer_meta("CompareInferMeta")
def compare(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    return TensorMeta(broadcast(x.shape, y.shape), np.dtype(bool))


@register_infer_meta("ScaleInferMeta")
def scale(x: TensorMeta, scale: Number, bias: Number) -> TensorMeta:
    for name, value in ("scale", scale), ("bias", bias):
        if value is UNKNOWN:
            continue
        if value.imag and x.dtype.kind != "c":
            raise ValueError(f"{name} must be real, as x is {x.dtype}; got {value!r}")
        if category(x.dtype) == 1 and value.real % 1 != 0:
            raise ValueError(
                f"{name} must be a whole number, as x is {x.dtype}; got {value!r}"
            )
    return x


@register_infer_meta("CastInferMeta")
def cast(x: TensorMeta, dtype: DType | None) -> TensorMeta:
    if dtype is None:
        raise TypeError("dtype must name a dtype; got None")
    return TensorMeta(x.shape, dtype)
