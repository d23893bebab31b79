"""reshape, concat, split, cast and full."""

from __future__ import annotations

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, DType, TensorMeta, register_kernel
from phi_sim.core.convert import convert
from phi_sim.core.dtypes import Number
from phi_sim.core.meta import Shape
from phi_sim.infermeta.joining import resolve_sections
from phi_sim.infermeta.reshape import resolve_shape, xshape_of

from .copying import copy_of, fill
from .layout import ALL
from .scalars import constant


@register_kernel("reshape", ALL_DTYPES)
def reshape(x: Array, shape: Shape) -> tuple[Array, Array]:
    out = x.reshape(resolve_shape(x.shape, shape))
    return out, np.empty(xshape_of(x.shape), x.dtype)


@register_kernel("reshape_grad", ALL_DTYPES)
def reshape_grad(x: TensorMeta, out_grad: Array) -> Array:
    return copy_of(out_grad, out_grad.shape).reshape(x.shape)


@register_kernel("concat", ALL_DTYPES)
def concat(x: list[Array], axis: int) -> Array:
    return np.concatenate(x, axis)


@register_kernel("concat_grad", ALL_DTYPES)
def concat_grad(x: list[TensorMeta], out_grad: Array, axis: int) -> list[Array]:
    return split(out_grad, tuple(each.shape[axis] for each in x), axis)


@register_kernel("split", ALL_DTYPES)
def split(x: Array, sections: Shape, axis: int) -> list[Array]:
    parts, start = [], 0
    for size in resolve_sections(sections, x.shape[axis]):
        part = x[(ALL,) * (axis % x.ndim) + (slice(start, start + size),)]
        parts.append(copy_of(part, part.shape))
        start += size
    return parts


@register_kernel("split_with_num", ALL_DTYPES)
def split_with_num(x: Array, num: int, axis: int) -> list[Array]:
    return split(x, (x.shape[axis] // num,) * num, axis)


@register_kernel("cast", ALL_DTYPES)
def cast(x: Array, dtype: DType) -> Array:
    return copy_of(x, x.shape) if x.dtype == dtype else convert(x, dtype)


@register_kernel("full", ALL_DTYPES)
def full(shape: Shape, value: Number, dtype: DType) -> Array:
    out = np.empty(shape, dtype)
    fill(out, constant(value, dtype))
    return out
