"""Python numbers as arrays."""

from __future__ import annotations

import math

import numpy as np

from phi_sim.core.dtypes import Array, DType, Number, category


@np.errstate(over="ignore")
def constant(value: Number, dtype: DType) -> Array:
    """`value` as a 0-d array. An integer dtype truncates it, then wraps."""
    if dtype.kind == "b":
        return np.array(bool(value))
    if category(dtype) == 1:
        return np.array(int(value.real) % 2**64, np.uint64).astype(dtype)
    try:
        number = complex(value) if dtype.kind == "c" else float(value.real)
    except OverflowError:
        number = math.inf if value.real > 0 else -math.inf
    return np.array(number).astype(dtype)
