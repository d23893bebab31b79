"""Summing an array down to a shape that broadcasts to it: the adjoint of a copy.

The array is cut into blocks that fit the cache, and each is summed one axis at a time,
mostly by BLAS. The cuts depend on the shape alone, so the thread count never changes
a result, and they keep each call too small for BLAS to start threads of its own.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from phi_sim.core.dtypes import Array, DType, category
from phi_sim.core.meta import Shape

from .copying import copy_of
from .layout import ALL, cut, merge_axes
from .threads import for_each

_WORTH_PLANNING = 512  # elements
_BLOCK = 1 << 18  # elements
_MOST_PARTIAL_SUMS = 16
_LONG_ROW = 4096  # elements
_SERIAL_PRODUCT = 1 << 18  # multiplications, above which OpenBLAS uses threads

_FLOAT32 = np.dtype("float32")


def accumulator(dtype: DType) -> DType:
    """The dtype in which numbers of `dtype` are added up."""
    return _FLOAT32 if dtype.itemsize == 2 and category(dtype) == 2 else dtype


@np.errstate(all="ignore")
def sum_to(source: Array, shape: Shape, dtype: DType | None = None) -> Array:
    """A new array of `shape`. An inf or NaN reaches only the cell it is added to.

    `dtype` is that of `source` or its accumulator.
    """
    dtype = source.dtype if dtype is None else dtype
    if not source.size:
        return np.zeros(shape, dtype)
    source_shape, out_shape, axes = _plan(source.shape, source.strides, shape)
    source = source.reshape(source_shape)
    if not axes:
        return copy_of(source.reshape(shape), shape).astype(dtype, copy=False)
    out = np.empty(shape, dtype)
    if source.size < _WORTH_PLANNING or category(dtype) < 2:
        total = np.add.reduce(source, axes, accumulator(dtype), keepdims=True)
        out.reshape(out_shape)[...] = total
    else:
        _sum_into(out.reshape(out_shape), source)
    return out


@lru_cache(maxsize=1024)
def _plan(source: Shape, strides: Shape, out: Shape) -> tuple[Shape, Shape, Shape]:
    source, out = merge_axes((source, out), (strides,))
    return source, out, tuple(axis for axis, size in enumerate(out) if size == 1)


def _sum_into(out: Array, source: Array) -> None:
    count = -(-source.size // _BLOCK)
    if count == 1:
        _sum_block(out, source)
        return
    kept = next((axis for axis, size in enumerate(out.shape) if size > 1), out.ndim)
    long_rows = math.prod(source.shape[kept:]) // _LONG_ROW
    if long_rows > 1:
        parts = cut(out.shape[kept], min(count, long_rows))
        indices = [(ALL,) * kept + (part,) for part in parts]
        for_each(lambda index: _sum_into(out[index], source[index]), indices)
    else:
        _sum_in_stages(out, source, min(count, _MOST_PARTIAL_SUMS))


def _sum_in_stages(out: Array, source: Array, count: int) -> None:
    """Cut the outermost axis, which is summed, and add up the parts' sums."""
    axis = next(axis for axis, size in enumerate(source.shape) if size > 1)
    parts = [source[(ALL,) * axis + (part,)] for part in cut(source.shape[axis], count)]
    sums = np.empty((len(parts), *out.shape), accumulator(out.dtype))
    for_each(lambda i: _sum_into(sums[i], parts[i]), range(len(parts)))
    out[...] = np.add.reduce(sums)


def _sum_block(out: Array, source: Array) -> None:
    """`out` is contiguous. The outermost axis goes first, as its rows are longest."""
    dtype = accumulator(source.dtype)
    if source.dtype != dtype or source.strides[-1] != source.itemsize:
        source = np.ascontiguousarray(source, dtype)
    shape, kept = source.shape, out.shape
    if dtype.kind == "c":  # as pairs of reals, since (inf + 0j) * (1 + 0j) holds a NaN
        dtype = source.real.dtype
        source, out = source.view(dtype), out.view(dtype)
        shape, kept = (*shape, 2), (*kept, 2)
    for batch, rows, width in _steps(shape, kept):
        is_last = batch * width == out.size and out.dtype == dtype
        sums = out.reshape(batch, width) if is_last else np.empty((batch, width), dtype)
        _sum_rows(sums, source.reshape(batch, rows, width))
        if is_last:
            return
        source = sums
    out[...] = source.reshape(out.shape)


@lru_cache(maxsize=1024)
def _steps(shape: Shape, kept: Shape) -> list[tuple[int, int, int]]:
    return [
        (math.prod(kept[:axis]), size, math.prod(shape[axis + 1 :]))
        for axis, size in enumerate(shape)
        if size != kept[axis]
    ]


def _sum_rows(out: Array, matrices: Array) -> None:
    """Sum the rows of each matrix, in the way that is fastest for their shape."""
    _, rows, width = matrices.shape
    if out.size == 1:
        np.add.reduce(matrices, 1, out=out)
    elif width == 1:
        np.matmul(matrices[:, :, 0], _ones(rows, out.dtype), out=out[:, 0])
    elif width <= 8 and rows * width <= 64:
        _sum_by_selection(out, matrices)
    elif rows == 2:
        np.add(matrices[:, 0], matrices[:, 1], out=out)
    elif rows * width < 256:
        np.einsum("brw->bw", matrices, out=out)
    else:
        np.matmul(_ones(rows, out.dtype), matrices, out=out)


def _sum_by_selection(out: Array, matrices: Array) -> None:
    """Many tiny matrices: one product with a matrix of zeros and ones sums them all."""
    batch, rows, width = matrices.shape
    flat, selection = matrices.reshape(batch, -1), _selection(rows, width, out.dtype)
    for part in cut(batch, -(-batch // (_SERIAL_PRODUCT // selection.size))):
        np.matmul(flat[part], selection, out=out[part])
    if np.isnan(out.max()):  # perhaps from a zero that met another cell's inf or NaN
        np.add.reduce(matrices, 1, out=out)


@lru_cache(maxsize=16)
def _ones(count: int, dtype: DType) -> Array:
    return np.ones(count, dtype)


@lru_cache(maxsize=64)
def _selection(rows: int, width: int, dtype: DType) -> Array:
    return np.tile(np.eye(width, dtype=dtype), (rows, 1))
