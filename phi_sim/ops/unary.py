"""abs, exp, log and conj, with their gradients."""

from __future__ import annotations

from typing import Any

import numpy as np

from phi_sim.core import ALL_DTYPES, INEXACT_DTYPES, Array, DType, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples

from . import library
from ._gradients import conj, conjugated
from ._numbers import inexact, widened
from ._sampling import uniform


@library.register_infer_meta("AbsInferMeta")
def abs_meta(x: TensorMeta) -> TensorMeta:
    return TensorMeta(
        x.shape, np.finfo(x.dtype).dtype if x.dtype.kind == "c" else x.dtype
    )


@library.register_kernel("abs", ALL_DTYPES)
@np.errstate(all="ignore")
def abs_(x: Array) -> Array:
    return np.asarray(np.abs(x), order="C")


@library.register_kernel("abs_grad", INEXACT_DTYPES)
@np.errstate(all="ignore")
def abs_grad(x: Array, out_grad: Array) -> Array:
    return np.asarray(out_grad * np.sign(x), x.dtype, order="C")


@library.register("composite", "abs_grad")
def abs_grad_composite(ops: Any, x: Any, out_grad: Any) -> Any:
    if x.dtype.kind == "c":
        return out_grad * x * (x != 0) / (abs(x) + (x == 0))
    return out_grad * (x > 0) - out_grad * (x < 0)


@register_reference("abs")
def abs_reference(x: Array) -> Array:
    if x.dtype.kind == "c":
        return np.asarray(np.hypot(x.real, x.imag))
    return np.where(x < 0, x * -1, x).astype(x.dtype)


@register_samples("abs")
def abs_samples() -> Samples:
    yield {"x": uniform(2, 3) * [1, -1, 1]}
    yield {"x": uniform(2) - 1j * uniform(2, seed=1)}


@library.register_infer_meta("InexactInferMeta")
def inexact_meta(x: TensorMeta) -> TensorMeta:
    return TensorMeta(x.shape, inexact(x.dtype))


@np.errstate(all="ignore")
def _inexactly(function: np.ufunc, x: Array) -> Array:
    dtype = inexact(x.dtype)
    return np.asarray(function(widened(x, dtype)), dtype, order="C")


@library.register_kernel("exp", ALL_DTYPES)
def exp(x: Array) -> Array:
    return _inexactly(np.exp, x)


@library.register_kernel("exp_grad", INEXACT_DTYPES)
@np.errstate(all="ignore")
def exp_grad(out: Array, out_grad: Array) -> Array:
    return np.asarray(out_grad * conj(out), order="C")


@library.register("composite", "exp_grad")
def exp_grad_composite(ops: Any, out: Any, out_grad: Any) -> Any:
    return out_grad * conjugated(ops, out)


@library.register_kernel("log", ALL_DTYPES)
def log(x: Array) -> Array:
    return _inexactly(np.log, x)


@library.register_kernel("log_grad", INEXACT_DTYPES)
@np.errstate(all="ignore")
def log_grad(x: Array, out_grad: Array) -> Array:
    return np.asarray(out_grad / conj(x), order="C")


@library.register("composite", "log_grad")
def log_grad_composite(ops: Any, x: Any, out_grad: Any) -> Any:
    return out_grad / conjugated(ops, x)


def _float_of(x: Array) -> DType:
    return np.dtype("float32") if x.dtype.kind in "biu" else x.dtype


@register_reference("exp")
def exp_reference(x: Array) -> Array:
    return np.asarray(np.exp(x * 1.0), _float_of(x))


@register_reference("log")
def log_reference(x: Array) -> Array:
    return np.asarray(np.log(x * 1.0), _float_of(x))


@register_samples("exp")
@register_samples("log")
@register_samples("conj")
def unary_samples() -> Samples:
    yield {"x": uniform(2, 3) / 3 + 1}
    yield {"x": (uniform(2) - 1j * uniform(2, seed=1)) / 3}
    yield {"x": np.array([1, 2, 3])}


@library.register_kernel("conj", ALL_DTYPES)
def conj_(x: Array) -> Array:
    return np.array(conj(x), order="C")


@register_reference("conj")
def conj_reference(x: Array) -> Array:
    return x.real - 1j * x.imag if x.dtype.kind == "c" else x
