"""Python numbers as arrays, and the dtype in which to add."""

from __future__ import annotations

import math

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import Array, DType, Number, category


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


def accumulator(dtype: DType) -> DType:
    """The dtype in which numbers of `dtype` are added up."""
    is_half = dtype.itemsize == 2 and category(dtype) == 2
    return np.dtype("float32") if is_half else dtype


def inexact(dtype: DType) -> DType:
    """The dtype of a fractional result. Integers give float32, as in Paddle."""
    return dtype if category(dtype) > 1 else np.dtype("float32")


def widened(array: Array, dtype: DType) -> Array:
    """`array`, ready for arithmetic whose result is rounded once, to `dtype`."""
    return convert(array, accumulator(dtype))
