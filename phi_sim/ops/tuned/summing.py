"""Summing an array down to a shape that broadcasts to it: the adjoint of a copy.

A large array is cut into pieces for the threads. The cuts depend on the shape alone, so
the count of threads never changes a result.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from phi_sim.values.dtypes import Array, DType, category
from phi_sim.values.meta import Shape

from .._numbers import accumulator
from .blocks import ALL, Block, cut, merge_axes
from .choice import strategy
from .copying import SMALL, broadcast_copy
from .row_sums import sum_rows
from .threads import for_each

_BLOCK = 1 << 18  # elements: the most for which scratch memory is taken at once
_LONG_RUN = 4096  # elements: a cut leaves contiguous runs at least this long
_MOST_PARTIAL_SUMS = 16
_WIDE_ROW = 256  # elements
_FEW_COPIES = 3  # for which BLAS is no faster than a plain loop

_FLOAT32 = np.dtype("float32")
_BLAS_DTYPES = (_FLOAT32, np.dtype("float64"))


def sum_to(source: Array, shape: Shape) -> Array | None:
    if source.size < SMALL or category(source.dtype) < 2:
        return None
    source_shape, out_shape, axes, pieces = _plan(source.shape, source.strides, shape)
    if not axes:
        return broadcast_copy(source.reshape(shape), shape)
    out = np.empty(shape, source.dtype)
    sums, source = out.reshape(out_shape), source.reshape(source_shape)
    with np.errstate(all="ignore"):
        if pieces == 1:
            _sum_piece(sums, source)
        else:
            _sum_pieces(sums, source, pieces)
    return out


@lru_cache(maxsize=1024)
def _plan(source: Shape, strides: Shape, out: Shape) -> tuple[Shape, Shape, Shape, int]:
    source, out = merge_axes((source, out), (strides,))
    axes = tuple(axis for axis, size in enumerate(out) if size == 1)
    # 2 pieces from a million elements, and twice as many for each further 4 times.
    cost = math.prod(source) * (1 if len(axes) == 1 and source[-1] >= 64 else 3)
    return source, out, axes, 2 ** ((cost >> 19).bit_length() // 2)


def _sum_pieces(out: Array, source: Array, count: int) -> None:
    pieces, is_kept = _cut(source.shape, out.shape, count)
    if is_kept:
        for_each(lambda piece: _sum_piece(out[piece], source[piece]), pieces)
        return
    sums = np.empty((len(pieces), *out.shape), accumulator(out.dtype))
    for_each(lambda i: _sum_piece(sums[i], source[pieces[i]]), range(len(pieces)))
    out[...] = np.add.reduce(sums)


@lru_cache(maxsize=256)
def _cut(source: Shape, out: Shape, count: int) -> tuple[list[Block], bool]:
    """Cut the first kept axis; if that leaves short runs, the first summed one."""
    axis = next((axis for axis, size in enumerate(out) if size > 1), len(out))
    most = math.prod(source[axis:]) // _LONG_RUN
    if most < 2:
        axis = next(axis for axis, size in enumerate(source) if size > 1)
        most = _MOST_PARTIAL_SUMS
    parts = cut(source[axis], min(count, most))
    return [(ALL,) * axis + (part,) for part in parts], out[axis] > 1


def _sum_piece(out: Array, source: Array) -> None:
    """`out` is contiguous."""
    _strategy(source.shape, source.strides[-1], source.dtype, out.shape)(out, source)


@lru_cache(maxsize=1024)
def _strategy(
    source: Shape, stride: int, dtype: DType, out: Shape
) -> Callable[[Array, Array], None]:
    summed = [axis for axis, size in enumerate(source) if size != out[axis]]
    if dtype in _BLAS_DTYPES and stride == dtype.itemsize:
        if len(summed) == 1 and len(source) - 2 <= summed[0] <= 1:
            return partial(_sum_one_axis, _steps(source, out)[0])
        outer = [
            axis
            for axis in summed
            if source[axis] <= _FEW_COPIES
            and math.prod(source[axis + 1 :]) >= _WIDE_ROW
        ]
        rest = tuple(1 if axis in outer else size for axis, size in enumerate(source))
        if len(outer) > 1 and (rest == out or math.prod(rest) <= _BLOCK):
            kept = [axis for axis, size in enumerate(rest) if size > 1]
            return partial(_sum_outer_axes, rest, kept)
        if summed[:1] == [0] and math.prod(source) <= 2 * _BLOCK:
            return _sum_axis_by_axis  # whose first step halves it, at least
    if math.prod(source) > _BLOCK:
        return partial(_sum_pieces, count=-(-math.prod(source) // _BLOCK))
    return _sum_axis_by_axis


@strategy
def _sum_one_axis(step: tuple[int, int, int], out: Array, source: Array) -> None:
    sum_rows(out.reshape(step[0], step[2]), source.reshape(step))


@strategy
def _sum_outer_axes(rest: Shape, kept: list[int], out: Array, source: Array) -> None:
    """Several axes with few copies of wide rows, in one pass."""
    sums = out if rest == out.shape else np.empty(rest, source.dtype)
    np.einsum(source, list(range(source.ndim)), kept, out=sums.squeeze())
    if sums is not out:
        _sum_axis_by_axis(out, sums)


@strategy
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
        matrices = source.reshape(batch, rows, width)
        if batch * width == out.size and out.dtype == dtype:
            sum_rows(out.reshape(batch, width), matrices)
            return
        source = np.empty((batch, width), dtype)
        sum_rows(source, matrices)
    out[...] = source.reshape(out.shape)


@lru_cache(maxsize=1024)
def _steps(shape: Shape, kept: Shape) -> list[tuple[int, int, int]]:
    """(batch, rows, width) for each summed axis, once those before it are gone."""
    return [
        (math.prod(kept[:axis]), size, math.prod(shape[axis + 1 :]))
        for axis, size in enumerate(shape)
        if size != kept[axis]
    ]
