"""pad_v2 and circular_pad, with their gradients."""

from __future__ import annotations

import math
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
from .pad_plan import Box, boxes, count_boxes, margins, padded_shape
from .summing import accumulator, sum_to
from .threads import for_each

_BLOCK_BYTES = 1 << 21
_FEW_BOXES = 128
_LARGE_BOX = 1024  # elements


class _Plan(NamedTuple):
    out_shape: Shape
    boxes: list[Box]
    margins: list[Block]
    blocks: tuple[Block, ...]  # of the leading axes that are not padded
    # Boxes multiply with each axis. If they are many and small, these go in turn.
    stages: tuple[Pairs, Pairs] | None = None


@lru_cache(maxsize=256)
def _plan(shape: Shape, pairs: Pairs, mode: str, itemsize: int) -> _Plan:
    out_shape = padded_shape(shape, pairs)
    size = math.prod(out_shape)
    padded = [axis for axis, pair in enumerate(pairs) if any(pair)]
    if count_boxes(shape, pairs, mode) > max(_FEW_BOXES, size // _LARGE_BOX):
        # Axes that shrink go first, so that no stage outgrows both x and the output.
        early = sorted(padded, key=lambda axis: sum(pairs[axis]))[: len(padded) // 2]
        first = tuple(pair if i in early else (0, 0) for i, pair in enumerate(pairs))
        second = tuple((0, 0) if i in early else pair for i, pair in enumerate(pairs))
        return _Plan(out_shape, [], [], (), (first, second))
    batch = shape[: padded[0]] if padded else ()
    return _Plan(
        out_shape,
        boxes(shape, pairs, mode),
        margins(shape, pairs) if mode == "constant" else [],
        blocks(batch, size * itemsize // _BLOCK_BYTES),
    )


def _pad(x: Array, pairs: Pairs, mode: str, fill: Array | None = None) -> Array:
    if not x.ndim:
        return x.copy()
    plan = _plan(x.shape, pairs, mode, x.itemsize)
    if plan.stages:
        return _pad(_pad(x, plan.stages[0], mode), plan.stages[1], mode)
    out = np.empty(plan.out_shape, x.dtype)

    def pad_block(block: Block) -> None:
        out_block, x_block = out[block], x[block]
        for box in plan.boxes:
            copy_into(box.of(out_block), x_block[box.source])
        if fill is not None:
            for margin in plan.margins:
                copy_into(out_block[margin], fill)

    for_each(pad_block, plan.blocks)
    return out


@np.errstate(all="ignore")
def _unpad(out_grad: Array, shape: Shape, pairs: Pairs, mode: str) -> Array:
    """Add each box of `out_grad` back to where it came from."""
    if not shape:
        return out_grad.copy()
    plan = _plan(shape, pairs, mode, out_grad.itemsize)
    dtype = out_grad.dtype if mode == "constant" else accumulator(out_grad.dtype)
    if plan.stages:
        first, second = plan.stages
        halfway = padded_shape(shape, first)
        halfway_grad = _unpad(convert(out_grad, dtype), halfway, second, mode)
        return convert(_unpad(halfway_grad, shape, first, mode), out_grad.dtype)
    x_grad = np.empty(shape, out_grad.dtype)
    cropped = not plan.boxes or min(map(min, pairs)) < 0

    def unpad_block(block: Block) -> None:
        grad, result = out_grad[block], x_grad[block]
        total = result if result.dtype == dtype else np.empty(result.shape, dtype)
        if cropped:
            total[...] = 0
        elif total is result:
            copy_into(total, plan.boxes[0].of(grad))
        else:
            total[...] = plan.boxes[0].of(grad)
        for box in plan.boxes[0 if cropped else 1 :]:
            _add_into(total[box.source], box.of(grad))
        if total is not result:
            result[...] = total

    for_each(unpad_block, plan.blocks)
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
