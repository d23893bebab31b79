"""divide and pow, with their gradients."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, TensorMeta, promote_types
from phi_sim.samples import Samples, register_reference, register_samples

from . import library
from ._gradients import Gradients, Wanted, conj, conjugated, reduced
from ._numbers import inexact, widened
from ._sampling import broadcast_pairs, uniform
from ._shapes import broadcast_shape
from .arithmetic import elementwise_meta


@library.register_infer_meta("DivideInferMeta")
def divide_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    dtype = inexact(promote_types(x.dtype, y.dtype))
    return TensorMeta(broadcast_shape(x.shape, y.shape), dtype)


@library.register_kernel("divide", ALL_DTYPES)
@np.errstate(all="ignore")
def divide(x: Array, y: Array) -> Array:
    dtype = inexact(promote_types(x.dtype, y.dtype))
    return np.asarray(widened(x, dtype) / widened(y, dtype), dtype, order="C")


@library.register_kernel("divide_grad", INEXACT_DTYPES)
def divide_grad(
    x: Array, y: Array, out_grad: Array, *, wanted: Wanted = (True, True)
) -> Gradients:
    top, bottom, dout = (widened(array, out_grad.dtype) for array in (x, y, out_grad))
    return reduced(
        wanted,
        (x, lambda: dout / conj(bottom)),
        (y, lambda: -dout * conj(top / bottom / bottom)),
    )


@library.register("composite", "divide_grad")
def divide_grad_composite(ops: Any, x: Any, y: Any, out_grad: Any) -> tuple[Any, Any]:
    return (
        ops.reduce_as(out_grad / conjugated(ops, y), x),
        ops.reduce_as(-out_grad * conjugated(ops, x / y / y), y),
    )


@register_reference("divide")
def divide_reference(x: Array, y: Array) -> Array:
    return np.asarray(x / y, inexact(promote_types(x.dtype, y.dtype)))


register_samples("divide")(broadcast_pairs)


@library.register_infer_meta("PowInferMeta")
def pow_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    if x.dtype.kind == y.dtype.kind == "b":
        raise TypeError("x and y cannot both be bool")
    return elementwise_meta(x, y)


@library.register_kernel("pow", ALL_DTYPES)
@np.errstate(all="ignore")
def pow_(x: Array, y: Array) -> Array:
    dtype = promote_types(x.dtype, y.dtype)
    base, power = widened(x, dtype), widened(y, dtype)
    if dtype.kind != "i":
        return np.asarray(base**power, dtype, order="C")
    # To a negative power, truncated, only 1 and -1 leave something other than 0.
    inverse = np.where(abs(base) == 1, base ** (power % 2), 0)
    out = np.where(power < 0, inverse, base ** np.maximum(power, 0))
    return np.asarray(out, dtype, order="C")


# Where the base is 0, the terms with `==` keep 0 * inf out of a gradient that is 0.


@library.register_kernel("pow_grad", INEXACT_DTYPES)
def pow_grad(
    x: Array, y: Array, out_grad: Array, *, wanted: Wanted = (True, True)
) -> Gradients:
    base, power, dout = (widened(array, out_grad.dtype) for array in (x, y, out_grad))
    lower = power - 1 + ((base == 0) & (power == 0))
    return reduced(
        wanted,
        (x, lambda: dout * conj(power * base**lower)),
        (y, lambda: dout * conj(base**power * np.log(base + (base == 0)))),
    )


@library.register("composite", "pow_grad")
def pow_grad_composite(ops: Any, x: Any, y: Any, out_grad: Any) -> tuple[Any, Any]:
    base, power = x.astype(out_grad.dtype), y.astype(out_grad.dtype)
    lower = power - 1 + (base == 0) * (power == 0)
    logarithm = ops.log(base + (base == 0))
    return (
        ops.reduce_as(out_grad * conjugated(ops, power * base**lower), x),
        ops.reduce_as(out_grad * conjugated(ops, base**power * logarithm), y),
    )


@register_reference("pow")
@np.errstate(all="ignore")
def pow_reference(x: Array, y: Array) -> Array:
    if promote_types(x.dtype, y.dtype).kind != "i":
        return np.asarray(np.power(x, y))
    fraction = np.where(x == 0, 0, np.float_power(x, np.minimum(y, 0)))
    return np.where(y < 0, fraction.astype(x.dtype), np.power(x, np.maximum(y, 0)))


@register_samples("pow")
def pow_samples() -> Samples:
    yield {"x": 1 + uniform(2, 3) / 5, "y": uniform(2, 3, seed=1) / 3}
    yield {"x": 1 + uniform(2, 1) / 5, "y": uniform(3) / 3}
    yield {"x": uniform(3) / 3, "y": np.array([True, False, True])}
    yield {"x": np.array([[-2], [-1], [1], [3]]), "y": np.array([-3, -2, -1, 0, 1, 2])}
