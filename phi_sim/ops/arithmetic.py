"""add, subtract, multiply and scale, with their gradients.

A complex gradient takes the conjugate of each factor, as in Paddle and PyTorch, and
a real input gets the real part.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np

from phi_sim.core import (
    ALL_DTYPES,
    INEXACT_DTYPES,
    UNKNOWN,
    Array,
    TensorMeta,
    promote_types,
)
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.convert import convert
from phi_sim.values.dtypes import Number, category

from . import library
from ._broadcasting import sum_to
from ._gradients import Gradients, Optional, Wanted, conj, conjugated, reduced
from ._numbers import accumulator, constant
from ._sampling import broadcast_pairs, uniform
from ._shapes import broadcast_shape

_Sum: TypeAlias = Sequence[tuple[Optional, Optional]]  # of products; None is zero


@library.register_infer_meta("ElementwiseInferMeta")
def elementwise_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    return TensorMeta(
        broadcast_shape(x.shape, y.shape), promote_types(x.dtype, y.dtype)
    )


@np.errstate(all="ignore")
def _promoted(function: np.ufunc, x: Array, y: Array) -> Array:
    dtype = promote_types(x.dtype, y.dtype)
    out: Array = function(x, y, dtype=dtype, casting="unsafe", order="C")
    return np.asarray(out)


@library.register_kernel("add", ALL_DTYPES)
def add(x: Array, y: Array) -> Array:
    return _promoted(np.add, x, y)


@library.register_infer_meta("SubtractInferMeta")
def subtract_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    if x.dtype.kind == y.dtype.kind == "b":
        raise TypeError("bool tensors cannot be negated or subtracted")
    return elementwise_meta(x, y)


@library.register_kernel("subtract", ALL_DTYPES)
def subtract(x: Array, y: Array) -> Array:
    return _promoted(np.subtract, x, y)


@library.register_kernel("multiply", ALL_DTYPES)
def multiply(x: Array, y: Array) -> Array:
    return _promoted(np.multiply, x, y)


@library.register_kernel("add_grad", INEXACT_DTYPES)
def add_grad(
    x: TensorMeta, y: TensorMeta, out_grad: Array, *, wanted: Wanted = (True, True)
) -> Gradients:
    return reduced(wanted, (x, lambda: out_grad), (y, lambda: out_grad))


@library.register_kernel("subtract_grad", INEXACT_DTYPES)
def subtract_grad(
    x: TensorMeta, y: TensorMeta, out_grad: Array, *, wanted: Wanted = (True, True)
) -> Gradients:
    x_grad, y_grad = add_grad(x, y, out_grad, wanted=wanted)
    return x_grad, None if y_grad is None else scale(y_grad, -1, 0, True)


@library.register_kernel("multiply_grad", INEXACT_DTYPES)
def multiply_grad(
    x: Array, y: Array, out_grad: Array, *, wanted: Wanted = (True, True)
) -> Gradients:
    return _gradients(
        out_grad, wanted, (x, [(out_grad, conj(y))]), (y, [(out_grad, conj(x))])
    )


@library.register_kernel("multiply_double_grad", INEXACT_DTYPES)
def multiply_double_grad(
    x: Array,
    y: Array,
    dout: Array,
    ddx: Optional,
    ddy: Optional,
    *,
    wanted: Wanted = (True,) * 3,
) -> Gradients:
    return _gradients(
        dout,
        wanted,
        (x, [(dout, conj(ddy))]),
        (y, [(dout, conj(ddx))]),
        (dout, [(ddx, y), (ddy, x)]),
    )


@library.register_kernel("multiply_triple_grad", INEXACT_DTYPES)
def multiply_triple_grad(
    x: Array,
    y: Array,
    dout: Array,
    ddx: Optional,
    ddy: Optional,
    dx_grad: Optional,
    dy_grad: Optional,
    ddout_grad: Optional,
    *,
    wanted: Wanted = (True,) * 5,
) -> Gradients:
    grads = (dx_grad, dy_grad, ddout_grad)
    return _gradients(dout, wanted, *_third_order(conj, x, y, dout, ddx, ddy, *grads))


@library.register("composite", "multiply_triple_grad")
def multiply_triple_grad_composite(ops: Any, *arguments: Any) -> tuple[Any, ...]:
    def total(like: Any, products: _Sum) -> Any:
        terms = [a * b for a, b in products if a is not None and b is not None]
        is_zero = like is None or not terms
        return None if is_zero else ops.reduce_as(reduce(ops.add, terms), like)

    return tuple(starmap(total, _third_order(partial(conjugated, ops), *arguments)))


def _third_order(bar: Callable[[Any], Any], *arguments: Any) -> list[tuple[Any, _Sum]]:
    """Each input of multiply_triple_grad, with its gradient. `bar` conjugates."""
    x, y, dout, ddx, ddy, dx_grad, dy_grad, ddout_grad = arguments
    return [
        (x, [(ddout_grad, bar(ddy))]),
        (y, [(ddout_grad, bar(ddx))]),
        (dout, [(dx_grad, ddy), (dy_grad, ddx)]),
        (ddx, [(dout, bar(dy_grad)), (ddout_grad, bar(y))]),
        (ddy, [(dout, bar(dx_grad)), (ddout_grad, bar(x))]),
    ]


def _gradients(out: Array, wanted: Wanted, *inputs: tuple[Optional, _Sum]) -> Gradients:
    """For each (input, products), their sum over the axes that the input lacks."""
    return tuple(
        _gradient(like, products, out) if want and like is not None else None
        for (like, products), want in zip(inputs, wanted, strict=True)
    )


def _gradient(like: Array, products: _Sum, out: Array) -> Array:
    terms = [multiply(a, b) for a, b in products if a is not None and b is not None]
    if not terms:
        return np.zeros(like.shape, like.dtype)
    total = reduce(add, terms)
    if not total.shape == like.shape == out.shape:
        total = sum_to(np.broadcast_to(total, out.shape), like.shape)
    return convert(total, like.dtype)


@register_reference("add")
def add_reference(x: Array, y: Array) -> Array:
    return np.asarray(x + y)


@register_reference("subtract")
def subtract_reference(x: Array, y: Array) -> Array:
    return np.asarray(x - y)


@register_reference("multiply")
def multiply_reference(x: Array, y: Array) -> Array:
    return np.asarray(x * y)


register_samples("add")(broadcast_pairs)
register_samples("multiply")(broadcast_pairs)


@register_samples("subtract")
def subtract_samples() -> Samples:
    yield from broadcast_pairs()
    yield {"x": uniform(2), "y": np.array([True, False])}


@library.register_infer_meta("ScaleInferMeta")
def scale_meta(x: TensorMeta, scale: Number, bias: Number) -> TensorMeta:
    for name, value in ("scale", scale), ("bias", bias):
        if value is UNKNOWN:
            continue
        if value.imag and x.dtype.kind != "c":
            raise ValueError(f"{name} must be real, as x is {x.dtype}; got {value!r}")
        if category(x.dtype) == 1 and value.real % 1 != 0:
            raise ValueError(
                f"{name} must be a whole number, as x is {x.dtype}; got {value!r}"
            )
    return x


@library.register_kernel("scale", ALL_DTYPES)
@np.errstate(all="ignore")
def scale(x: Array, scale: Number, bias: Number, bias_after_scale: bool) -> Array:
    dtype = accumulator(x.dtype)
    out = np.array(x, dtype, order="C")
    if bias and not bias_after_scale:  # adding 0 would turn -0.0 into 0.0
        out += constant(bias, dtype)
    out *= constant(scale, dtype)
    if bias and bias_after_scale:
        out += constant(bias, dtype)
    return convert(out, x.dtype)


@library.register_kernel("scale_grad", INEXACT_DTYPES)
def scale_grad(out_grad: Array, factor: Number) -> Array:
    return scale(out_grad, factor.conjugate(), 0, True)


@register_reference("scale")
def scale_reference(
    x: Array, scale: Number = 1.0, bias: Number = 0.0, bias_after_scale: bool = True
) -> Array:
    out = scale * x + bias if bias_after_scale else scale * (x + bias)
    return np.asarray(out).astype(x.dtype)


@register_samples("scale")
def scale_samples() -> Samples:
    yield {"x": uniform(2, 3), "scale": 2.0, "bias": 5.0}
    yield {"x": uniform(3), "scale": -0.5, "bias": 1.5, "bias_after_scale": False}
    yield {"x": uniform(2) + 1j * uniform(2, seed=1), "scale": 2 - 1j, "bias": 3j}
