"""equal."""

from __future__ import annotations

import numpy as np

from phi_sim.core import (
    ALL_DTYPES,
    Array,
    TensorMeta,
    register_infer_meta,
    register_kernel,
)
from phi_sim.samples import Samples, register_reference, register_samples

from . import tuned
from ._sampling import broadcast_pairs
from ._shapes import broadcast_shape
from .tuned import tuned_by


@register_infer_meta("CompareInferMeta")
def compare_meta(x: TensorMeta, y: TensorMeta) -> TensorMeta:
    return TensorMeta(broadcast_shape(x.shape, y.shape), np.dtype(bool))


@register_kernel("equal", ALL_DTYPES)
@np.errstate(all="ignore")
@tuned_by(tuned.equal.equal)
def equal(x: Array, y: Array) -> Array:
    return np.asarray(np.equal(x, y, order="C"))


@register_reference("equal")
def equal_reference(x: Array, y: Array) -> Array:
    return np.asarray((x <= y) & (x >= y))


@register_samples("equal")
def equal_samples() -> Samples:
    yield from broadcast_pairs()
    yield {"x": np.arange(6.0).reshape(2, 3) % 3, "y": np.ones(3)}
