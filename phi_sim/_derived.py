"""Paddle's functions that are built from other ops, and need no YAML."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from . import _api
from . import _generated as ops
from .differentiating.private_ops import COPY, FILL_LIKE
from .eager import EAGER
from .eager.tensor import Tensor, to_tensor
from .framework import DTypeLike, IntArrayLike, ScalarLike, TensorLike
from .values.convert import show
from .values.dtypes import FLOAT_DTYPES, as_dtype, category
from .values.operand import Operand

__all__ = ["arange", "clone", "mean", "ones", "randn", "seed", "zeros", "zeros_like"]

_FAR = 2**62  # beyond the end of any axis
_random = np.random.default_rng()


def clone(x: TensorLike, name: str | None = None) -> Tensor:
    """A copy of `x`, through which gradients reach it."""
    copy: Tensor = EAGER.call(COPY, {"X": x}, {}).tensor("Out")
    return copy


def mean(
    x: TensorLike,
    axis: IntArrayLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean over `axis`, or over all axes, in the dtype of `x`."""
    x = _api.as_operand(x, "mean: x")
    is_wide = category(x.dtype) > 1 and x.dtype.itemsize > 2
    total = _api.sum(x, axis, None if is_wide else "float64", keepdim)
    count: Any
    if x.size > 0 and total.size > 0:
        count = x.size // total.size
    else:  # a program knows the count only at run time
        count = _api.sum(_filled_like(x, 1, "int64"), axis, None, keepdim)
        count = count.astype(total.dtype)
    quotient = _api.divide(total, count)
    return quotient if is_wide else quotient.astype(x.dtype)


@_api.sizes_from(0)
def ones(
    shape: IntArrayLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """A tensor of ones, by default in float32."""
    return _api.full(shape, 1, dtype)


@_api.sizes_from(0)
def zeros(
    shape: IntArrayLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """A tensor of zeros, by default in float32."""
    return _api.full(shape, 0, dtype)


def zeros_like(
    x: TensorLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """Zeros in the shape of `x`, and by default in its dtype."""
    return _filled_like(x, 0, dtype)


def _filled_like(x: TensorLike, value: int, dtype: DTypeLike) -> Tensor:
    filled: Tensor = EAGER.call(FILL_LIKE, {"X": x}, {"value": value}).tensor("Out")
    return filled if dtype is None else filled.astype(dtype)


def arange(
    start: ScalarLike = 0,
    end: ScalarLike | None = None,
    step: ScalarLike = 1,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """From `start` up to `end`, or from 0 up to `start`: int64, or float32 for floats."""
    given = (0, start, step) if end is None else (start, end, step)
    numbers = [_real_number(number) for number in given]
    if numbers[2] == 0:
        raise ValueError("arange: step cannot be 0")
    if dtype is None:
        dtype = "int64" if all(type(number) is int for number in numbers) else "float32"
    steps = np.arange(*numbers)
    if as_dtype(dtype, "arange: dtype") == "float32":  # Paddle also counts in float32
        count = len(np.arange(*np.array(numbers, "float32")))
        steps = numbers[0] + numbers[2] * np.arange(count)
    return clone(to_tensor(steps, dtype))


def _real_number(given: Any) -> float:
    number = given.item() if hasattr(given, "dtype") else given
    if not isinstance(number, (int, float)):
        raise TypeError(f"arange: start, end and step must be real; got {show(given)}")
    if not math.isfinite(number):
        raise ValueError(f"arange: start, end and step must be finite; got {number}")
    return number


def seed(seed: int) -> None:
    """Make the numbers that `randn` draws from now on the same in each run."""
    global _random
    _random = np.random.default_rng(operator.index(seed) % 2**64)


@_api.sizes_from(0)
def randn(
    shape: IntArrayLike, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """Draws from the standard normal distribution. In a program they are a constant."""
    wanted = as_dtype("float32" if dtype is None else dtype, "randn: dtype")
    if wanted not in FLOAT_DTYPES:
        raise TypeError(f"randn: dtype must be a float dtype; got {wanted}")
    sizes = np.ravel(shape).tolist()  # type: ignore[arg-type]
    if not all(type(size) is int and size >= 0 for size in sizes):
        raise ValueError(f"randn: shape must list sizes; got {show(shape)}")
    return clone(_random.standard_normal(sizes).astype(wanted))


def get_item(x: Operand, key: Any) -> Tensor:
    """`x[key]`, a copy, for NumPy's basic indices: ints, slices, `...` and None."""
    entries = list(key) if isinstance(key, tuple) else [key]
    ellipses = [place for place, entry in enumerate(entries) if entry is ...]
    named = sum(entry is not None and entry is not ... for entry in entries)
    if named > x.ndim or len(ellipses) > 1:
        raise IndexError(f"too many indices for {x.meta}; got {show(key)}")
    place = ellipses[0] if ellipses else len(entries)
    entries[place : place + 1] = [slice(None)] * (x.ndim - named)

    starts, ends, steps = [], [], []
    decrease_axes: list[int] = []
    none_axes: list[int] = []
    for place, entry in enumerate(entries):
        if entry is None:
            none_axes.append(place - len(decrease_axes))
            continue
        if not isinstance(entry, slice):
            decrease_axes.append(place - len(none_axes))
            entry = slice(entry, None)
        step = _index(entry.step, 1)
        starts.append(_index(entry.start, 0 if step > 0 else -1))
        ends.append(_index(entry.stop, _FAR if step > 0 else -_FAR))
        steps.append(step)
    return ops.get_item(x, starts, ends, steps, decrease_axes, none_axes)


def _index(given: Any, default: int) -> int:
    if given is None:
        return default
    is_number = isinstance(given, (Tensor, np.ndarray, np.generic)) and not given.ndim
    number = given.item() if is_number else given
    if type(number) is not int:
        shown = given.meta if isinstance(given, Operand) else show(given)
        raise TypeError(
            "an index must be an int, a slice of ints, `...` or None: there is no"
            f" indexing by lists, masks or variables; got {shown}"
        )
    return max(-_FAR, min(number, _FAR))
