"""sum's axes, shape and dtype."""

from __future__ import annotations

import numpy as np

from phi_sim.core import UNKNOWN, DType, TensorMeta, register_infer_meta
from phi_sim.core.meta import Shape

from .checks import normalize_axis

_WIDEST = {"b": np.dtype("int64"), "i": np.dtype("int64"), "u": np.dtype("uint64")}


def summed_axes(axis: Shape, rank: int) -> set[int]:
    """The known axes that `axis` names; all if it is empty. 0-d counts as rank 1."""
    if not axis:
        return set(range(rank))
    known = [normalize_axis(each, rank or 1) for each in axis if each is not UNKNOWN]
    if len(set(known)) < len(known) or len(axis) > (rank or 1):
        raise ValueError(f"axis must name each axis at most once; got {list(axis)}")
    return set(known)


def summed_dtype(x: DType, dtype: DType | None) -> DType:
    return _WIDEST.get(x.kind, x) if dtype is None else dtype


def summed_shape(shape: Shape, axes: set[int], keepdim: bool) -> Shape:
    if keepdim:
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


@register_infer_meta("SumInferMeta")
def sum_(x: TensorMeta, axis: Shape, dtype: DType | None, keepdim: bool) -> TensorMeta:
    axes = summed_axes(() if len(axis) == x.ndim and _unknown(axis) else axis, x.ndim)
    shape = summed_shape(x.shape, axes, keepdim)
    if len(axes) < len(axis):  # any of the other axes may go
        if keepdim:
            shape = tuple(1 if size == 1 else -1 for size in shape)
        else:
            shape = (-1,) * (x.ndim - len(axis))
    return TensorMeta(shape, summed_dtype(x.dtype, dtype))


def _unknown(axis: Shape) -> bool:
    return any(each is UNKNOWN for each in axis)
