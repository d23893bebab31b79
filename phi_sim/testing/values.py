"""Making, converting and printing the checks' data: arrays and nested arrays alike."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np

from phi_sim._derived import seed as seed_randn
from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, DType
from phi_sim.values.meta import (
    Buffer,
    NestedArray,
    TensorMeta,
    arrays_of,
    filled,
    meta_of,
)

_finfo: Callable[[DType], Any] = ml_dtypes.finfo  # which has no annotations

PERIOD = 7  # of the long arrays of a shrunk case


@cache
def limits(dtype: DType) -> tuple[float, float]:
    """The smallest normal number of a float or complex dtype, and the largest."""
    info = _finfo(dtype)
    return float(info.smallest_normal), float(info.max)


@cache
def epsilon(dtype: DType) -> float:
    return float(_finfo(dtype).eps) if dtype in DIFFERENTIABLE else 0.0


def coarsest_epsilon(data: Iterable[Buffer]) -> float:
    return max((epsilon(array.dtype) for array in data), default=0.0)


SINGLE_EPSILON = epsilon(np.dtype("float32"))


def is_half(dtype: DType) -> bool:
    return epsilon(dtype) > SINGLE_EPSILON


def map_arrays(function: Callable[[Array], Any], data: Buffer) -> Buffer:
    arrays = [np.asarray(function(array)) for array in arrays_of(data)]
    return NestedArray(arrays) if isinstance(data, NestedArray) else arrays[0]


def converted(data: Buffer, dtype: DType) -> Buffer:
    return map_arrays(lambda array: convert(array, dtype), data)


def in_dtype(data: Buffer, dtype: DType) -> Buffer:
    """`data` as a sample in `dtype`: with imaginary parts, or both truth values."""
    if dtype.kind == "c" and data.dtype.kind != "c":
        data = map_arrays(lambda a: a + 0.25j * np.roll(a, 1), data)
    elif dtype.kind == "u":
        data = map_arrays(np.abs, data)
    elif dtype.kind == "b" and (numbers := flat(data).real).size:
        data = map_arrays(lambda a: a.real >= np.median(numbers), data)
    return converted(data, dtype)


def widest(dtype: DType) -> DType:
    """float64 or complex128 for a float or complex dtype; any other stays."""
    if dtype not in DIFFERENTIABLE:
        return dtype
    return np.dtype("complex128" if dtype.kind == "c" else "float64")


def seed_generators(seed: int | None) -> None:
    """The global ones that Python code may use, before each call of a random op."""
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed % 2**32)
        seed_randn(seed)


def random_like(meta: TensorMeta, rng: np.random.Generator) -> Buffer:
    """Gradients to send into an op: no zeros, and in floats half of them negative."""

    def draw(array: Array) -> Array:
        if meta.dtype not in DIFFERENTIABLE:
            return rng.uniform(1, 4, array.shape)
        signs = rng.permutation(array.size).reshape(array.shape) % 2 * 2 - 1
        return np.asarray(signs * rng.uniform(0.5, 1.5, array.shape))

    return in_dtype(map_arrays(draw, filled(meta, 0)), meta.dtype)


def plain_like(meta: TensorMeta) -> Buffer:
    """As `random_like`, but short to write."""
    numbers = np.asarray(in_dtype(np.array([1, -2, 0.5, 3, -1, 2, -0.5]), meta.dtype))
    return map_arrays(lambda array: np.resize(numbers, array.shape), filled(meta, 0))


def random_direction(size: int, rng: np.random.Generator) -> Array:
    """Numbers of either sign, none of them near zero."""
    return np.asarray(rng.uniform(0.5, 1, size) * rng.choice([-1, 1], size))


def flat(data: Buffer) -> Array:
    """All elements in one new vector, with floats in their widest dtype."""
    parts = [array.ravel() for array in arrays_of(data)]
    return np.concatenate(parts).astype(widest(data.dtype), copy=False)


def from_flat(vector: Array, like: Buffer) -> Buffer:
    if not isinstance(like, NestedArray):
        return convert(vector, like.dtype).reshape(like.shape)
    sizes = [array.size for array in like.members]
    parts = iter(np.split(convert(vector, like.dtype), np.cumsum(sizes)))
    return map_arrays(lambda array: next(parts).reshape(array.shape), like)


def all_finite(data: Iterable[Buffer]) -> bool:
    return all(np.isfinite(flat(array)).all() for array in data)


def largest(vector: Array) -> float:
    """The largest magnitude that is finite."""
    return float(np.abs(vector).max(initial=0, where=np.isfinite(vector)))


def position(data: Buffer, index: int) -> list[int]:
    """The index of an element of `flat(data)`; if nested, the member's comes first."""
    for member, array in enumerate(arrays_of(data)):
        if index < array.size:
            inner = [int(place) for place in np.unravel_index(index, array.shape)]
            return [member, *inner] if isinstance(data, NestedArray) else inner
        index -= array.size
    raise IndexError(index)


def number(value: Any) -> str:
    if not isinstance(value, (complex, float)):
        return str(value)
    return format(value if value.imag else value.real, ".8g")


def text(data: Buffer) -> str:
    shown = (a if a.size <= 12 else a.ravel() for a in arrays_of(data))
    arrays = [
        " ".join(np.array2string(a, precision=4, threshold=12, separator=", ").split())
        for a in shown
    ]
    return f"{meta_of(data)} {', '.join(arrays)}"
