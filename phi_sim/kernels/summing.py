"""Summing an array down to a shape that broadcasts to it: the adjoint of a copy.

A large array is cut into pieces for the threads. The cuts depend on the shape alone, so
the count of threads never changes a result.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from phi_sim.core.dtypes import Array, DType, category
from phi_sim.core.meta import Shape

from .copying import SMALL, copy_of
from .layout import ALL, cut, merge_axes
from .row_sums import sum_rows
from .threads import for_each

_BLOCK = 1 << 18  # elements: the most for which scratch memory is taken at once
_LONG_RUN = 4096  # elements: a cut leaves contiguous runs at least this long
_MOST_PARTIAL_SUMS = 16
_WIDE_ROW = 32  # elements
_MOST_TERMS = 4096  # added one after another, before rounding errors build up

_FLOAT32, _FLOAT64 = np.dtype("float32"), np.dtype("float64")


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
    if not axes:
        return copy_of(source.reshape(shape), shape).astype(dtype, copy=False)
    out = np.empty(shape, dtype)
    sums, source = out.reshape(out_shape), source.reshape(source_shape)
    if source.size < SMALL or category(dtype) < 2:
        sums[...] = np.add.reduce(source, axes, accumulator(dtype), keepdims=True)
    else:
        # Twice the pieces for four times the size: 2 from 2 MiB, 4 from 8 MiB.
        count = 2 ** ((source.nbytes >> 20).bit_length() // 2)
        _sum_parts(sums, source, count)
    return out


@lru_cache(maxsize=1024)
def _plan(source: Shape, strides: Shape, out: Shape) -> tuple[Shape, Shape, Shape]:
    source, out = merge_axes((source, out), (strides,))
    return source, out, tuple(axis for axis, size in enumerate(out) if size == 1)


def _sum_parts(out: Array, source: Array, count: int) -> None:
    """Cut the first kept axis; if that leaves short runs, the first summed one."""
    if count == 1:
        _sum_piece(out, source)
        return
    axis = next((axis for axis, size in enumerate(out.shape) if size > 1), out.ndim)
    long_runs = math.prod(source.shape[axis:]) // _LONG_RUN
    if long_runs > 1:
        parts = _cuts(source, axis, min(count, long_runs))
        for_each(lambda part: _sum_piece(out[part], source[part]), parts)
        return
    axis = next(axis for axis, size in enumerate(source.shape) if size > 1)
    parts = _cuts(source, axis, min(count, _MOST_PARTIAL_SUMS))
    sums = np.empty((len(parts), *out.shape), accumulator(out.dtype))
    for_each(lambda i: _sum_piece(sums[i], source[parts[i]]), range(len(parts)))
    out[...] = np.add.reduce(sums)


def _cuts(source: Array, axis: int, count: int) -> list[tuple[slice, ...]]:
    return [(ALL,) * axis + (part,) for part in cut(source.shape[axis], count)]


def _sum_piece(out: Array, source: Array) -> None:
    """In one pass where that is fast, or else block by block. `out` is contiguous."""
    is_plain = (
        source.dtype in (_FLOAT32, _FLOAT64) and source.strides[-1] == source.itemsize
    )
    steps = _steps(source.shape, out.shape)
    if is_plain and len(steps) == 1 and source.flags.c_contiguous:
        batch, rows, width = steps[0]
        sum_rows(out.reshape(batch, width), source.reshape(batch, rows, width))
    elif (
        is_plain
        and out.shape[-1] >= _WIDE_ROW
        and source.size <= out.size * _MOST_TERMS
    ):
        kept = [axis for axis, size in enumerate(out.shape) if size > 1]
        np.einsum(source, list(range(source.ndim)), kept, out=out.squeeze())
    elif source.size > _BLOCK:
        _sum_parts(out, source, -(-source.size // _BLOCK))
    else:
        _sum_axis_by_axis(out, source)


def _sum_axis_by_axis(out: Array, source: Array) -> None:
    """The outermost axis goes first, as its rows are the longest."""
    dtype = accumulator(source.dtype)
    if source.dtype != dtype or source.strides[-1] != source.itemsize:
        source = np.ascontiguousarray(source, dtype)
    shape, kept = source.shape, out.shape
    if dtype.kind == "c":  # as pairs of reals, since (inf + 0j) * (1 + 0j) holds a NaN
        dtype = source.real.dtype
        source, out = source.view(dtype), out.view(dtype)
        shape, kept = (*shape, 2), (*kept, 2)
    for batch, rows, width in _steps(shape, kept):
        sums = np.empty((batch, width), dtype)
        sum_rows(sums, source.reshape(batch, rows, width))
        source = sums
    out[...] = source.reshape(out.shape)


@lru_cache(maxsize=1024)
def _steps(shape: Shape, kept: Shape) -> list[tuple[int, int, int]]:
    """(batch, rows, width) for each summed axis, once those before it are gone."""
    return [
        (math.prod(kept[:axis]), size, math.prod(shape[axis + 1 :]))
        for axis, size in enumerate(shape)
        if size != kept[axis]
    ]
