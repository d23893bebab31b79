"""Exact elementwise equality, planned from how the operands broadcast."""

from __future__ import annotations

import enum
import logging
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import Array, trace
from phi_sim.values.meta import Shape

from .._shapes import broadcast_shape
from .blocks import blocks, merge_axes, part_of
from .choice import strategy
from .threads import for_each, share_count

_SMALL = 8192  # elements
_FEW_COLUMNS = 4
_LONG_ROW = 512  # elements
_WIDENED_ROW = 4096  # elements
_ROW_COST = 128  # of starting a row, in bytes that take as long to copy
_COLUMNS_BLOCK = 1 << 23  # in cost; small enough to stay in the cache between columns
_RESULT_PER_SCRATCH = 12  # a widened operand is at most a 12th of the result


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
    out_shape = broadcast_shape(x, y)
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


@np.errstate()  # which also restores NumPy's buffer size
def equal(x: Array, y: Array) -> Array | None:
    mode, out_shape, x_shape, y_shape, merged = plan(x.shape, y.shape)
    if trace.isEnabledFor(logging.DEBUG):
        trace.debug("  plan: %s, %s against %s", mode.name, [*x_shape], [*y_shape])
    if math.prod(out_shape) < _SMALL:
        return None
    out = np.empty(out_shape, bool)
    if not (x.flags.c_contiguous and y.flags.c_contiguous):  # merging would copy
        _compare(out, *np.broadcast_arrays(x, y))
    else:
        x, y = x.reshape(x_shape), y.reshape(y_shape)
        if x.size < y.size:
            x, y = y, x
        _PATHS.get(mode, _compare)(out.reshape(merged), x, y)
    return out


def _compare(out: Array, x: Array, y: Array) -> None:
    """Any operands of the result's rank, on as many threads as are useful."""
    width = out.shape[-1]
    cost = out.size * max(x.itemsize, y.itemsize) + out.size // width * _ROW_COST
    count, compare = share_count(cost), _compare_rows
    if out.ndim > 1 and width <= _FEW_COLUMNS:
        count, compare = max(count, cost // _COLUMNS_BLOCK), _compare_columns
    elif out.ndim > 1 and width >= _LONG_ROW and x.dtype == y.dtype:
        # With its default buffer, NumPy would first copy several rows together.
        np.setbufsize(_LONG_ROW)
    if count == 1:
        compare(out, x, y)
    else:
        for_each(
            lambda block: compare(out[block], part_of(x, block), part_of(y, block)),
            blocks(out.shape, count),
        )


@strategy
def _compare_rows(out: Array, x: Array, y: Array) -> None:
    np.equal(x, y, out=out)


@strategy
def _compare_columns(out: Array, x: Array, y: Array) -> None:
    for i in range(out.shape[-1]):
        np.equal(x[..., i % x.shape[-1]], y[..., i % y.shape[-1]], out=out[..., i])


@strategy
def _reuse_tail(out: Array, full: Array, tail: Array) -> None:
    """Repeat a short tail, and compare many rows with it as one."""
    rows, width = out.shape
    fold = min(_WIDENED_ROW // width, rows // (_RESULT_PER_SCRATCH * tail.itemsize))
    if width >= _LONG_ROW or fold < 2:
        _compare(out, full, tail)
        return
    whole, wide = rows // fold * fold, (-1, fold * width)
    tails = np.tile(tail, fold)
    _compare(out[:whole].reshape(wide), full[:whole].reshape(wide), tails)
    np.equal(full[whole:], tail, out=out[whole:])


@strategy
def _sandwich(out: Array, full: Array, middle: Array) -> None:
    """Spread the middle over a short last axis, which makes it a tail."""
    rows, _, width = out.shape
    if width >= _LONG_ROW or rows < _RESULT_PER_SCRATCH * middle.itemsize:
        _compare(out, full, middle)
        return
    tail = middle.repeat(width, 2).reshape(1, -1)
    _reuse_tail(out.reshape(rows, -1), full.reshape(rows, -1), tail)


# The other modes are as fast on the general path.
_PATHS = {Mode.TAIL_REUSE: _reuse_tail, Mode.SANDWICH: _sandwich}
