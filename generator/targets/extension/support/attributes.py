"""Each attribute type of the YAML, as one of the few that a custom op can carry.

Paddle aborts on any other, and drops a double in a program, so those travel as text.
attributes.h reads what this writes.
"""

from __future__ import annotations

import numbers
import operator
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import paddle

ScalarLike: TypeAlias = complex | paddle.Tensor
IntArrayLike: TypeAlias = int | Sequence[int | paddle.Tensor] | paddle.Tensor
DTypeLike: TypeAlias = "str | paddle.dtype | np.dtype[Any] | type | None"
PlaceLike: TypeAlias = "str | paddle.base.core.Place | None"

_UNKNOWN = -1  # as infer-meta sees a number that a tensor holds


class AttrType(NamedTuple):
    expected: str
    encode: Callable[[Any], Any]  # raises TypeError or ValueError
    decode: Callable[[Any], Any] = lambda carried: carried
    # In a program: the part of a value that is known, and a tensor for the whole.
    split: Callable[[Any], tuple[Any, Any]] | None = None


def is_differentiable(tensor: Any) -> bool:
    return _is_inexact(tensor.dtype)


@cache
def _is_inexact(dtype: Any) -> bool:
    return "FLOAT" in dtype.name or "COMPLEX" in dtype.name


def _constant(tensor: Any) -> Any:
    """No gradient reaches an attribute, so a tensor that wants one is refused."""
    wants_gradient = not tensor.stop_gradient and paddle.is_grad_enabled()
    if wants_gradient and is_differentiable(tensor):
        raise ValueError("an attribute has no gradient; pass the tensor's detach()")
    return tensor


def _plain(value: Any) -> Any:
    """A tensor or an array of one element as a number."""
    if isinstance(value, paddle.Tensor):
        value = _constant(value)
    if isinstance(value, (paddle.Tensor, np.ndarray, np.generic)):
        return value.item() if value.size == 1 else None
    return value


def _bool(value: Any) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError
    return bool(value)


def _integer(bits: int) -> Callable[[Any], int]:
    def encode(value: Any) -> int:
        number = operator.index(_plain(value))
        if not -(1 << bits - 1) <= number < 1 << bits - 1:
            raise ValueError(f"it does not fit in {bits} bits")
        return number

    return encode


_int32, _int64 = _integer(32), _integer(64)


def _real(value: Any) -> float:
    value = value if type(value) is float else _plain(value)
    if not isinstance(value, (float, numbers.Real)):
        raise TypeError
    return float(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _scalar(value: Any) -> str:
    if type(value) is float:
        return repr(value)
    value = _plain(value)
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, numbers.Integral):
        return str(_int64(value))
    if isinstance(value, complex):
        return f"{value.real!r},{value.imag!r}"
    return repr(_real(value))


def _read_scalar(text: str) -> complex:
    if text in ("True", "False"):
        return text == "True"
    if "," in text:
        return complex(*map(float, text.split(",")))
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _split_scalar(value: Any) -> tuple[Any, Any]:
    if not isinstance(value, paddle.pir.Value):
        return value, None
    if any(size not in (1, _UNKNOWN) for size in value.shape):
        raise TypeError
    return _UNKNOWN, _constant(value)


def _items(value: Any) -> Sequence[Any]:
    if isinstance(value, (paddle.Tensor, np.ndarray)):
        value = value.tolist()
    if not isinstance(value, (list, tuple, range)):
        raise TypeError
    return value


def _int_array(value: Any) -> list[int]:
    is_one = isinstance(value, numbers.Integral) or getattr(value, "ndim", 1) == 0
    return [_int64(item) for item in ([value] if is_one else _items(value))]


def _split_int_array(value: Any) -> tuple[Any, Any]:
    if isinstance(value, paddle.pir.Value):
        if value.ndim > 1 or is_differentiable(value):
            raise TypeError
        if _UNKNOWN in value.shape:
            raise ValueError("its length is not known before the program runs")
        return [_UNKNOWN] * (value.shape[0] if value.ndim else 1), value
    items = value if isinstance(value, (list, tuple)) else ()
    held = [item for item in items if isinstance(item, paddle.pir.Value)]
    if not held:
        return value, None
    if any(map(is_differentiable, held)):
        raise TypeError
    known, pieces = [], []
    for item in items:
        number, tensor = _split_scalar(item)
        known.append(number)
        if tensor is None:
            tensor = paddle.full([1], _int64(number), "int64")
        pieces.append(tensor.astype("int64").reshape([1]))
    return known, paddle.concat(pieces)


def _dtype(value: Any) -> str:
    if value is None or str(value) == "":
        return ""
    if isinstance(value, paddle.dtype):
        return str(value.name.lower()).removeprefix("undefined")
    is_unknown_to_numpy = str(value) in ("bfloat16", "float8_e4m3fn", "float8_e5m2")
    return str(value if is_unknown_to_numpy else np.dtype(value).name)


def _place(value: Any) -> str:
    """From text such as "gpu:0", or from a place, which prints as "Place(gpu:0)"."""
    found = re.fullmatch(r"(?:Place\()?(\w*(?::\d+)?)\)?", str(value or ""))
    if not found:
        raise TypeError
    return "" if found[1].startswith("undefined") else found[1]


def _layout(value: Any) -> str:
    if value not in (None, "", "NCHW", "NHWC", "NCDHW", "NDHWC"):
        raise TypeError
    return value or ""


def _list_of(item: AttrType, expected: str) -> AttrType:
    return AttrType(
        f"a list of {expected}",
        lambda value: list(map(item.encode, _items(value))),
        lambda carried: list(map(item.decode, carried)),
    )


BOOL = AttrType("True or False", _bool)
INT = AttrType("an int", _int32)
INT64 = AttrType("an int", _int64)
FLOAT = AttrType("a real number", _real)
DOUBLE = AttrType("a real number", lambda value: repr(_real(value)), float)
STR = AttrType("a string", _text)
SCALAR = AttrType(
    "a number, or a tensor of one element", _scalar, _read_scalar, _split_scalar
)
INT_ARRAY = AttrType(
    "ints, a 1-D int tensor, or a list that mixes the two",
    _int_array,
    split=_split_int_array,
)
DATA_TYPE = AttrType('a dtype, such as "float32"', _dtype)
PLACE = AttrType('a place, such as "cpu"', _place)
DATA_LAYOUT = AttrType('a layout, such as "NCHW"', _layout)
BOOLS = _list_of(AttrType("", lambda value: int(_bool(value)), bool), "bools")
INTS = _list_of(INT, "ints")
INT64S = _list_of(INT64, "ints")
FLOATS = _list_of(FLOAT, "real numbers")
DOUBLES = _list_of(DOUBLE, "real numbers")
STRS = _list_of(STR, "strings")
SCALARS = _list_of(SCALAR, "numbers")
