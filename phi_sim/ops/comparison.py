"""equal, and the other comparisons."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, DType, TensorMeta
from phi_sim.registry.library import Function
from phi_sim.samples import Samples, register_reference, register_samples

from . import library, tuned
from ._sampling import broadcast_pairs
from ._shapes import broadcast_shape
from .tuned import tuned_by


@library.register_infer_meta("CompareInferMeta")
def compare_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    return TensorMeta(broadcast_shape(x.shape, y.shape), np.dtype(bool))


@library.register_kernel("equal", ALL_DTYPES)
@np.errstate(all="ignore")
@tuned_by(tuned.equal.equal)
def equal(x: Array, y: Array) -> Array:
    return np.asarray(np.equal(x, y, order="C"))


@register_reference("equal")
def equal_reference(x: Array, y: Array) -> Array:
    return np.asarray((x <= y) & (x >= y))


def comparison_samples() -> Samples:
    yield from broadcast_pairs()
    yield {"x": np.arange(6.0).reshape(2, 3) % 3, "y": np.ones(3)}
    # A kernel that compares with a tolerance takes these for equal.
    yield {"x": np.array([1e-9, 5e-9, 1.0]), "y": np.array([5e-9, 1e-9, 1 + 2**-52])}


register_samples("equal")(comparison_samples)


@library.register_infer_meta("OrderInferMeta")
def order_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    if "c" in (x.dtype.kind, y.dtype.kind):
        raise TypeError(f"complex numbers have no order; got {x} and {y}")
    return compare_meta(x, y)


def _register(
    name: str, function: np.ufunc, dtypes: Iterable[DType], reference: Function
) -> None:
    @library.register_kernel(name, dtypes)
    @np.errstate(all="ignore")
    def kernel(x: Array, y: Array) -> Array:
        return np.asarray(function(x, y, order="C"))

    register_reference(name)(reference)
    register_samples(name)(comparison_samples)


_REAL = [dtype for dtype in ALL_DTYPES if dtype.kind != "c"]

_register("not_equal", np.not_equal, ALL_DTYPES, lambda x, y: np.logical_not(x == y))
_register("less_than", np.less, _REAL, lambda x, y: y > x)
_register("less_equal", np.less_equal, _REAL, lambda x, y: (x < y) | (x == y))
_register("greater_than", np.greater, _REAL, lambda x, y: y < x)
_register("greater_equal", np.greater_equal, _REAL, lambda x, y: (x > y) | (x == y))
