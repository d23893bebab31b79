"""cast."""

from __future__ import annotations

import numpy as np

from phi_sim.core import ALL_DTYPES, Array, DType, TensorMeta
from phi_sim.samples import Samples, register_reference, register_samples
from phi_sim.values.convert import convert

from . import library
from ._broadcasting import broadcast_copy
from ._checks import require_dtype
from ._sampling import uniform


@library.register_infer_meta("CastInferMeta")
def cast_meta(x: TensorMeta, dtype: DType | None) -> TensorMeta:
    return TensorMeta(x.shape, require_dtype(dtype))


@library.register_kernel("cast", ALL_DTYPES)
def cast(x: Array, dtype: DType) -> Array:
    return broadcast_copy(x, x.shape) if x.dtype == dtype else convert(x, dtype)


@register_reference("cast")
def cast_reference(x: Array, dtype: DType) -> Array:
    return (x if np.dtype(dtype).kind in "bc" else x.real).astype(dtype)


@register_samples("cast")
def cast_samples() -> Samples:
    yield {"x": uniform(2, 3), "dtype": "float32"}
    yield {"x": uniform(3), "dtype": "complex128"}
    yield {"x": uniform(3), "dtype": "int32"}
