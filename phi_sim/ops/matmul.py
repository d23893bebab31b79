"""matmul and its gradient."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, TensorMeta, promote_types
from phi_sim.samples import Samples, register_reference, register_samples

from . import library
from ._gradients import Gradients, Wanted, conj, conjugated, reduced
from ._numbers import widened
from ._sampling import uniform
from ._shapes import broadcast_shape


@library.register_infer_meta("MatmulInferMeta")
def matmul_meta(
    x: TensorMeta, y: TensorMeta, transpose_x: bool, transpose_y: bool
) -> TensorMeta:
    if x.ndim < 2 or y.ndim < 2:
        raise ValueError(
            f"x and y must be matrices, or stacks of them; got {x} and {y}"
        )
    rows, left = x.shape[-2:][:: -1 if transpose_x else 1]
    right, columns = y.shape[-2:][:: -1 if transpose_y else 1]
    if left != right and -1 not in (left, right):
        raise ValueError(
            f"x has {left} columns, so y must have as many rows; got {right}"
        )
    stack = broadcast_shape(x.shape[:-2], y.shape[:-2])
    return TensorMeta((*stack, rows, columns), promote_types(x.dtype, y.dtype))


@library.register_kernel("matmul", ALL_DTYPES)
@np.errstate(all="ignore")
def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    dtype = promote_types(x.dtype, y.dtype)
    left = widened(x.mT if transpose_x else x, dtype)
    right = widened(y.mT if transpose_y else y, dtype)
    return np.asarray(left @ right, dtype, order="C")


def _factors(
    x: Any, y: Any, dout: Any, transpose_x: bool, transpose_y: bool
) -> tuple[tuple[Any, Any, bool, bool], ...]:
    """The arguments of the products that are the gradients of x and of y."""
    return (
        (
            (y, dout, transpose_y, True)
            if transpose_x
            else (dout, y, False, not transpose_y)
        ),
        (
            (dout, x, True, transpose_x)
            if transpose_y
            else (x, dout, not transpose_x, False)
        ),
    )


@library.register_kernel("matmul_grad", INEXACT_DTYPES)
def matmul_grad(
    x: Array,
    y: Array,
    out_grad: Array,
    transpose_x: bool,
    transpose_y: bool,
    *,
    wanted: Wanted = (True, True),
) -> Gradients:
    dout = widened(out_grad, out_grad.dtype)
    of_x, of_y = _factors(conj(x), conj(y), dout, transpose_x, transpose_y)
    return reduced(wanted, (x, lambda: matmul(*of_x)), (y, lambda: matmul(*of_y)))


@library.register("composite", "matmul_grad")
def matmul_grad_composite(
    ops: Any, x: Any, y: Any, out_grad: Any, transpose_x: bool, transpose_y: bool
) -> tuple[Any, Any]:
    bars = conjugated(ops, x), conjugated(ops, y)
    of_x, of_y = _factors(*bars, out_grad, transpose_x, transpose_y)
    return ops.reduce_as(ops.matmul(*of_x), x), ops.reduce_as(ops.matmul(*of_y), y)


@register_reference("matmul")
def matmul_reference(
    x: Array, y: Array, transpose_x: bool = False, transpose_y: bool = False
) -> Array:
    left, right = "ji" if transpose_x else "ij", "kj" if transpose_y else "jk"
    return np.asarray(np.einsum(f"...{left},...{right}->...ik", x, y))


@register_samples("matmul")
def matmul_samples() -> Samples:
    yield {"x": uniform(2, 1, 3), "y": uniform(3, 2)}
    yield {"x": uniform(3, 2), "y": uniform(2, 3, 1), "transpose_x": True}
    yield {"x": uniform(1, 2), "y": uniform(3, 2), "transpose_y": True}
    both = {"transpose_x": True, "transpose_y": True}
    yield {"x": uniform(2, 3), "y": uniform(2, 2), **both}
