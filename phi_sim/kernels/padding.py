"""pad_v2 and circular_pad, with their gradients."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, TensorMeta, register_kernel
from phi_sim.core.convert import convert
from phi_sim.core.meta import Shape
from phi_sim.infermeta.padding import (
    Pairs,
    pairs_from_first_axis,
    pairs_from_last_axis,
)

from .copying import copy_into, copy_of
from .layout import Block, blocks
from .pad_plan import Box, boxes, count_boxes, echoes, margins, padded_shape
from .summing import accumulator, sum_to
from .threads import for_each, share_count

_BLOCK_BYTES = 1 << 22
_SHORT_ROW = 2048  # bytes
_THIN = 16  # a border is thin up to this fraction of its axis
_FEW_BOXES = 128
_LARGE_BOX = 1024  # elements


class _Plan(NamedTuple):
    out_shape: Shape
    boxes: list[Box]  # copied from x
    echoes: list[Box]  # then copied from the output itself
    margins: list[Block]
    batch: Shape  # the leading axes that are not padded


@lru_cache(maxsize=256)
def _plan(shape: Shape, pairs: Pairs, mode: str, itemsize: int) -> _Plan:
    out_shape = padded_shape(shape, pairs)
    padded = [axis for axis, pair in enumerate(pairs) if any(pair)]
    batch = shape[: padded[0]] if padded else ()
    if mode == "constant":
        around = margins(shape, pairs)
        if padded and math.prod(out_shape[padded[-1] :]) * itemsize <= _SHORT_ROW:
            around = [()]  # filling it all is faster than stopping at every row
        return _Plan(out_shape, boxes(shape, pairs, mode), [], around, batch)
    # Boxes multiply with each axis, and echoes only add up. But NumPy copies an echo
    # through a temporary, so they are for thin borders, or for very many axes.
    crowded = _is_crowded(shape, pairs, mode)
    echoed = [
        axis
        for axis in padded[:-1]
        if min(pairs[axis]) >= 0
        and (crowded or max(pairs[axis]) * _THIN <= out_shape[axis])
    ]
    direct = boxes(shape, pairs, mode, inside=echoed)
    return _Plan(out_shape, direct, echoes(shape, pairs, mode, echoed), [], batch)


def _is_crowded(shape: Shape, pairs: Pairs, mode: str) -> bool:
    size = math.prod(padded_shape(shape, pairs))
    return count_boxes(shape, pairs, mode) > max(_FEW_BOXES, size // _LARGE_BOX)


def _for_each_block(work: Callable[[Block], None], batch: Shape, cost: int) -> None:
    count = share_count(cost) * (1 + cost // (4 * _BLOCK_BYTES))
    if count == 1:
        work(())
    else:
        for_each(work, blocks(batch, count))


def _pad(x: Array, pairs: Pairs, mode: str, fill: Array | None = None) -> Array:
    if not x.ndim:
        return x.copy()
    plan = _plan(x.shape, pairs, mode, x.itemsize)
    out = np.empty(plan.out_shape, x.dtype)

    def pad_block(block: Block) -> None:
        out_block, x_block = out[block], x[block]
        if fill is not None:
            for margin in plan.margins:
                copy_into(out_block[margin], fill)
        for box in plan.boxes:
            copy_into(box.of(out_block), x_block[box.source])
        for box in plan.echoes:
            box.of(out_block)[...] = out_block[box.source]

    _for_each_block(pad_block, plan.batch, out.nbytes)
    return out


@lru_cache(maxsize=256)
def _grad_plan(
    shape: Shape, pairs: Pairs, mode: str
) -> tuple[tuple[Pairs, Pairs] | None, list[Box], Shape]:
    padded = [axis for axis, pair in enumerate(pairs) if any(pair)]
    if not _is_crowded(shape, pairs, mode):
        return None, boxes(shape, pairs, mode), shape[: padded[0]] if padded else ()
    # Axes that shrink go first, so that no stage outgrows both x and the output.
    early = sorted(padded, key=lambda axis: sum(pairs[axis]))[: len(padded) // 2]
    first = tuple(pair if i in early else (0, 0) for i, pair in enumerate(pairs))
    second = tuple((0, 0) if i in early else pair for i, pair in enumerate(pairs))
    return (first, second), [], ()


@np.errstate(all="ignore")
def _unpad(out_grad: Array, shape: Shape, pairs: Pairs, mode: str) -> Array:
    """Add each box of `out_grad` back to where it came from."""
    if not shape:
        return out_grad.copy()
    stages, copies, batch = _grad_plan(shape, pairs, mode)
    dtype = out_grad.dtype if mode == "constant" else accumulator(out_grad.dtype)
    if stages:
        first, second = stages
        halfway = padded_shape(shape, first)
        halfway_grad = _unpad(convert(out_grad, dtype), halfway, second, mode)
        return convert(_unpad(halfway_grad, shape, first, mode), out_grad.dtype)
    x_grad = np.empty(shape, out_grad.dtype)
    cropped = not copies or min(map(min, pairs)) < 0

    def unpad_block(block: Block) -> None:
        grad, result = out_grad[block], x_grad[block]
        total = result if result.dtype == dtype else np.empty(result.shape, dtype)
        if cropped:
            total[...] = 0
        elif total is result:
            copy_into(total, copies[0].of(grad))
        else:
            total[...] = copies[0].of(grad)
        for box in copies[0 if cropped else 1 :]:
            _add_into(total[box.source], box.of(grad))
        if total is not result:
            result[...] = total

    _for_each_block(unpad_block, batch, out_grad.nbytes)
    return x_grad


def _add_into(total: Array, copies: Array) -> None:
    if copies.shape != total.shape:
        copies = sum_to(copies, total.shape, total.dtype)
    total += copies


@register_kernel("pad_v2", ALL_DTYPES)
def pad_v2(
    x: Array, constant_values: Array | None, paddings: Shape, mode: str
) -> Array:
    pairs = pairs_from_first_axis(paddings, x.ndim)
    if mode != "constant":
        return _pad(x, pairs, mode)
    if constant_values is None:
        return _pad(x, pairs, mode, np.zeros((), x.dtype))
    return _pad(x, pairs, mode, convert(constant_values.reshape(()), x.dtype))


@register_kernel("pad_v2_grad", INEXACT_DTYPES)
def pad_v2_grad(
    x: TensorMeta,
    constant_values: TensorMeta | None,
    out_grad: Array,
    paddings: Shape,
    mode: str,
    *,
    wanted: tuple[bool, ...] = (True, True),
) -> tuple[Array | None, Array | None]:
    pairs = pairs_from_first_axis(paddings, x.ndim)
    x_grad = _unpad(out_grad, x.shape, pairs, mode) if wanted[0] else None
    if constant_values is None or not wanted[1]:
        return x_grad, None
    total = np.zeros((), accumulator(out_grad.dtype))
    with np.errstate(all="ignore"):
        for margin in margins(x.shape, pairs) if mode == "constant" else ():
            _add_into(total, out_grad[margin])
    return x_grad, copy_of(convert(total, constant_values.dtype), constant_values.shape)


@register_kernel("circular_pad", ALL_DTYPES)
def circular_pad(x: Array, padding: Shape) -> Array:
    return _pad(x, pairs_from_last_axis(padding, x.ndim), "circular")


@register_kernel("circular_pad_grad", ALL_DTYPES)
def circular_pad_grad(x: TensorMeta, out_grad: Array, padding: Shape) -> Array:
    return _unpad(out_grad, x.shape, pairs_from_last_axis(padding, x.ndim), "circular")
