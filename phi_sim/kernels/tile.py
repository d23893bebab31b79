"""tile is a broadcast, and its gradient a sum, once each axis is split in two."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, TensorMeta, register_kernel
from phi_sim.core.meta import Shape
from phi_sim.infermeta.tile import align

from .copying import SMALL, copy_into, copy_of, empty_for
from .summing import sum_to

_REPEAT_SIZES = (
    8,
    32,
)  # bytes in a row, where `numpy.repeat` beats two threads of copies


class _Plan(NamedTuple):
    out_shape: Shape
    split_out: Shape  # each axis as (copies, size), less the ones
    split_x: Shape  # the same, with 1 for the copies
    run: int  # the elements of x that stay neighbours
    origins: Array | None  # for a small output, each cell's flat index in x
    repeats_rows: bool  # whether each run is copied in place, and no more


@lru_cache(maxsize=1024)
def _plan(shape: Shape, repeat_times: Shape) -> _Plan:
    axes = list(zip(*align(shape, repeat_times), strict=True))
    halves = [
        half
        for size, copies in axes
        for half in ((copies, 1), (size, size))
        if half[0] != 1
    ]
    out_shape = tuple(size * copies for size, copies in axes)
    split_out = tuple(in_out for in_out, _ in halves)
    split_x = tuple(in_x for _, in_x in halves)
    run = math.prod(takewhile(lambda size: size > 1, reversed(split_x)))
    origins = None
    if 1 < math.prod(out_shape) < SMALL:
        cells = np.arange(math.prod(shape)).reshape(split_x)
        origins = copy_of(cells, split_out).reshape(out_shape)
    repeats_rows = (
        split_x.count(1) == 1 and split_x[-2:-1] == (1,) and split_out[-2] > 3
    )
    return _Plan(out_shape, split_out, split_x, run, origins, repeats_rows)


@register_kernel("tile", ALL_DTYPES)
def tile(x: Array, repeat_times: Shape) -> Array:
    out_shape, split_out, split_x, run, origins, repeats_rows = _plan(
        x.shape, repeat_times
    )
    if origins is not None:
        return x.take(origins)
    if repeats_rows and run * x.itemsize in _REPEAT_SIZES and x.flags.c_contiguous:
        return x.reshape(split_x).repeat(split_out[-2], -2).reshape(out_shape)
    out = empty_for(x, out_shape, run)
    if out.size:
        copy_into(out.reshape(split_out), x.reshape(split_x))
    return out


@register_kernel("tile_grad", ALL_DTYPES)
def tile_grad(x: TensorMeta, out_grad: Array, repeat_times: Shape) -> Array:
    out_shape, split_out, split_x, *_ = _plan(x.shape, repeat_times)
    if out_grad.shape != out_shape:  # its infer-meta function sees x alone
        raise ValueError(
            f"out_grad must have the tiled shape, {list(out_shape)};"
            f" got {list(out_grad.shape)}"
        )
    if not out_grad.size:
        return np.zeros(x.shape, out_grad.dtype)
    return sum_to(out_grad.reshape(split_out), split_x).reshape(x.shape)
