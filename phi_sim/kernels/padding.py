"""pad_v2 and circular_pad."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, register_kernel
from phi_sim.core.convert import convert
from phi_sim.core.meta import Shape
from phi_sim.infermeta.padding import (
    Pairs,
    pairs_from_first_axis,
    pairs_from_last_axis,
)

from .copying import copy_into, empty_for, fill
from .layout import Block
from .pad_plan import (
    Box,
    boxes,
    echoes,
    for_each_block,
    is_crowded,
    margins,
    padded_axes,
    padded_shape,
)

_GATHERED = 4096  # elements of a plane, up to which its origins are worth a table
_GATHERED_ROW = 16  # elements
_GATHER_COST = 24  # for each element, in bytes that take as long to copy
_SHORT_ROW = 512  # elements
_THIN = 16  # a border is thin up to this fraction of its axis


class _Plan(NamedTuple):
    out_shape: Shape
    margins: list[Block]  # filled with the constant
    boxes: list[Box]  # then copied from x
    echoes: list[Box]  # then copied from the output itself
    batch: Shape  # the leading axes that are not padded
    run: int  # the elements of x that stay neighbours


@register_kernel("pad_v2", ALL_DTYPES)
def pad_v2(
    x: Array, constant_values: Array | None, paddings: Shape, mode: str
) -> Array:
    pairs = pairs_from_first_axis(paddings, x.ndim)
    if mode != "constant":
        return _pad_from_x(x, pairs, mode)
    if constant_values is None:
        return _pad(x, pairs, mode, np.zeros((), x.dtype))
    return _pad(x, pairs, mode, convert(constant_values.reshape(()), x.dtype))


@register_kernel("circular_pad", ALL_DTYPES)
def circular_pad(x: Array, padding: Shape) -> Array:
    return _pad_from_x(x, pairs_from_last_axis(padding, x.ndim), "circular")


def _pad_from_x(x: Array, pairs: Pairs, mode: str) -> Array:
    gather = _gather_plan(x.shape, pairs, mode)
    if gather is None or not x.flags.c_contiguous:
        return _pad(x, pairs, mode)
    out_shape, batch, origins = gather
    out = np.empty(out_shape, x.dtype)
    for_each_block(
        lambda out, x: x.take(origins, 1, out, mode="wrap"),  # "raise" would buffer
        out.reshape(batch, -1),
        x.reshape(batch, -1),
        (batch,),
        cost=out.size * _GATHER_COST,
    )
    return out


@lru_cache(maxsize=64)
def _gather_plan(
    shape: Shape, pairs: Pairs, mode: str
) -> tuple[Shape, int, Array] | None:
    """For a small output, or small planes of short rows: where each cell is in x."""
    out_shape, padded = padded_shape(shape, pairs), padded_axes(pairs)
    size = math.prod(out_shape)
    if not (padded and size):
        return None
    plane, batch = shape[padded[0] :], math.prod(shape[: padded[0]])
    short_rows = math.prod(out_shape[padded[-1] :]) <= _GATHERED_ROW and batch >= 32
    if max(size // batch, math.prod(plane)) > _GATHERED or (
        size > _GATHERED * 2 and not short_rows
    ):
        return None
    cells = np.arange(math.prod(plane)).reshape(plane)
    return out_shape, batch, _pad(cells, pairs[padded[0] :], mode).ravel()


def _pad(x: Array, pairs: Pairs, mode: str, value: Array | None = None) -> Array:
    if not x.ndim:
        return x.copy()
    plan = _plan(x.shape, pairs, mode)
    out = empty_for(x, plan.out_shape, plan.run)

    def pad_block(out: Array, x: Array) -> None:
        if value is not None:
            for margin in plan.margins:
                fill(out[margin], value)
        for box in plan.boxes:
            copy_into(box.of(out), x[box.source])
        for box in plan.echoes:
            box.of(out)[...] = out[box.source]

    for_each_block(pad_block, out, x, plan.batch, cost=out.nbytes)
    return out


@lru_cache(maxsize=256)
def _plan(shape: Shape, pairs: Pairs, mode: str) -> _Plan:
    out_shape, padded = padded_shape(shape, pairs), padded_axes(pairs)
    first, last = (padded[0], padded[-1]) if padded else (0, 0)
    around: list[Block] = []
    echoed = []
    if mode != "constant":
        # Boxes multiply with each axis, and echoes only add up. But NumPy copies an
        # echo through a temporary, so they are for thin borders or very many axes.
        crowded = is_crowded(shape, pairs, mode)
        echoed = [
            axis
            for axis in padded[:-1]
            if min(pairs[axis]) >= 0
            and (crowded or max(pairs[axis]) * _THIN <= out_shape[axis])
        ]
    elif padded and math.prod(out_shape[last:]) <= _SHORT_ROW:
        around = [()]  # filling it all is faster than stopping at every row
    else:
        around = margins(shape, pairs)
    return _Plan(
        out_shape,
        around,
        boxes(shape, pairs, mode, inside=echoed),
        echoes(shape, pairs, mode, echoed),
        shape[:first],
        math.prod(shape[last:]),
    )
