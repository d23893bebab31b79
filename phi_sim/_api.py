"""Paddle's Python signatures, where they differ from the arguments in the YAML.

Each calls the generated function. `name` is accepted, as in Paddle, and has no effect.
"""

from __future__ import annotations

import re
from itertools import chain
from typing import Any

import numpy as np

from . import _generated as ops
from .core.convert import is_literal, read_array, show
from .core.operand import Operand, require_constant, require_in_bounds
from .core.tensor import Tensor
from .framework import DTypeLike, IntArrayLike, ScalarLike, TensorLike, TensorListLike
from .framework.registry import built_in_registry

__all__ = [
    "add",
    "add_",
    "cast",
    "circular_pad_grad",
    "concat",
    "equal",
    "equal_",
    "full",
    "multiply",
    "multiply_",
    "pad_v2",
    "reshape",
    "reshape_",
    "scale",
    "scale_",
    "split",
    "sum",
    "tile",
    "to_padded_tensor",
]


def tile(
    x: TensorLike, repeat_times: IntArrayLike = (), name: str | None = None
) -> Tensor:
    """Repeat `x` along each axis, as `numpy.tile` does.

    `repeat_times` is ints, one int, a 1-D int tensor, or a list that mixes ints with
    one-element int tensors. It is aligned with the shape at the right.
    """
    return ops.tile(x, repeat_times)


def add(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x + y`, broadcast as in NumPy."""
    if type(x) is int or type(y) is int:
        require_in_bounds("add", x, y)
    return ops.add(x, y)


def add_(x: Tensor, y: TensorLike, name: str | None = None) -> Tensor:
    """Write `x + y` into `x`, and return it."""
    if type(y) is int:
        require_in_bounds("add_", x, y)
    return ops.add_(x, y)


def multiply(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x * y`, broadcast as in NumPy."""
    if type(x) is int or type(y) is int:
        require_in_bounds("multiply", x, y)
    return ops.multiply(x, y)


def multiply_(x: Tensor, y: TensorLike, name: str | None = None) -> Tensor:
    """Write `x * y` into `x`, and return it."""
    if type(y) is int:
        require_in_bounds("multiply_", x, y)
    return ops.multiply_(x, y)


def equal(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """Whether each pair of elements is exactly equal, broadcast as in NumPy."""
    return ops.equal(x, y)


def equal_(x: Tensor, y: TensorLike, name: str | None = None) -> Tensor:
    """Write 1 into `x` where it equals `y` and 0 elsewhere, and return it."""
    return ops.equal_(x, y)


def scale(
    x: TensorLike,
    scale: ScalarLike = 1.0,
    bias: ScalarLike = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """`scale * x + bias`, or `scale * (x + bias)`, then the built-in op named `act`."""
    if act is not None and act not in _ops_of_one_tensor():
        raise ValueError(
            "scale: act must be None or a built-in op that takes one tensor;"
            f" got {show(act)}"
        )
    scaled = ops.scale(x, scale, bias, bias_after_scale)
    return scaled if act is None else getattr(ops, act)(scaled)


def scale_(
    x: Tensor,
    scale: ScalarLike = 1.0,
    bias: ScalarLike = 0.0,
    bias_after_scale: bool = True,
    act: None = None,
    name: str | None = None,
) -> Tensor:
    """As `scale`, but write the result into `x`, and return it."""
    if act is not None:
        raise ValueError(f"scale_: act must be None; got {show(act)}")
    return ops.scale_(x, scale, bias, bias_after_scale)


def sum(
    x: TensorLike,
    axis: IntArrayLike | None = None,
    dtype: DTypeLike = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The sum over `axis`, or over all axes if that is None or empty."""
    if dtype is not None:
        x = _unrounded(x, "sum: x")
    return ops.sum(x, () if axis is None else axis, dtype, keepdim)


def reshape(x: TensorLike, shape: IntArrayLike, name: str | None = None) -> Tensor:
    """A view of `x` in `shape`, where 0 keeps a size and one -1 takes what is left."""
    return ops.reshape(x, shape)


def reshape_(x: Tensor, shape: IntArrayLike, name: str | None = None) -> Tensor:
    """Give `x` itself the new shape, and return it."""
    return ops.reshape_(x, shape)


def concat(x: TensorListLike, axis: ScalarLike = 0, name: str | None = None) -> Tensor:
    """Join the tensors of `x` along `axis`."""
    return ops.concat(x, axis)


def split(
    x: TensorLike,
    num_or_sections: IntArrayLike,
    axis: ScalarLike = 0,
    name: str | None = None,
) -> list[Tensor]:
    """Cut `x` along `axis` into so many equal parts, or into parts of these sizes."""
    parts: Any = num_or_sections
    is_count = isinstance(parts, (int, float)) or getattr(parts, "ndim", None) == 0
    if is_count and isinstance(parts, (Tensor, np.ndarray)):
        parts = parts.item()
    elif is_count and isinstance(parts, Operand):
        raise TypeError(
            "split: num_or_sections cannot be a 0-d variable, as a program must know"
            " the count of parts; give an int, or a 1-D variable of sizes"
        )
    try:
        if is_count:
            return ops.split_with_num(x, parts, axis)
        return ops.split(x, parts, axis)
    except (TypeError, ValueError) as error:
        _reword(error, "split_with_num", "split")
        _reword(error, "split: (num|sections)", "split: num_or_sections")
        raise


def cast(x: TensorLike, dtype: DTypeLike, name: str | None = None) -> Tensor:
    """A copy of `x` in `dtype`."""
    return ops.cast(_unrounded(x, "cast: x"), dtype)


def full(
    shape: IntArrayLike,
    fill_value: ScalarLike,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """A tensor of `fill_value`. The default dtype is float32, as in Paddle.

    A bool value gives bool instead, and a complex one complex128.
    """
    if dtype is None:
        typed: Any = fill_value
        kind = (typed if isinstance(typed, Operand) else np.asarray(typed)).dtype.kind
        dtype = {"b": "bool", "c": "complex128"}.get(kind, "float32")
    try:
        return ops.full(shape, fill_value, dtype)
    except (TypeError, ValueError) as error:
        _reword(error, "full: value", "full: fill_value")
        raise


def pad_v2(
    x: TensorLike,
    paddings: TensorLike,
    constant_values: TensorLike | None = None,
    mode: str = "constant",
) -> Tensor:
    """Pad `x` as `numpy.pad` does; a negative pad crops.

    `paddings` is `[rank, 2]`, or flat, first axis first. The modes are constant,
    reflect, symmetric, edge and circular.
    """
    return ops.pad_v2(x, _flatten_pairs(paddings), constant_values, mode)


def circular_pad_grad(
    x: TensorLike, out_grad: TensorLike, padding: IntArrayLike
) -> Tensor:
    """The gradient of `circular_pad(x, padding)`: each copy is added back."""
    inputs = {"X": x, "Out@GRAD": out_grad}
    info = built_in_registry()["circular_pad_grad"]
    return info.call(inputs, {"padding": padding}).tensor("X@GRAD")


def to_padded_tensor(
    x: TensorLike, padding: ScalarLike, output_size: IntArrayLike | None = None
) -> Tensor:
    """The members of the nested `x` side by side, filled out with `padding`.

    The shape is the count of members, then each axis's largest size, or `output_size`.
    """
    return ops.to_padded_tensor(x, padding, () if output_size is None else output_size)


def _unrounded(x: Any, what: str) -> Any:
    """Python numbers in 64 bits, for an op that is told which dtype to give."""
    if type(x) is Tensor or not is_literal(x):
        return x
    require_constant(x, what)
    return read_array(x, what)


def _reword(error: Exception, pattern: str, written: str) -> None:
    """Begin the message with the names in this module, and not those in the YAML."""
    error.args = (re.sub(rf"^(?:{pattern})\b", written, str(error)),)


def _flatten_pairs(paddings: Any) -> Any:
    if type(paddings) is list or type(paddings) is tuple:  # the usual forms, quickly
        kinds = set(map(type, paddings))
        if kinds == {int}:
            return paddings
        if kinds <= {list, tuple} and set(map(len, paddings)) == {2}:
            return list(chain.from_iterable(paddings))
    if isinstance(paddings, (np.ndarray, Operand)):
        if paddings.ndim < 2:
            return paddings
        if paddings.ndim == 2 and paddings.shape[1] == 2:
            flatten = np.reshape if isinstance(paddings, np.ndarray) else ops.reshape
            return flatten(paddings, [-1])
    elif not isinstance(paddings, (list, tuple)) or not any(map(_is_row, paddings)):
        return paddings
    elif all(_is_row(row) and len(row) == 2 for row in paddings):
        return [size for row in paddings for size in row]
    raise ValueError(
        f"pad_v2: paddings must be flat, or pairs [rank, 2]; got {show(paddings)}"
    )


def _is_row(entry: Any) -> bool:
    is_vector = isinstance(entry, np.ndarray) and entry.size != 1 and entry.ndim == 1
    return is_vector or isinstance(entry, (list, tuple))


def _ops_of_one_tensor() -> list[str]:
    return [
        info.name
        for info in built_in_registry().values()
        if len(info.proto.inputs) == 1 and not (info.proto.attrs or info.is_grad_op)
    ]
