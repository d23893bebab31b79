"""Summing an array down to a shape that broadcasts to it, one axis at a time.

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
from .row_sums import ones_of, sum_rows
from .threads import for_each

# In elements.
_SCRATCH = 1 << 18  # the most that a thread takes at once
_SHARED = 3 << 19  # from which two threads are faster than one
_LONG_RUN = 4096  # a cut leaves contiguous runs at least this long
_LONG_AXIS = 32

_MOST_PARTIAL_SUMS = 16
_FEW_MATRICES = 128  # NumPy calls BLAS once for each matrix of a batch
_BLAS_DTYPES = (np.dtype("float32"), np.dtype("float64"))


def sum_to(source: Array, shape: Shape) -> Array | None:
    add_up = _choose(source.shape, source.strides, source.dtype, shape)
    return add_up(source) if add_up else None


@lru_cache(maxsize=1024)
def _choose(
    source: Shape, strides: Shape, dtype: DType, shape: Shape
) -> Callable[[Array], Array | None] | None:
    size = math.prod(source)
    if size < SMALL or category(dtype) < 2:
        return None
    if size == math.prod(shape):
        return lambda array: broadcast_copy(array.reshape(shape), shape)
    merged, kept = merge_axes((source, shape), (strides,))
    steps = _steps(merged, kept)
    is_dense = (
        merge_axes((source,), (strides,)) == [(size,)] and dtype.itemsize in strides
    )
    is_short = size <= _SCRATCH and all(
        batch <= _FEW_MATRICES or (width == 1 and rows > 4)
        for batch, rows, width in steps
    )
    if is_dense and is_short and dtype in _BLAS_DTYPES:
        products = [(step, ones_of(_SCRATCH, dtype)[: step[1]]) for step in steps]
        return partial(_sum_by_products, products, shape)
    return partial(_sum_into_new, shape)


@strategy
@np.errstate(all="ignore")
def _sum_by_products(
    products: list[tuple[tuple[int, int, int], Array]], shape: Shape, source: Array
) -> Array:
    """An array that fits the cache: one product with ones for each summed axis."""
    for (batch, rows, width), ones in products:
        if width == 1:
            source = source.reshape(batch, rows) @ ones
        else:
            source = ones @ source.reshape(batch, rows, width)
    return source.reshape(shape)


@np.errstate(all="ignore")
def _sum_into_new(shape: Shape, source: Array) -> Array:
    merged, kept, write = _writer(source.shape, source.strides, source.dtype, shape)
    out = np.empty(shape, source.dtype)
    write(out.reshape(kept), source.reshape(merged))
    return out


@lru_cache(maxsize=1024)
def _writer(
    source: Shape, strides: Shape, dtype: DType, out: Shape
) -> tuple[Shape, Shape, Callable[[Array, Array], None]]:
    """Both shapes with their axes merged, and the function that writes the sum."""
    source, out = merge_axes((source, out), (strides,))
    axes = [axis for axis, size in enumerate(out) if size == 1]
    longest = max(axes, key=source.__getitem__)
    if len(axes) > 1 and source[longest] >= _LONG_AXIS and dtype in _BLAS_DTYPES:
        rest = (*source[:longest], 1, *source[longest + 1 :])
        return source, out, partial(_sum_longest_axis_first, rest)
    cost = math.prod(source) * (1 if len(axes) == 1 and source[-1] >= 32 else 3)
    # Twice as many pieces for each fourfold cost.
    count = 2 ** (((cost // _SHARED).bit_length() + 1) // 2)
    return source, out, _sum_piece if count == 1 else partial(_sum_pieces, count)


@strategy
def _sum_longest_axis_first(rest: Shape, out: Array, source: Array) -> None:
    """Summing the longest axis first leaves little work for the others."""
    out[...] = _sum_into_new(out.shape, _sum_into_new(rest, source))


@strategy
def _sum_pieces(count: int, out: Array, source: Array) -> None:
    pieces, cuts_out = _cut(source.shape, out.shape, count)
    if cuts_out:
        for_each(lambda piece: _sum_piece(out[piece], source[piece]), pieces)
        return
    sums = np.empty((len(pieces), *out.shape), accumulator(out.dtype))
    for_each(lambda i: _sum_piece(sums[i], source[pieces[i]]), range(len(pieces)))
    out[...] = np.add.reduce(sums)


@lru_cache(maxsize=256)
def _cut(source: Shape, out: Shape, count: int) -> tuple[list[Block], bool]:
    """Cut the first kept axis; if that leaves short runs, the first summed one.

    The flag says whether the axis is kept, so that each piece has its own output.
    """
    axis = next((axis for axis, size in enumerate(out) if size > 1), len(out))
    most = math.prod(source[axis:]) // _LONG_RUN
    if most < 2:
        axis = next(axis for axis, size in enumerate(source) if size > 1)
        most = _MOST_PARTIAL_SUMS
    parts = cut(source[axis], min(count, most))
    return [(ALL,) * axis + (part,) for part in parts], out[axis] > 1


def _sum_piece(out: Array, source: Array) -> None:
    """Into a contiguous `out`, in smaller pieces if it needs much scratch memory."""
    steps = _steps(source.shape, out.shape)
    suits_blas = source.dtype in _BLAS_DTYPES and source.strides[-1] == source.itemsize
    if suits_blas and len(steps) == 1 and source.ndim <= 3:
        batch, _, width = steps[0]
        sum_rows(out.reshape(batch, width), source.reshape(steps[0]))
    elif source.size > (2 * _SCRATCH if suits_blas else _SCRATCH):
        _sum_pieces(math.ceil(source.size / _SCRATCH), out, source)
    else:
        _sum_axis_by_axis(out, source)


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
