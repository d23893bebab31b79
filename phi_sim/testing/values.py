"""Making and comparing the values of the checks: arrays and nested arrays alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, DType, as_dtype, bfloat16
from phi_sim.values.meta import (
    Buffer,
    NestedArray,
    TensorMeta,
    arrays_of,
    filled,
    meta_of,
)

# From the most precise.
REAL = [as_dtype(name) for name in ("float64", "float32", "float16", "bfloat16")]
COMPLEX = [as_dtype(name) for name in ("complex128", "complex64")]


def map_arrays(function: Callable[[Array], Any], data: Buffer) -> Buffer:
    arrays = [np.asarray(function(array)) for array in arrays_of(data)]
    return NestedArray(arrays) if isinstance(data, NestedArray) else arrays[0]


def in_dtype(data: Buffer, dtype: DType) -> Buffer:
    """`data` in `dtype`. Real data that becomes complex gains an imaginary part."""
    if dtype.kind == "c" and data.dtype.kind != "c":
        data = map_arrays(lambda a: a + 0.25j * np.roll(a, 1), data)
    return map_arrays(lambda array: convert(array, dtype), data)


def random_like(meta: TensorMeta, rng: np.random.Generator) -> Buffer:
    low, high = (0.5, 1.5) if meta.dtype in DIFFERENTIABLE else (1, 4)
    values = map_arrays(lambda a: rng.uniform(low, high, a.shape), filled(meta, 0))
    return in_dtype(values, meta.dtype)


def flat(data: Buffer) -> Array:
    """All elements in one new vector; inexact ones as complex128."""
    vector = np.concatenate([array.ravel() for array in arrays_of(data)])
    return vector.astype(np.complex128) if data.dtype in DIFFERENTIABLE else vector


def from_flat(vector: Array, like: Buffer) -> Buffer:
    sizes = [array.size for array in arrays_of(like)]
    parts = iter(np.split(convert(vector, like.dtype), np.cumsum(sizes)))
    return map_arrays(lambda array: next(parts).reshape(array.shape), like)


def epsilon(dtype: DType) -> float:
    if dtype == bfloat16:
        return 2.0**-7
    return float(np.finfo(dtype).eps) if dtype in DIFFERENTIABLE else 0.0


def rounding(dtype: DType) -> float:
    """The relative difference that another order of operations may explain."""
    return min(256 * epsilon(dtype), 0.03)


def difference(actual: Buffer, expected: Buffer, tolerance: float) -> str | None:
    """How `actual` differs, or None. `tolerance` is relative to the largest element."""
    if meta_of(actual) != meta_of(expected):
        return f"{meta_of(actual)}, where {meta_of(expected)} is expected"
    ours, theirs = flat(actual), flat(expected)
    if expected.dtype in DIFFERENTIABLE:
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        same = np.isclose(ours, theirs, 0, tolerance * largest, equal_nan=True)
    else:
        same = ours == theirs
    return first_difference(actual, expected, same)


def first_difference(actual: Buffer, expected: Buffer, same: Array) -> str | None:
    """The first element for which `same` is False, in words."""
    if same.all():
        return None
    ours, theirs = flat(actual), flat(expected)
    first = int(np.argmin(same))
    return (
        f"{number(ours[first])} at {position(expected, first)}, where"
        f" {number(theirs[first])} is expected ({np.count_nonzero(~same)} of"
        f" {same.size} elements differ)"
    )


def position(data: Buffer, index: int) -> list[int]:
    """The index of an element of `flat(data)`; if nested, the member's comes first."""
    for member, array in enumerate(arrays_of(data)):
        if index < array.size:
            inner = [int(each) for each in np.unravel_index(index, array.shape)]
            return [member, *inner] if isinstance(data, NestedArray) else inner
        index -= array.size
    raise IndexError(index)


def number(value: Any) -> str:
    if not isinstance(value, (complex, float)):
        return str(value)
    return format(value if value.imag else value.real, ".8g")


def text(data: Buffer) -> str:
    arrays = [
        " ".join(np.array2string(a, precision=4, threshold=12, separator=", ").split())
        for a in arrays_of(data)
    ]
    return f"{meta_of(data)} {', '.join(arrays)}"
