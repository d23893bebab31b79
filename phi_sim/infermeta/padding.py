"""pad_v2 and circular_pad."""

from __future__ import annotations

from typing import TypeAlias

from phi_sim.core import UNKNOWN, TensorMeta, register_infer_meta
from phi_sim.core.meta import Shape

Pairs: TypeAlias = tuple[tuple[int, int], ...]

MODES = ("constant", "reflect", "symmetric", "edge", "circular")


def pairs_from_first_axis(paddings: Shape, rank: int) -> Pairs:
    """(before, after) for each axis, from pad_v2's `paddings`."""
    return tuple(zip(paddings[::2], paddings[1::2], strict=True)) or ((0, 0),) * rank


def pairs_from_last_axis(padding: Shape, rank: int) -> Pairs:
    """(before, after) for each axis, from circular_pad's `padding`."""
    trailing = pairs_from_first_axis(padding, 0)[::-1]
    return ((0, 0),) * (rank - len(trailing)) + trailing


@register_infer_meta("PadV2InferMeta")
def pad_v2(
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
    return _padded(x, "paddings", pairs_from_first_axis(paddings, x.ndim), mode)


@register_infer_meta("CircularPadInferMeta")
def circular_pad(x: TensorMeta, padding: Shape) -> TensorMeta:
    if len(padding) % 2 or len(padding) > 2 * x.ndim:
        raise ValueError(
            f"padding must hold (before, after) pairs for at most x's {x.ndim} axes;"
            f" got {list(padding)}"
        )
    return _padded(x, "padding", pairs_from_last_axis(padding, x.ndim), "circular")


@register_infer_meta("CircularPadGradInferMeta")
def circular_pad_grad(
    x: TensorMeta, out_grad: TensorMeta, padding: Shape
) -> TensorMeta:
    out = circular_pad(x, padding)
    if not out.admits(out_grad.shape):
        raise ValueError(
            f"out_grad must have the padded shape, {list(out.shape)};"
            f" got {list(out_grad.shape)}"
        )
    return TensorMeta(x.shape, out_grad.dtype)


def _padded(x: TensorMeta, name: str, pairs: Pairs, mode: str) -> TensorMeta:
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
