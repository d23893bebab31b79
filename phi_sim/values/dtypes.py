"""The supported dtypes, Paddle's codes for them, and how they promote."""

from __future__ import annotations

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Number: TypeAlias = bool | int | float | complex

bfloat16: DType = np.dtype(ml_dtypes.bfloat16)


def _named(names: str) -> tuple[DType, ...]:
    return tuple(np.dtype(name) for name in names.split())


INTEGER_DTYPES = _named("int8 int16 int32 int64 uint8 uint16 uint32 uint64")
FLOAT_DTYPES = _named("float16 bfloat16 float32 float64")
COMPLEX_DTYPES = _named("complex64 complex128")
INEXACT_DTYPES = FLOAT_DTYPES + COMPLEX_DTYPES
NUMBER_DTYPES = INTEGER_DTYPES + INEXACT_DTYPES
ALL_DTYPES = _named("bool") + NUMBER_DTYPES

SUPPORTED = frozenset(ALL_DTYPES)
DIFFERENTIABLE = frozenset(INEXACT_DTYPES)

UNDEFINED_CODE = -1
DTYPE_OF_CODE: dict[int, DType] = {
    **dict(enumerate(_named("bool int16 int32 int64 float16 float32 float64"))),
    **dict(enumerate(_named("uint8 int8 bfloat16 complex64 complex128"), start=20)),
    **dict(enumerate(_named("uint16 uint32 uint64"), start=36)),
}
CODE_OF_DTYPE = {dtype: code for code, dtype in DTYPE_OF_CODE.items()}


def as_dtype(given: Any, what: str = "dtype") -> DType:
    """The supported dtype, in native byte order, for a name or a type."""
    try:
        dtype = None if given is None else np.dtype(given).newbyteorder("=")
    except (TypeError, ValueError, SyntaxError):
        dtype = None
    if dtype is None or dtype not in SUPPORTED:
        names = ", ".join(known.name for known in ALL_DTYPES)
        raise TypeError(f"{what} must be one of {names}; got {given!r}")
    return DTYPE_OF_CODE[CODE_OF_DTYPE[dtype]]


def category(dtype: DType) -> int:
    """0 for bool, 1 for integers, 2 for floats and 3 for complex numbers."""
    return {"b": 0, "i": 1, "u": 1, "c": 3}.get(dtype.kind, 2)


def promote_types(first: DType, second: DType) -> DType:
    """NumPy's promotion; where it has none for bfloat16, that of float32."""
    try:
        return np.promote_types(first, second)
    except TypeError:
        first, second = (
            np.dtype("float32") if dtype == bfloat16 else dtype
            for dtype in (first, second)
        )
        return np.promote_types(first, second)


def promote_weakly(dtype: DType, literal: DType) -> DType:
    """The dtype that Python numbers, read as `literal`, get when combined with `dtype`."""
    if category(literal) <= category(dtype):
        return dtype
    if category(dtype) == 2:
        return promote_types(dtype, np.dtype("complex64"))
    return literal
