"""sum and reduce_as, with their gradients."""

from __future__ import annotations

import numpy as np

from phi_sim.core import (
    ALL_DTYPES,
    INEXACT_DTYPES,
    NUMBER_DTYPES,
    UNKNOWN,
    Array,
    DType,
    TensorMeta,
)
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.convert import convert
from phi_sim.values.meta import Shape

from . import library
from ._broadcasting import broadcast_copy, sum_to
from ._checks import normalize_axis
from ._numbers import accumulator
from ._sampling import uniform
from ._shapes import broadcast_shape

_WIDEST = {"b": np.dtype("int64"), "i": np.dtype("int64"), "u": np.dtype("uint64")}


def summed_axes(axis: Shape, rank: int) -> set[int]:
    """The known axes that `axis` names; all if it is empty. 0-d counts as rank 1."""
    if not axis:
        return set(range(rank))
    known = [normalize_axis(index, rank or 1) for index in axis if index is not UNKNOWN]
    if len(set(known)) < len(known) or len(axis) > (rank or 1):
        raise ValueError(f"axis must name each axis at most once; got {list(axis)}")
    return set(known)


def summed_dtype(x: DType, dtype: DType | None) -> DType:
    return _WIDEST.get(x.kind, x) if dtype is None else dtype


def summed_shape(shape: Shape, axes: set[int], keepdim: bool) -> Shape:
    if keepdim:
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


@library.register_infer_meta("SumInferMeta")
def sum_meta(
    x: TensorMeta, axis: Shape, dtype: DType | None, keepdim: bool
) -> TensorMeta:
    axes = summed_axes(() if len(axis) == x.ndim and _unknown(axis) else axis, x.ndim)
    shape = summed_shape(x.shape, axes, keepdim)
    if len(axes) < len(axis):  # any of the other axes may go
        if keepdim:
            shape = tuple(1 if size == 1 else -1 for size in shape)
        else:
            shape = (-1,) * (x.ndim - len(axis))
    return TensorMeta(shape, summed_dtype(x.dtype, dtype))


def _unknown(axis: Shape) -> bool:
    return any(index is UNKNOWN for index in axis)


@library.register_kernel("sum", ALL_DTYPES)
@np.errstate(all="ignore")
def sum_(x: Array, axis: Shape, dtype: DType | None, keepdim: bool) -> Array:
    if dtype is not None:
        x = convert(x, dtype)
    dtype = summed_dtype(x.dtype, dtype)
    axes = tuple(summed_axes(axis, x.ndim)) if x.ndim else ()
    total = x.sum(axes, accumulator(dtype), keepdims=keepdim)
    return convert(np.asarray(total), dtype)


@library.register_kernel("sum_grad", INEXACT_DTYPES)
def sum_grad(x: TensorMeta, out_grad: Array, axis: Shape, keepdim: bool) -> Array:
    kept = summed_shape(x.shape, summed_axes(axis, x.ndim), keepdim=True)
    return broadcast_copy(convert(out_grad, x.dtype).reshape(kept), x.shape)


@register_reference("sum")
def sum_reference(
    x: Array, axis: Shape = (), dtype: DType | None = None, keepdim: bool = False
) -> Array:
    axes = tuple(axis) if axis and x.ndim else None
    if dtype is not None and np.dtype(dtype).kind not in "bc":
        x = x.real
    return np.asarray(np.sum(x, axes, dtype, keepdims=keepdim))


@register_samples("sum")
def sum_samples() -> Samples:
    yield {"x": uniform(2, 3)}
    yield {"x": uniform(2, 1, 3), "axis": [-3, -1], "keepdim": True}
    yield {"x": uniform(2, 3), "axis": [1], "dtype": "float32"}


@library.register_infer_meta("ReduceAsInferMeta")
def reduce_as_meta(x: TensorMeta, target: TensorMeta) -> TensorMeta:
    if not x.admits(broadcast_shape(x.shape, target.shape)):
        raise ValueError(f"target must broadcast to x; got {target} and {x}")
    return target


@library.register_kernel("reduce_as", NUMBER_DTYPES)
def reduce_as(x: Array, target: TensorMeta) -> Array:
    return convert(sum_to(x, target.shape), target.dtype)


@library.register_kernel("reduce_as_grad", INEXACT_DTYPES)
def reduce_as_grad(x: TensorMeta, out_grad: Array) -> Array:
    return broadcast_copy(convert(out_grad, x.dtype), x.shape)


@register_reference("reduce_as")
def reduce_as_reference(x: Array, target: Array) -> Array:
    out = np.zeros(target.size, x.dtype)
    cells = np.arange(target.size).reshape(target.shape)
    np.add.at(out, np.broadcast_to(cells, x.shape).ravel(), x.ravel())
    return out.reshape(target.shape).astype(target.dtype)


@register_samples("reduce_as")
def reduce_as_samples() -> Samples:
    yield {"x": uniform(2, 2, 3), "target": uniform(2, 1)}
    yield {"x": uniform(3), "target": uniform()}
