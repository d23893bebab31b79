"""Argument checks that several ops share."""

from __future__ import annotations

import cmath
from collections.abc import Sequence

import numpy as np

from phi_sim.values.dtypes import DType, Number, category
from phi_sim.values.meta import UNKNOWN

MAX_RANK = 64  # NumPy's limit


def normalize_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise ValueError(f"axis must be in [{-rank}, {rank - 1}]; got {axis}")
    return axis % rank


def require_sizes(name: str, sizes: Sequence[int]) -> None:
    """Refuse entries that cannot be the sizes of a tensor's axes."""
    require_rank(name, sizes)
    if any(size < 0 and size is not UNKNOWN for size in sizes):
        raise ValueError(f"{name} must not be negative; got {list(sizes)}")


def require_rank(name: str, sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_RANK:
        raise ValueError(
            f"{name} may have at most {MAX_RANK} entries; got {len(sizes)}"
        )


def require_dtype(dtype: DType | None) -> DType:
    if dtype is None:
        raise TypeError("dtype must name a dtype; got None")
    return dtype


def require_fit(name: str, value: Number, dtype: DType) -> None:
    """Refuse a number that `dtype` cannot hold. Floats may round, but not overflow."""
    if value is not UNKNOWN and not _fits(value, dtype):
        raise ValueError(f"{name} must be a number that {dtype} holds; got {value!r}")


def _fits(value: Number, dtype: DType) -> bool:
    if value.imag and dtype.kind != "c":
        return False
    if category(dtype) < 2:
        low, high = (0, 1) if dtype.kind == "b" else _integer_range(dtype)
        return low <= value.real <= high and value.real % 1 == 0
    try:
        number = complex(value)
    except OverflowError:
        return False
    with np.errstate(over="ignore"):
        stored = np.array(number if dtype.kind == "c" else number.real).astype(dtype)
    return cmath.isfinite(stored.item()) or not cmath.isfinite(number)


def _integer_range(dtype: DType) -> tuple[int, int]:
    limits = np.iinfo(dtype)
    return limits.min, limits.max
