"""Exact elementwise equality, planned from how the operands broadcast."""

from __future__ import annotations

import enum
import logging
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, register_kernel, trace
from phi_sim.core.meta import Shape
from phi_sim.infermeta.elementwise import broadcast

from .copying import copy_of
from .layout import blocks, merge_axes, part_of
from .threads import for_each, share_count

_SMALL = 8192  # elements
_FEW_COLUMNS = 4
_LONG_ROW = 512  # elements
_WIDENED_ROW = 4096  # elements
_ROW_COST = 128  # of starting a row, in bytes that take as long to copy
_COLUMNS_BLOCK = 1 << 23  # in cost; small enough to stay in the cache between columns
_SPARE = 12  # a widened operand takes at most this fraction of the result's memory


class Mode(enum.Enum):
    CONTIGUOUS = enum.auto()  # both full
    X1_SCALAR = enum.auto()
    X2_SCALAR = enum.auto()
    SANDWICH = enum.auto()  # [A, M, T] against [1, M, 1]
    TAIL_REUSE = enum.auto()  # [R, T] against [1, T]
    GENERAL = enum.auto()


class Plan(NamedTuple):
    mode: Mode
    out_shape: Shape
    x: Shape  # with axes merged
    y: Shape
    out: Shape


@lru_cache(maxsize=1024)
def plan(x: Shape, y: Shape) -> Plan:
    out_shape = broadcast(x, y)
    x, y, out = merge_axes((x, y, out_shape))
    return Plan(_mode(x, y, out), out_shape, x, y, out)


def _mode(x: Shape, y: Shape, out: Shape) -> Mode:
    if x == y:
        return Mode.CONTIGUOUS
    if len(out) == 1:
        return Mode.X1_SCALAR if x == (1,) else Mode.X2_SCALAR
    if out in (x, y):
        smaller = y if x == out else x
        if smaller == (1, out[1], 1):
            return Mode.SANDWICH
        if smaller == (1, out[1]):
            return Mode.TAIL_REUSE
    return Mode.GENERAL


@register_kernel("equal", ALL_DTYPES)
@np.errstate(all="ignore")
def equal(x: Array, y: Array) -> Array:
    mode, out_shape, x_shape, y_shape, merged = plan(x.shape, y.shape)
    if trace.isEnabledFor(logging.DEBUG):
        trace.debug("  plan: %s, %s against %s", mode.name, [*x_shape], [*y_shape])
    out = np.empty(out_shape, bool)
    if out.size < _SMALL:
        np.equal(x, y, out=out)
    elif not (x.flags.c_contiguous and y.flags.c_contiguous):  # merging would copy
        _compare(out, *np.broadcast_arrays(x, y))
    else:
        x, y = x.reshape(x_shape), y.reshape(y_shape)
        if x.size < y.size:
            x, y = y, x
        _PATHS.get(mode, _compare)(out.reshape(merged), x, y)
    return out


def _compare(out: Array, x: Array, y: Array) -> None:
    """Any operands of the result's rank, on as many threads as pay."""
    width = out.shape[-1]
    cost = out.size * max(x.itemsize, y.itemsize) + out.size // width * _ROW_COST
    count, compare = share_count(cost), _compare_rows
    if out.ndim > 1 and width <= _FEW_COLUMNS:
        count, compare = max(count, cost // _COLUMNS_BLOCK), _compare_columns
    elif out.ndim > 1 and width >= _LONG_ROW and x.dtype == y.dtype:
        # Or NumPy would join the rows by copying them. The errstate undoes this.
        np.setbufsize(_LONG_ROW)
    if count == 1:
        compare(out, x, y)
    else:
        for_each(
            lambda block: compare(out[block], part_of(x, block), part_of(y, block)),
            blocks(out.shape, count),
        )


def _compare_rows(out: Array, x: Array, y: Array) -> None:
    np.equal(x, y, out=out)


def _compare_columns(out: Array, x: Array, y: Array) -> None:
    for i in range(out.shape[-1]):
        np.equal(x[..., i % x.shape[-1]], y[..., i % y.shape[-1]], out=out[..., i])


def _reuse_tail(out: Array, full: Array, tail: Array) -> None:
    """Repeat a short tail, and compare many rows with it as one."""
    rows, width = out.shape
    fold = min(_WIDENED_ROW // width, rows // (_SPARE * tail.itemsize))
    if width >= _LONG_ROW or fold < 2:
        _compare(out, full, tail)
        return
    whole, wide = rows // fold * fold, (-1, fold * width)
    tails = copy_of(tail, (fold, width)).reshape(wide)
    _compare(out[:whole].reshape(wide), full[:whole].reshape(wide), tails)
    np.equal(full[whole:], tail, out=out[whole:])


def _sandwich(out: Array, full: Array, middle: Array) -> None:
    """Spread the middle over a short last axis, which makes it a tail."""
    rows, _, width = out.shape
    if width >= _LONG_ROW or rows < _SPARE * middle.itemsize:
        _compare(out, full, middle)
        return
    tail = copy_of(middle, (1, *out.shape[1:])).reshape(1, -1)
    _reuse_tail(out.reshape(rows, -1), full.reshape(rows, -1), tail)


# The other modes are as fast on the general path.
_PATHS = {Mode.TAIL_REUSE: _reuse_tail, Mode.SANDWICH: _sandwich}
