"""Users' arrays, lists and numbers, as arrays of a supported dtype."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from .dtypes import (
    SUPPORTED,
    Array,
    DType,
    as_dtype,
    bfloat16,
    category,
    promote_weakly,
)

NUMBERS = (bool, int, float, complex)
_HALF_MAX = float(np.finfo("float16").max)
_SINGLE = {np.dtype("float64"): "float32", np.dtype("complex128"): "complex64"}


def show(value: object) -> str:
    """A value for an error message: short, and with its type."""
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}{list(value.shape)}"
    if value is None:
        return "None"
    return f"{reprlib.repr(value)} ({type(value).__name__})"


def is_foreign_tensor(value: object) -> bool:
    """Whether `value` is a tensor of Paddle's or of PyTorch's."""
    library = type(value).__module__.partition(".")[0]
    return library in ("paddle", "torch") and hasattr(value, "dtype")


def read_array(data: Any, what: str, meant_for: DType | None = None) -> Array:
    """`data` as NumPy reads it, in native byte order; copied only if necessary.

    Integers stay exact, unless they are `meant_for` a dtype that rounds anyway.
    """
    if type(data) is not np.ndarray:
        data = _without_foreign_floats(data, what)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(
            f"{what} is ragged, which needs nested_tensor; got {show(data)}"
        ) from error
    if array is not data and array.dtype.kind in "fO" and _all_integers(data, array):
        return _large_integers(data, what, meant_for)
    if array.dtype in SUPPORTED:
        return array
    if array.dtype.kind in "iufc":
        return array.astype(as_dtype(array.dtype, f"the dtype of {what}"))
    raise TypeError(
        f"{what} must be a tensor, an array or nested lists of numbers;"
        f" got {show(data)}"
    )


def _without_foreign_floats(data: Any, what: str) -> Any:
    """`data`, with arrays for the tensors whose floats NumPy would misread.

    Paddle returns their bits as integers, and PyTorch raises an error.
    """
    if isinstance(data, (list, tuple)):
        if set(map(type, data)).issubset(NUMBERS):
            return data
        return [_without_foreign_floats(entry, what) for entry in data]
    dtype = getattr(data, "dtype", None)
    if dtype is None or isinstance(dtype, np.dtype):
        return data
    name = str(dtype).rpartition(".")[2].lower()
    if name in ("bfloat16", "bf16"):
        wide = data.astype("float32") if hasattr(data, "astype") else data.float()
        return np.asarray(wide).astype(bfloat16)
    if name.startswith(("float8", "fp8")):
        raise TypeError(f"{what} is {name}, which is not supported; cast it to float32")
    return data


def _all_integers(data: Any, array: Array) -> bool:
    integers = (isinstance(entry, (int, np.integer)) for entry in _leaves(data))
    return array.size > 0 and all(integers)


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, (list, tuple, range)):
        for entry in data:
            yield from _leaves(entry)
    else:
        yield data


def _large_integers(data: Any, what: str, meant_for: DType | None) -> Array:
    """Integers for which NumPy has found no integer dtype."""
    exact = np.array(np.frompyfunc(int, 1, 1)(np.array(data, object)), object)
    rounds = meant_for is not None and category(meant_for) != 1
    for dtype in ("int64", "uint64", "float64")[: 2 + rounds]:
        with suppress(OverflowError):
            return exact.astype(dtype)
    raise ValueError(
        f"{what} does not fit in 64 bits, signed or unsigned; got {show(data)}"
    )


def as_array(data: Any, what: str, beside: DType | None = None) -> Array:
    """`data` as an array. Arrays keep their dtype.

    Python floats are float32, as in Paddle, unless `beside` gives the dtype of
    another input. Then they promote weakly, as in NumPy 2, and so does an int that fits.
    """
    is_real = type(data) is float or type(data) is int
    if is_real and beside is not None and beside.kind == "f" and abs(data) <= _HALF_MAX:
        return np.array(data, beside)  # the usual case, which cannot overflow
    if type(data) is int and beside is not None and category(beside) > 1:
        data = float(data)  # which may be beyond 64 bits
    array = read_array(data, what)
    if not is_literal(data):
        return array
    if beside is None or (array.ndim and array.dtype not in _SINGLE):
        return convert(array, np.dtype(_SINGLE.get(array.dtype, array.dtype)))
    weak = convert(array, promote_weakly(beside, array.dtype))
    return array if category(weak.dtype) == 1 and weak.item() != data else weak


def convert(array: Array, dtype: DType) -> Array:
    """`array` in `dtype`: without a needless copy. Complex to real keeps the real part."""
    if array.dtype == dtype:
        return array
    if array.dtype.kind == "c" and dtype.kind not in "cb":
        array = array.real
    with np.errstate(over="ignore", invalid="ignore"):
        return array.astype(dtype)


def is_literal(data: Any) -> bool:
    """Whether `data` is a Python number, or lists that begin with one."""
    while isinstance(data, (list, tuple)):
        if not data:
            return True
        data = data[0]
    return type(data) in NUMBERS
