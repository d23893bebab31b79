"""tile: a broadcast, and its gradient a sum, once each axis is split in two."""

from __future__ import annotations

import logging

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, TensorMeta, trace
from phi_sim.framework import ArgumentContext, KernelSignature
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.meta import Shape

from . import library, tuned
from ._broadcasting import broadcast_copy, sum_to
from ._checks import require_sizes
from ._sampling import uniform
from ._shapes import align, split_axes
from .tuned import tuned_by


@library.register_infer_meta("TileInferMeta")
def tile_meta(x: TensorMeta, repeat_times: Shape) -> TensorMeta:
    require_sizes("repeat_times", repeat_times)
    sizes, multipliers = align(x.shape, tuple(repeat_times))
    shape = tuple(map(_times, sizes, multipliers))
    if trace.isEnabledFor(logging.DEBUG):
        for axis, row in enumerate(zip(sizes, multipliers, shape, strict=True)):
            trace.debug("  axis %d: size %d, multiplier %d, result %d", axis, *row)
    return TensorMeta(shape, x.dtype)


def _times(size: int, multiplier: int) -> int:
    if size == 0 or multiplier == 0:
        return 0
    return -1 if -1 in (size, multiplier) else size * multiplier


def _repeat_times(ctx: ArgumentContext) -> str:
    return ctx.first_given(
        "RepeatTimes", "repeat_times_tensor", otherwise="repeat_times"
    )


@library.register_signature("tile")
def tile_signature(ctx: ArgumentContext) -> KernelSignature:
    repeat_times = _repeat_times(ctx)
    if repeat_times == "repeat_times_tensor" and not ctx.is_runtime:
        # The list has no values yet, but the attribute has the entries that were ints.
        repeat_times = "repeat_times"
    return KernelSignature("tile", ["X"], [repeat_times], ["Out"])


@library.register_signature("tile_grad")
def tile_grad_signature(ctx: ArgumentContext) -> KernelSignature:
    attrs = [_repeat_times(ctx)]
    return KernelSignature("tile_grad", ["X", "Out@GRAD"], attrs, ["X@GRAD"])


@library.register_kernel("tile", ALL_DTYPES)
@tuned_by(tuned.tile.tile)
def tile(x: Array, repeat_times: Shape) -> Array:
    tiled, split_out, split_x = split_axes(x.shape, repeat_times)
    if 0 in tiled:
        return np.empty(tiled, x.dtype)
    return broadcast_copy(x.reshape(split_x), split_out).reshape(tiled)


@library.register_kernel("tile_grad", ALL_DTYPES)
def tile_grad(x: TensorMeta, out_grad: Array, repeat_times: Shape) -> Array:
    tiled, split_out, split_x = split_axes(x.shape, repeat_times)
    if out_grad.shape != tiled:  # its infer-meta function sees x alone
        raise ValueError(
            f"out_grad must have the tiled shape, {list(tiled)};"
            f" got {list(out_grad.shape)}"
        )
    if 0 in tiled:
        return np.zeros(x.shape, out_grad.dtype)
    return sum_to(out_grad.reshape(split_out), split_x).reshape(x.shape)


@register_reference("tile")
def tile_reference(x: Array, repeat_times: Shape = ()) -> Array:
    return np.tile(x, repeat_times)


@register_samples("tile")
def tile_samples() -> Samples:
    yield {"x": uniform(2, 3), "repeat_times": [2, 3]}
    yield {"x": uniform(2), "repeat_times": [2, 1, 2]}
    yield {"x": uniform(2, 2), "repeat_times": [0]}
    yield {"x": uniform()}
