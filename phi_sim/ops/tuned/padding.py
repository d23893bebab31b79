"""Pads as copies of slices. Most need borders that neither crop nor wrap twice."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import Array
from phi_sim.values.meta import Shape

from .._numbers import accumulator
from .._shapes import Pairs, padded_shape
from .blocks import ALL, Block, blocks
from .choice import strategy
from .copying import SMALL, copy_into, empty_for
from .threads import for_each, share_count

_CACHED = 1 << 25  # bytes in work at once, so that borders find them in the cache
_SHORT_ROW = 512  # elements
_SMALL_PLANE = 256  # elements
_GATHER_COST = 24  # for each element, in bytes that take as long to copy


class _Border(NamedTuple):
    """Along `axis`, the `place` in the output is the `origin` in x, broadcast."""

    axis: int
    place: slice
    origin: slice


class _Plan(NamedTuple):
    out_shape: Shape
    batch: Shape  # the leading axes, which are not padded
    interior: Block  # where x is in the output
    borders: list[_Border]  # the last axis first
    run: int  # how many elements of x stay neighbours


def pad_with_value(x: Array, pairs: Pairs, value: Array) -> Array | None:
    plan = _plan(x.shape, pairs, "edge")  # whose borders may have any width
    return plan and _fill_borders(x, plan, value)


def pad_from_x(x: Array, pairs: Pairs, mode: str) -> Array | None:
    if not (plan := _plan(x.shape, pairs, mode)):
        return None
    plane_size = math.prod(plan.out_shape[len(plan.batch) :])
    if plan.batch and plane_size <= _SMALL_PLANE and x.flags.c_contiguous:
        return _gather_planes(x, plan)
    out = empty_for(x, plan.out_shape, plan.run)
    _for_each_block(lambda out, x: _copy_borders(out, x, plan), out, x, plan.batch)
    return out


def add_copies_back(
    out_grad: Array, shape: Shape, pairs: Pairs, mode: str
) -> Array | None:
    if not (plan := _plan(shape, pairs, mode)):
        return None
    x_grad = np.empty(shape, out_grad.dtype)
    _for_each_block(
        lambda out, x: _add_borders(out, x, plan), out_grad, x_grad, plan.batch
    )
    return x_grad


def add_rows_at(copies: Array, origins: Array, size: int) -> Array | None:
    starts = np.flatnonzero(np.diff(origins) != 1) + 1
    if copies.size < (len(starts) + 1) * _SHORT_ROW:
        return None
    return _add_runs(copies, origins, size, starts)


@strategy
def _fill_borders(x: Array, plan: _Plan, value: Array) -> Array:
    def pad(out: Array, x: Array) -> None:
        if plan.run <= _SHORT_ROW:  # filling it all is faster than stopping at each row
            copy_into(out, value)
        else:
            for axis, place, _ in plan.borders:
                copy_into(out[(*plan.interior[:axis], place)], value)
        copy_into(out[plan.interior], x)

    out = empty_for(x, plan.out_shape, plan.run)
    _for_each_block(pad, out, x, plan.batch)
    return out


@strategy
def _copy_borders(out: Array, x: Array, plan: _Plan) -> None:
    """A border of the last padded axis comes from x, any other from the output."""
    copy_into(out[plan.interior], x)
    for axis, place, origin in plan.borders:
        border = out[(*plan.interior[:axis], place)]
        if axis == plan.borders[0].axis:
            copy_into(border, x[(ALL,) * axis + (origin,)])
        else:
            border[...] = out[plan.interior[: axis + 1]][(ALL,) * axis + (origin,)]


@strategy
def _gather_planes(x: Array, plan: _Plan) -> Array:
    """Many small planes: pad one of indices, and read each of the others through it."""
    count, first = math.prod(plan.batch), (1,) * len(plan.batch)
    indices = np.arange(x.size // count).reshape(first + x.shape[len(first) :])
    origins = np.empty(first + plan.out_shape[len(first) :], indices.dtype)
    _copy_borders(origins, indices, plan)
    planes, out = x.reshape(count, -1), np.empty((count, origins.size), x.dtype)
    for_each(  # take's default mode would write through a buffer
        lambda block: planes[block].take(origins.ravel(), 1, out[block], "wrap"),
        blocks((count,), share_count(out.size * _GATHER_COST)),
    )
    return out.reshape(plan.out_shape)


@strategy
@np.errstate(all="ignore")
def _add_borders(out_grad: Array, x_grad: Array, plan: _Plan) -> None:
    """Each box of the output, the corners too, is added to where it came from."""
    dtype = accumulator(x_grad.dtype)
    total = x_grad if dtype == x_grad.dtype else np.empty(x_grad.shape, dtype)
    total[...] = out_grad[plan.interior]
    parts = [[(place, ALL)] for place in plan.interior]
    for axis, place, origin in plan.borders:
        parts[axis].append((place, origin))
    for box in itertools.islice(itertools.product(*parts), 1, None):
        places, origins = zip(*box, strict=True)
        copies, sums = out_grad[places], total[origins]
        if copies.shape != sums.shape:  # an edge has many copies
            edges = tuple(axis for axis, size in enumerate(sums.shape) if size == 1)
            copies = copies.sum(edges, dtype, keepdims=True)
        sums += copies
    if total is not x_grad:
        x_grad[...] = total


@strategy
def _add_runs(copies: Array, origins: Array, size: int, starts: Array) -> Array:
    """For any other pad: rows whose origins are consecutive are added as one slice."""
    total = np.zeros_like(copies, shape=(size, *copies.shape[1:]))
    for start, stop in itertools.pairwise([0, *starts, len(origins)]):
        total[origins[start] : origins[stop - 1] + 1] += copies[start:stop]
    return total


def _for_each_block(
    work: Callable[[Array, Array], None], padded: Array, x: Array, batch: Shape
) -> None:
    cost = 2 * padded.nbytes  # the borders take about as long as the interior
    count = share_count(cost) * (1 + padded.nbytes // _CACHED)
    if count == 1:
        work(padded, x)
    else:
        for_each(lambda block: work(padded[block], x[block]), blocks(batch, count))


@lru_cache(maxsize=256)
def _plan(shape: Shape, pairs: Pairs, mode: str) -> _Plan | None:
    axes = [axis for axis, pair in enumerate(pairs) if any(pair)]
    if math.prod(shape) < SMALL or not 1 <= len(axes) <= 4:  # 3**4 boxes at most
        return None
    interior, borders = [ALL] * len(shape), []
    for axis in reversed(axes):
        size, (before, after) = shape[axis], pairs[axis]
        if min(before, after) < 0 or (mode != "edge" and max(before, after) >= size):
            return None
        interior[axis] = slice(before, before + size)
        first, last = _origins(size, before, after, mode)
        if before:
            borders.append(_Border(axis, slice(before), first))
        if after:
            borders.append(_Border(axis, slice(before + size, None), last))
    out_shape, run = padded_shape(shape, pairs), math.prod(shape[axes[-1] :])
    return _Plan(out_shape, shape[: axes[0]], tuple(interior), borders, run)


def _origins(size: int, before: int, after: int, mode: str) -> tuple[slice, slice]:
    """The slices of x that the borders before and after it copy."""
    return {
        "edge": (slice(1), slice(size - 1, None)),
        "circular": (slice(size - before, None), slice(after)),
        "reflect": (slice(before, 0, -1), slice(-2, -2 - after, -1)),
        "symmetric": (slice(before - 1, None, -1), slice(-1, -1 - after, -1)),
    }[mode]
