"""reshape, in whose shape -1 is inferred and 0 copies a size of x, as in Paddle."""

from __future__ import annotations

import math

import numpy as np

from phi_sim.core import ALL_DTYPES, UNKNOWN, Array, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.meta import Shape

from . import library
from ._broadcasting import broadcast_copy
from ._checks import MAX_RANK, require_rank
from ._sampling import uniform


def xshape_of(x: Shape) -> Shape:
    """The shape of the empty tensor in which a program records x's shape."""
    return (0, *x)[:MAX_RANK]


def resolve_shape(x: Shape, shape: Shape) -> Shape:
    require_rank("shape", shape)
    known = [size for size in shape if size is not UNKNOWN]
    if known.count(-1) > 1 or min(known, default=0) < -1:
        raise ValueError(
            f"shape may hold one -1 and no other negative number; got {list(shape)}"
        )
    may_be_empty = -1 in x and 0 in shape[len(x) :]
    resolved = (_resolve_empty if 0 in x or may_be_empty else _resolve_nonempty)(
        x, shape
    )
    if resolved is None:
        raise ValueError(
            f"shape must hold the elements of x, whose shape is {list(x)};"
            f" got {list(shape)}"
        )
    return resolved


def _resolve_nonempty(x: Shape, shape: Shape) -> Shape | None:
    if 0 in shape[len(x) :]:
        return None
    copied = {axis for axis, size in enumerate(shape) if size == 0}
    sizes = tuple(size or x[axis] for axis, size in enumerate(shape))
    # A copied size is on both sides, so it need not be known.
    rest = [size for axis, size in enumerate(x) if axis not in copied]
    if -1 in rest or any(size is UNKNOWN for size in shape):
        return sizes
    missing, left_over = divmod(math.prod(rest), _product(shape))
    if left_over or (-1 not in shape and missing != 1):
        return None
    return tuple(
        missing if given == -1 else size
        for given, size in zip(shape, sizes, strict=True)
    )


def _resolve_empty(x: Shape, shape: Shape) -> Shape | None:
    """Here a 0 is a size. With a 0, -1 is inferred from the sizes that are not 0."""
    if any(size is UNKNOWN for size in shape):
        return shape
    if -1 not in shape:
        return shape if 0 in shape else None
    if 0 not in shape:
        missing, left_over = 0, 0
    elif -1 in x:
        return shape
    else:
        missing, left_over = divmod(_product(x), _product(shape))
    return None if left_over else tuple(missing if s == -1 else s for s in shape)


def _product(sizes: Shape) -> int:
    return math.prod(size for size in sizes if size > 0)


@library.register_infer_meta("ReshapeWithXShapeInferMeta")
def reshape_meta(x: TensorMeta, shape: Shape) -> tuple[TensorMeta, TensorMeta]:
    out = TensorMeta(resolve_shape(x.shape, shape), x.dtype)
    return out, TensorMeta(xshape_of(x.shape), x.dtype)


@library.register_kernel("reshape", ALL_DTYPES)
def reshape(x: Array, shape: Shape) -> tuple[Array, Array]:
    out = x.reshape(resolve_shape(x.shape, shape))
    return out, np.empty(xshape_of(x.shape), x.dtype)


@library.register_kernel("reshape_grad", ALL_DTYPES)
def reshape_grad(x: TensorMeta, out_grad: Array) -> Array:
    return broadcast_copy(out_grad, out_grad.shape).reshape(x.shape)


@register_reference("reshape")
def reshape_reference(x: Array, shape: Shape) -> Array:
    if x.size:
        shape = tuple(size or x.shape[axis] for axis, size in enumerate(shape))
    return x.reshape(shape)


@register_samples("reshape")
def reshape_samples() -> Samples:
    yield {"x": uniform(2, 3), "shape": [3, 2]}
    yield {"x": uniform(2, 1, 3), "shape": [0, -1]}
    yield {"x": uniform(2, 3), "shape": [-1, 1]}
    yield {"x": uniform(1), "shape": []}
