"""A broadcasting copy that is fast on short rows and uses several cores.

NumPy spends about as long starting on a row as copying 100 bytes of it. So a short
contiguous row is copied as one wide element, and a very short axis column by column.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core.dtypes import Array, DType
from phi_sim.core.meta import Shape

from .layout import blocks, merge_axes, part_of
from .threads import for_each

_WORTH_PLANNING = 512  # elements
_SHORT_ROW = 256  # bytes
_FEW_COLUMNS = 4
_REGISTER_SIZES = (1, 2, 4, 8, 16)  # NumPy copies other elements by calling memmove
_BLOCK_BYTES = 1 << 20
_ROW_COST = 64  # in bytes that take as long to copy


class _Plan(NamedTuple):
    out_shape: Shape
    source_shape: Shape
    element: DType | None  # a whole row
    by_column: bool
    block_count: int


def copy_into(out: Array, source: Array) -> None:
    """`out[...] = source`, for arrays of one dtype that do not overlap."""
    if out.size < _WORTH_PLANNING:
        out[...] = source
        return
    out_shape, source_shape, element, by_column, block_count = _plan(
        out.shape, source.shape, out.strides, source.strides, out.itemsize
    )
    if element is None and not by_column and block_count < 2:
        out[...] = source
        return
    out, source = out.reshape(out_shape), source.reshape(source_shape)
    if element is not None:
        out, source = out.view(element)[..., 0], source.view(element)[..., 0]
    copy = _copy_columns if by_column else np.copyto
    if block_count < 2:
        copy(out, source)
    else:
        for_each(
            lambda block: copy(out[block], part_of(source, block)),
            blocks(out.shape, block_count),
        )


def copy_of(source: Array, shape: Shape) -> Array:
    """A new array of this shape, to which `source` is broadcast."""
    out = np.empty(shape, source.dtype)
    copy_into(out, source)
    return out


def _copy_columns(out: Array, source: Array) -> None:
    for column in range(out.shape[-1]):
        out[..., column] = source[..., column % source.shape[-1]]


@lru_cache(maxsize=1024)
def _plan(
    out: Shape, source: Shape, out_strides: Shape, source_strides: Shape, itemsize: int
) -> _Plan:
    contiguous_rows = all(
        _last_stride(shape, strides) == itemsize
        for shape, strides in ((out, out_strides), (source, source_strides))
    )
    out, source = merge_axes((out, source), (out_strides, source_strides))
    shape, element = out, None
    short_rows = len(out) > 1 and out[-1] * itemsize <= _SHORT_ROW
    if short_rows and contiguous_rows and out[-1] == source[-1]:
        shape, itemsize = out[:-1], out[-1] * itemsize
        element = np.dtype((np.void, itemsize))
    by_column = len(shape) > 1 and shape[-1] <= _FEW_COLUMNS and itemsize <= 16
    cost = math.prod(shape) * itemsize + math.prod(shape[:-1]) * _ROW_COST
    if itemsize not in _REGISTER_SIZES:
        cost += math.prod(shape) * _ROW_COST
    return _Plan(out, source, element, by_column, cost // _BLOCK_BYTES)


def _last_stride(shape: Shape, strides: Shape) -> int:
    steps = [step for size, step in zip(shape, strides, strict=True) if size > 1]
    return steps[-1] if steps else 0
