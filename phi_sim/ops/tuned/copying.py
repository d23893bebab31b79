"""Broadcasting copies that are fast on short rows and use several cores.

NumPy takes as long to start on a row as to copy 100 bytes of it, so each strategy is a
way to start on fewer rows.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from phi_sim.core import Array, DType
from phi_sim.values.meta import Shape

from .blocks import Block, blocks, merge_axes, part_of
from .choice import strategy
from .threads import for_each, head_start, share_count

SMALL = 512  # elements, below which planning takes longer than it saves

# In bytes.
_REGISTER_SIZES = (1, 2, 4, 8, 16)  # NumPy copies other elements by calling memmove
_ROW_COST = 96  # starting on a row, or calling memmove, takes as long as copying this
_SHORT_ROW = 100
_LONG_ROW = 1024
_LONG_MEMMOVE = 2048
_CACHE = 1 << 19
_MEGABYTE = 1 << 20  # a larger result may take only a twelfth more as scratch memory
_FRESH_PAGES = 1 << 25  # from here malloc maps new pages, whose faults threads share

_MANY_ROWS = 8192  # enough to outweigh the Python overhead of a complex strategy


class _Layout(NamedTuple):
    """A broadcast with its axes merged, and with a last axis that is not repeated."""

    shape: Shape  # of the result, as it was asked for
    out: Shape  # (..., copies, width)
    source: Shape  # (..., 1, width)
    repeats: list[tuple[int, int]]  # (copies, axis), from the inside out


def broadcast_copy(source: Array, shape: Shape) -> Array | None:
    if math.prod(shape) < SMALL:
        return None
    if source.flags.c_contiguous:
        return choose_copy(source.shape, shape, shape, source.itemsize)(source)
    out = np.empty(shape, source.dtype)
    copy_into(out, source)
    return out


@lru_cache(maxsize=1024)
def choose_copy(
    source: Shape, target: Shape, shape: Shape, itemsize: int
) -> Callable[[Array], Array]:
    """How to broadcast a contiguous array from `source` to `target`, as `shape`."""
    out, merged = merge_axes((target, source))
    if out == merged:
        return partial(_copy_to_new, _Layout(shape, out, merged, []))
    if merged[-1] == 1:
        out, merged = (*out, 1), (*merged, 1)
    repeats = [(size, axis) for axis, size in enumerate(out) if size != merged[axis]]
    layout = _Layout(shape, out, merged, repeats[::-1])
    copies, width = out[-2:]
    row, total = width * itemsize, math.prod(out) * itemsize
    is_one_axis, has_many_rows = len(repeats) == 1, total // row >= _MANY_ROWS
    needs_memmove = row not in (*_REGISTER_SIZES, 32)  # in `numpy.repeat`
    needs_alignment = row > _LONG_MEMMOVE and row % 1024 == 0  # see `empty_for`

    # In groups, n copies of a tiny row take 2 * sqrt(n) calls of memmove, not n.
    if has_many_rows and needs_memmove and row <= 64 and copies >= max(row // 2, 9):
        return partial(_widen_rows, layout, math.isqrt(copies))
    if has_many_rows and is_one_axis and copies <= 4 and row <= 8:
        return partial(_copy_to_new, layout)  # it copies column by column
    # Over several axes, `numpy.repeat` holds a scratch array of up to half the result.
    if total < _MEGABYTE and (total < _CACHE or not needs_alignment):
        return partial(_repeat, layout)
    # The copies of a lone element count as one row, which NumPy fills.
    has_short_rows = (row if width > 1 else row * copies) < _SHORT_ROW
    if not is_one_axis and has_short_rows:
        return partial(_widen_rows, layout, copies)
    beats_two_threads = not needs_memmove and (width > 1 or copies < 12)
    limit = _FRESH_PAGES if beats_two_threads else 4 * _MEGABYTE
    if is_one_axis and total < limit and not needs_alignment:
        return partial(_repeat, layout)
    return partial(_copy_to_new, layout)


@strategy
def _repeat(layout: _Layout, source: Array) -> Array:
    """`numpy.repeat` has the tightest loops, but it cannot use threads."""
    out = source.reshape(layout.source)
    for copies, axis in layout.repeats:
        out = out.repeat(copies, axis)
    return out.reshape(layout.shape)


@strategy
def _widen_rows(layout: _Layout, group: int, source: Array) -> Array:
    """Put `group` copies of each short row together, and copy those as one row."""
    out, source = np.empty(layout.out, source.dtype), source.reshape(layout.source)
    copies, width = layout.out[-2:]
    whole = copies // group * group

    def write(block: Block) -> None:
        wide, target = source[block].repeat(group, -2), out[block]
        groups = target[..., :whole, :].reshape(*target.shape[:-2], -1, group, width)
        copy_into(groups, wide[..., None, :, :])
        if whole < copies:
            copy_into(target[..., whole:, :], wide[..., : copies - whole, :])

    scratch = max(out.nbytes, 2 * _MEGABYTE) // 24  # for each of two threads
    count = math.ceil(source.nbytes * group / scratch)
    for_each(write, blocks(source.shape[:-2], count), share_count(out.nbytes))
    return out.reshape(layout.shape)


def _copy_to_new(layout: _Layout, source: Array) -> Array:
    out = empty_for(source, layout.shape, layout.out[-1])
    copy_into(out.reshape(layout.out), source.reshape(layout.source))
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


def copy_into(out: Array, source: Array) -> None:
    """`out[...] = source`, for one dtype. `out` is a slice of a C-ordered array."""
    if out.size < SMALL:
        out[...] = source
        return
    if not source.ndim and out.flags.c_contiguous and not any(source.tobytes()):
        out, source = out.view(np.uint8), np.zeros((), np.uint8)  # memset is faster
    out_shape, source_shape, row_dtype, copy, cost = _plan(
        out.shape, source.shape, out.strides, source.strides, out.itemsize
    )
    out, source = out.reshape(out_shape), source.reshape(source_shape)
    if row_dtype is not None:
        out, source = out.view(row_dtype)[..., 0], source.view(row_dtype)[..., 0]
    count = share_count(cost)
    if copy is _copy_columns:  # each column should find its block still in the cache
        count *= 1 + out.nbytes // (4 * _CACHE)
    if count == 1:
        copy(out, source)
    else:
        for_each(
            lambda block: copy(out[block], part_of(source, block)),
            blocks(out.shape, count, head_start(cost)),
        )


@strategy
def _copy_rows(out: Array, source: Array) -> None:
    out[...] = source


@strategy
def _copy_columns(out: Array, source: Array) -> None:
    for column in range(out.shape[-1]):
        out[..., column] = source[..., column % source.shape[-1]]


@lru_cache(maxsize=1024)
def _plan(
    out: Shape, source: Shape, out_strides: Shape, source_strides: Shape, itemsize: int
) -> tuple[Shape, Shape, DType | None, Callable[[Array, Array], None], int]:
    """Merged shapes, a dtype that holds a whole row, the strategy and its cost."""
    total = math.prod(out) * itemsize
    steps = {_last_step(out, out_strides), _last_step(source, source_strides)}
    out, source = merge_axes((out, source), (out_strides, source_strides))
    has_contiguous_rows = len(out) > 1 and source[-1] > 1 and steps == {itemsize}
    shape, row_dtype = out, None
    if has_contiguous_rows and out[-1] * itemsize <= _LONG_ROW:
        shape, itemsize = out[:-1], out[-1] * itemsize
        row_dtype = np.dtype((np.void, itemsize))
    starts = math.prod(shape[:-1] if itemsize in _REGISTER_SIZES else shape)
    has_few_columns = len(shape) > 1 and shape[-1] <= 4 and itemsize <= 16
    copy = _copy_columns if has_few_columns else _copy_rows
    return out, source, row_dtype, copy, total + starts * _ROW_COST


def _last_step(shape: Shape, strides: Shape) -> int:
    """The stride of the last axis whose size is not 1."""
    return next(
        (s for n, s in zip(shape[::-1], strides[::-1], strict=True) if n > 1), 0
    )
