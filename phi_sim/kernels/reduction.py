"""sum and its gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import (
    ALL_DTYPES,
    INEXACT_DTYPES,
    Array,
    DType,
    TensorMeta,
    register_kernel,
)
from phi_sim.core.convert import convert
from phi_sim.core.meta import Shape
from phi_sim.infermeta.reduction import summed_axes, summed_dtype, summed_shape

from .copying import copy_of
from .summing import accumulator


@register_kernel("sum", ALL_DTYPES)
@np.errstate(all="ignore")
def sum_(x: Array, axis: Shape, dtype: DType | None, keepdim: bool) -> Array:
    if dtype is not None:
        x = convert(x, dtype)
    dtype = summed_dtype(x.dtype, dtype)
    axes = tuple(summed_axes(axis, x.ndim)) if x.ndim else ()
    total = x.sum(axes, accumulator(dtype), keepdims=keepdim)
    return convert(np.asarray(total), dtype)


@register_kernel("sum_grad", INEXACT_DTYPES)
def sum_grad(x: TensorMeta, out_grad: Array, axis: Shape, keepdim: bool) -> Array:
    kept = summed_shape(x.shape, summed_axes(axis, x.ndim), keepdim=True)
    return copy_of(convert(out_grad, x.dtype).reshape(kept), x.shape)
