"""pad_v2 and circular_pad, with their gradients. A negative pad crops."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, UNKNOWN, Array, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.convert import convert
from phi_sim.values.meta import Shape

from . import library, tuned
from ._broadcasting import broadcast_copy, sum_to
from ._numbers import accumulator
from ._sampling import uniform
from ._shapes import Pairs, padded_shape
from .tuned import tuned_by

MODES = ("constant", "reflect", "symmetric", "edge", "circular")


def pairs_from_first_axis(paddings: Shape, rank: int) -> Pairs:
    """(before, after) for each axis, from pad_v2's `paddings`."""
    return tuple(zip(paddings[::2], paddings[1::2], strict=True)) or ((0, 0),) * rank


def pairs_from_last_axis(padding: Shape, rank: int) -> Pairs:
    """(before, after) for each axis, from circular_pad's `padding`."""
    trailing = pairs_from_first_axis(padding, 0)[::-1]
    return ((0, 0),) * (rank - len(trailing)) + trailing


@library.register_infer_meta("PadV2InferMeta")
def pad_v2_meta(
    x: TensorMeta, constant_values: TensorMeta | None, paddings: Shape, mode: str
) -> TensorMeta:
    if mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(MODES)}; got {mode!r}")
    if len(paddings) not in (0, 2 * x.ndim):
        raise ValueError(
            f"paddings must hold a pair for each of x's {x.ndim} axes;"
            f" got {list(paddings)}"
        )
    if constant_values is not None and not set(constant_values.shape) <= {1, -1}:
        raise ValueError(
            f"constant_values must have one element; got {constant_values}"
        )
    return _padded_meta(x, "paddings", pairs_from_first_axis(paddings, x.ndim), mode)


@library.register_infer_meta("CircularPadInferMeta")
def circular_pad_meta(x: TensorMeta, padding: Shape) -> TensorMeta:
    if len(padding) % 2 or len(padding) > 2 * x.ndim:
        raise ValueError(
            f"padding must hold (before, after) pairs for at most x's {x.ndim} axes;"
            f" got {list(padding)}"
        )
    return _padded_meta(x, "padding", pairs_from_last_axis(padding, x.ndim), "circular")


@library.register_infer_meta("CircularPadGradInferMeta")
def circular_pad_grad_meta(
    x: TensorMeta, out_grad: TensorMeta, padding: Shape
) -> TensorMeta:
    out = circular_pad_meta(x, padding)
    if not out.admits(out_grad.shape):
        raise ValueError(
            f"out_grad must have the padded shape, {list(out.shape)};"
            f" got {list(out_grad.shape)}"
        )
    return TensorMeta(x.shape, out_grad.dtype)


def _padded_meta(x: TensorMeta, name: str, pairs: Pairs, mode: str) -> TensorMeta:
    shape = []
    for axis, (size, (before, after)) in enumerate(zip(x.shape, pairs, strict=True)):
        if size == -1 or before is UNKNOWN or after is UNKNOWN:
            shape.append(-1)
            continue
        given = f"got ({before}, {after}) for axis {axis} of {x}"
        if before + size + after < 0:
            raise ValueError(f"{name} must not crop an axis below size 0; {given}")
        if size == 0 and (before or after) and mode != "constant":
            raise ValueError(f"{name} cannot pad an empty axis in {mode} mode; {given}")
        shape.append(before + size + after)
    return TensorMeta(tuple(shape), x.dtype)


@library.register_kernel("pad_v2", ALL_DTYPES)
def pad_v2(
    x: Array, constant_values: Array | None, paddings: Shape, mode: str
) -> Array:
    pairs = pairs_from_first_axis(paddings, x.ndim)
    if mode != "constant":
        return pad_from_x(x, pairs, mode)
    value = np.zeros((), x.dtype) if constant_values is None else constant_values
    return pad_with_value(x, pairs, convert(value.reshape(()), x.dtype))


@library.register_kernel("pad_v2_grad", INEXACT_DTYPES)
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
    zero = np.zeros((), out_grad.dtype)
    if mode == "constant":  # padding the other way crops the borders off again
        x_grad = pad_with_value(out_grad, tuple((-a, -b) for a, b in pairs), zero)
    else:
        x_grad = add_copies_back(out_grad, x.shape, pairs, mode)
    if constant_values is None or not wanted[1]:
        return x_grad, None
    total = zero
    if mode == "constant":
        borders = np.array(out_grad, accumulator(out_grad.dtype))
        borders[_place_of_x(x.shape, pairs)[0]] = 0
        total = sum_to(borders, ())
    return x_grad, convert(total, constant_values.dtype).reshape(constant_values.shape)


@library.register_kernel("circular_pad", ALL_DTYPES)
def circular_pad(x: Array, padding: Shape) -> Array:
    return pad_from_x(x, pairs_from_last_axis(padding, x.ndim), "circular")


@library.register_kernel("circular_pad_grad", ALL_DTYPES)
def circular_pad_grad(x: TensorMeta, out_grad: Array, padding: Shape) -> Array:
    pairs = pairs_from_last_axis(padding, x.ndim)
    return add_copies_back(out_grad, x.shape, pairs, "circular")


@tuned_by(tuned.padding.pad_with_value)
def pad_with_value(x: Array, pairs: Pairs, value: Array) -> Array:
    out = broadcast_copy(value, padded_shape(x.shape, pairs))
    in_out, in_x = _place_of_x(x.shape, pairs)
    out[in_out] = x[in_x]
    return out


@tuned_by(tuned.padding.pad_from_x)
def pad_from_x(x: Array, pairs: Pairs, mode: str) -> Array:
    if 0 in (shape := padded_shape(x.shape, pairs)):
        return np.empty(shape, x.dtype)
    out = x
    for axis in _padded_axes(pairs):
        out = out.take(_origins(x.shape[axis], *pairs[axis], mode), axis)
    return x.copy() if out is x else out


@tuned_by(tuned.padding.add_copies_back)
@np.errstate(all="ignore")
def add_copies_back(out_grad: Array, shape: Shape, pairs: Pairs, mode: str) -> Array:
    """The gradient of `pad_from_x`, for an x of this shape."""
    if not out_grad.size:
        return np.zeros(shape, out_grad.dtype)
    total = convert(out_grad, accumulator(out_grad.dtype))
    for axis in reversed(_padded_axes(pairs)):
        origins = _origins(shape[axis], *pairs[axis], mode)
        total = add_rows_at(total.swapaxes(0, axis), origins, shape[axis])
        total = total.swapaxes(0, axis)
    return total.astype(out_grad.dtype, order="C")


@tuned_by(tuned.padding.add_rows_at)
def add_rows_at(copies: Array, origins: Array, size: int) -> Array:
    """`size` rows, each the sum of the rows of `copies` whose origin it is."""
    total = np.zeros((size, *copies.shape[1:]), copies.dtype)
    np.add.at(total, origins, copies)
    return total


def _padded_axes(pairs: Pairs) -> list[int]:
    """Those that grow least come first, which keeps intermediate arrays small."""
    axes = [axis for axis, pair in enumerate(pairs) if any(pair)]
    return sorted(axes, key=lambda axis: sum(pairs[axis]))


def _origins(size: int, before: int, after: int, mode: str) -> Array:
    """For each index of a padded axis, the index of x that it copies."""
    positions = np.arange(-before, size + after)
    if mode == "edge" or size == 1:
        return positions.clip(0, size - 1)
    if mode == "circular":
        return positions % size
    if mode == "reflect":
        return size - 1 - np.abs(positions % (2 * size - 2) - (size - 1))
    return np.minimum(positions % (2 * size), (-1 - positions) % (2 * size))


def _place_of_x(shape: Shape, pairs: Pairs) -> tuple[tuple[slice, ...], ...]:
    """What is not cropped of x: its index in the padded array, and in x."""
    in_out, in_x = [], []
    for size, (before, after) in zip(shape, pairs, strict=True):
        kept = max(size + min(before, 0) + min(after, 0), 0)
        in_out.append(slice(max(before, 0), max(before, 0) + kept))
        in_x.append(slice(max(-before, 0), max(-before, 0) + kept))
    return tuple(in_out), tuple(in_x)


@register_reference("pad_v2")
def pad_v2_reference(
    x: Array,
    paddings: Shape,
    constant_values: Array | None = None,
    mode: str = "constant",
) -> Array:
    if not len(paddings):
        return x.copy()
    pairs = np.reshape(paddings, (-1, 2))
    widths, crops = pairs.clip(min=0), -pairs.clip(max=0)
    if mode == "constant":
        value = 0 if constant_values is None else np.reshape(constant_values, ())
        out = np.pad(x, widths, constant_values=value)
    else:
        numpy_mode: Any = "wrap" if mode == "circular" else mode
        out = np.pad(x, widths, numpy_mode)
    return out[tuple(map(slice, crops[:, 0], out.shape - crops[:, 1]))]


@register_reference("circular_pad")
def circular_pad_reference(x: Array, padding: Shape) -> Array:
    pairs = np.zeros((x.ndim, 2), int)
    pairs[::-1].flat[: len(padding)] = padding
    return pad_v2_reference(x, tuple(pairs.flat), mode="circular")


@register_samples("pad_v2")
def pad_v2_samples() -> Samples:
    yield {"x": uniform(2, 3), "paddings": [1, 0, 2, -1], "constant_values": uniform()}
    yield {"x": uniform(3), "paddings": [1, 2]}
    yield {"x": uniform(3, 2), "paddings": [-1, 1, 2, -2]}
    for mode in MODES[1:]:
        yield {"x": uniform(2, 3), "paddings": [1, 0, 2, 4], "mode": mode}


@register_samples("circular_pad")
def circular_pad_samples() -> Samples:
    yield {"x": uniform(2, 3), "padding": [1, 4]}
    yield {"x": uniform(1, 2, 3), "padding": [-1, 1, 2, 0]}
    yield {"x": uniform(2, 1, 3), "padding": [1, 0]}
    yield {"x": uniform(0, 2), "padding": [1, 1]}
