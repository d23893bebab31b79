"""The gradients of pad_v2 and circular_pad: each box is added back to its source."""

from __future__ import annotations

from functools import lru_cache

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
from .pad_plan import (
    Box,
    boxes,
    for_each_block,
    is_crowded,
    margins,
    padded_axes,
    padded_shape,
)
from .summing import accumulator, sum_to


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


@register_kernel("circular_pad_grad", ALL_DTYPES)
def circular_pad_grad(x: TensorMeta, out_grad: Array, padding: Shape) -> Array:
    return _unpad(out_grad, x.shape, pairs_from_last_axis(padding, x.ndim), "circular")


@np.errstate(all="ignore")
def _unpad(out_grad: Array, shape: Shape, pairs: Pairs, mode: str) -> Array:
    padded = padded_axes(pairs)
    if not padded:
        return copy_of(out_grad, shape)
    copies = _boxes_unless_crowded(shape, pairs, mode)
    if copies is None:
        return _unpad_in_stages(out_grad, shape, pairs, mode)
    dtype = accumulator(out_grad.dtype) if len(copies) > 1 else out_grad.dtype
    is_cropped = not copies or min(map(min, pairs)) < 0

    def unpad_block(out_grad: Array, x_grad: Array) -> None:
        total = x_grad if x_grad.dtype == dtype else np.empty(x_grad.shape, dtype)
        if is_cropped:
            total[...] = 0
        elif total is x_grad:
            copy_into(total, copies[0].of(out_grad))
        else:
            total[...] = copies[0].of(out_grad)
        for box in copies if is_cropped else copies[1:]:
            _add_into(total[box.source], box.of(out_grad))
        if total is not x_grad:
            x_grad[...] = total

    x_grad = np.empty(shape, out_grad.dtype)
    for_each_block(unpad_block, out_grad, x_grad, shape[: padded[0]], out_grad.nbytes)
    return x_grad


@lru_cache(maxsize=256)
def _boxes_unless_crowded(shape: Shape, pairs: Pairs, mode: str) -> list[Box] | None:
    return None if is_crowded(shape, pairs, mode) else boxes(shape, pairs, mode)


def _unpad_in_stages(out_grad: Array, shape: Shape, pairs: Pairs, mode: str) -> Array:
    """As if half the axes were padded first: those that grow least, to save memory."""
    padded = sorted(padded_axes(pairs), key=lambda axis: sum(pairs[axis]))
    early = padded[: len(padded) // 2]
    first = tuple(pair if i in early else (0, 0) for i, pair in enumerate(pairs))
    second = tuple((0, 0) if i in early else pair for i, pair in enumerate(pairs))
    grad = convert(out_grad, accumulator(out_grad.dtype))
    grad = _unpad(grad, padded_shape(shape, first), second, mode)
    return convert(_unpad(grad, shape, first, mode), out_grad.dtype)


def _add_into(total: Array, copies: Array) -> None:
    if copies.shape != total.shape:
        copies = sum_to(copies, total.shape, total.dtype)
    total += copies
