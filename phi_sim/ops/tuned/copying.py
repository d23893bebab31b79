"""A broadcasting copy that is fast on short rows and uses several cores.

NumPy spends about as long starting on a row as copying 100 bytes of it. So a short
contiguous row is copied as one wide element, and a very short axis column by column.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import Array, DType
from phi_sim.values.meta import Shape

from .blocks import blocks, merge_axes, part_of
from .choice import strategy
from .threads import for_each, head_start, share_count

SMALL = 512  # elements, below which no plan pays for itself
_SHORT_ROW = 1024  # bytes
_REGISTER_SIZES = (1, 2, 4, 8, 16)  # NumPy copies other elements by calling memmove
_CALL_COST = 96  # of starting a row or calling memmove, in bytes that take as long
_LONG_MEMMOVE = 2048  # bytes
_CACHE = 1 << 19  # bytes


class _Plan(NamedTuple):
    out_shape: Shape
    source_shape: Shape
    element: DType | None  # a whole row
    copy: Callable[[Array, Array], None]
    cost: int
    least_blocks: int  # for each thread


def copy_into(out: Array, source: Array) -> None:
    """`out[...] = source`, for one dtype. `out` is a slice of a C-ordered array."""
    if out.size < SMALL:
        out[...] = source
        return
    out_shape, source_shape, element, copy, cost, least_blocks = _plan(
        out.shape, source.shape, out.strides, source.strides, out.itemsize
    )
    count = share_count(cost) * least_blocks
    if count == 1 and element is None and copy is _copy_rows:
        copy(out, source)
        return
    out, source = out.reshape(out_shape), source.reshape(source_shape)
    if element is not None:
        out, source = out.view(element)[..., 0], source.view(element)[..., 0]
    if count == 1:
        copy(out, source)
    else:
        for_each(
            lambda block: copy(out[block], part_of(source, block)),
            blocks(out.shape, count, head_start(cost)),
        )


def broadcast_copy(source: Array, shape: Shape) -> Array | None:
    if math.prod(shape) < SMALL:
        return None
    out = empty_for(source, shape, source.size)
    copy_into(out, source)
    return out


def empty_for(source: Array, shape: Shape, run: int) -> Array:
    """An array to copy `source` into, `run` contiguous elements at a time.

    On AMD Zen 3, a long memmove is 15 times slower if it writes 1 to 31 bytes ahead of
    where it reads, modulo 4096, and malloc often leaves two arrays 16 bytes apart. A
    large result therefore gets the alignment of its source.
    """
    size = math.prod(shape) * source.itemsize
    if size < _CACHE or run * source.itemsize <= _LONG_MEMMOVE:
        return np.empty(shape, source.dtype)
    memory = np.empty(size + 16, np.uint8)
    skip = (source.ctypes.data - memory.ctypes.data) & 16
    return np.ndarray(shape, source.dtype, memory, skip)


@strategy
def _copy_rows(out: Array, source: Array) -> None:
    out[...] = source


@strategy
def _copy_columns(out: Array, source: Array) -> None:
    for column in range(out.shape[-1]):
        out[..., column] = source[..., column % source.shape[-1]]


@strategy
def _copy_in_groups(out: Array, source: Array) -> None:
    """n copies of an odd-sized element, in 2 * sqrt(n) calls of memmove."""
    size = math.isqrt(out.shape[-1])
    group = np.empty((*source.shape[:-1], size), source.dtype)
    group[...] = source
    element = np.dtype((np.void, size * out.itemsize))
    whole = out.shape[-1] // size * size
    out[..., :whole].view(element)[...] = group.view(element)
    out[..., whole:] = source


@lru_cache(maxsize=1024)
def _plan(
    out: Shape, source: Shape, out_strides: Shape, source_strides: Shape, itemsize: int
) -> _Plan:
    total = math.prod(out) * itemsize
    out_steps, source_steps = _steps(out, out_strides), _steps(source, source_strides)
    is_dense = out_steps[0] * next(size for size in out if size > 1) == total
    out, source = merge_axes((out, source), (out_strides, source_strides))
    contiguous_rows = source[-1] > 1 and out_steps[-1] == source_steps[-1] == itemsize
    shape, element = out, None
    if contiguous_rows and len(out) > 1 and out[-1] * itemsize <= _SHORT_ROW:
        shape, itemsize = out[:-1], out[-1] * itemsize
        element = np.dtype((np.void, itemsize))
    is_odd = itemsize not in _REGISTER_SIZES
    cost = total + math.prod(shape if is_odd else shape[:-1]) * _CALL_COST

    repeats = shape[-1] // source[len(shape) - 1]
    copy, least_blocks = _copy_rows, 1
    if len(shape) > 1 and shape[-1] <= 4 and itemsize <= 16:
        copy, least_blocks = _copy_columns, 1 + total // (4 * _CACHE)
    elif repeats >= 9 and is_odd and itemsize <= 64 and is_dense and total >= _CACHE:
        # Enough blocks that the groups in use are a twelfth of the output.
        copy, least_blocks = _copy_in_groups, -(-12 // math.isqrt(repeats))
    return _Plan(out, source, element, copy, cost, least_blocks)


def _steps(shape: Shape, strides: Shape) -> list[int]:
    return [step for size, step in zip(shape, strides, strict=True) if size > 1]
