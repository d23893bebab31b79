"""The behaviour of Paddle's Python functions that the YAML cannot describe.

`name` is accepted, as in Paddle, and has no effect. A function without a docstring
takes that of the generated one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from . import _generated as ops
from .built_in import built_in_registry
from .eager.tensor import Tensor, borrow
from .framework import (
    DTypeLike,
    IntArrayLike,
    ScalarLike,
    TensorLike,
    TensorListLike,
)
from .running.binding import require_constant
from .values.convert import as_array, is_literal, read_array, show
from .values.dtypes import category
from .values.operand import TYPED, Operand

__all__ = [
    "abs",
    "add",
    "add_",
    "cast",
    "circular_pad_grad",
    "concat",
    "divide",
    "equal",
    "equal_",
    "exp",
    "full",
    "greater_equal",
    "greater_than",
    "less_equal",
    "less_than",
    "log",
    "matmul",
    "multiply",
    "multiply_",
    "not_equal",
    "pad_v2",
    "pow",
    "reshape",
    "reshape_",
    "scale",
    "scale_",
    "split",
    "subtract",
    "sum",
    "tile",
    "to_padded_tensor",
    "transpose",
]


# Only indexing and composites use these.
_NOT_EXPORTED = {"conj", "get_item", "reduce_as"}

_Function = TypeVar("_Function", bound=Callable[..., Any])


def functions() -> dict[str, Callable[..., Any]]:
    """The function of each built-in op: the one here, else the generated one."""
    package = built_in_registry().package
    found = {
        name: getattr(package, name)
        for name in package.__all__
        if name not in _NOT_EXPORTED
    }
    for name in __all__:
        function = globals()[name]
        function.__doc__ = function.__doc__ or found[name].__doc__
        found[name] = function
    return found


def _require_in_bounds(op: str, x: Any, y: Any) -> None:
    """Refuse, as NumPy does, a Python int that the other side's dtype cannot hold."""
    number, other = (x, y) if type(x) is int else (y, x)
    if type(number) is int and isinstance(other, TYPED) and other.dtype.kind in "iu":
        limits = np.iinfo(other.dtype.str)
        if not limits.min <= number <= limits.max:
            raise OverflowError(
                f"{op}: {number} is out of bounds for {other.dtype}; cast the tensor"
                " to a dtype that holds it"
            )


class _Binary(Protocol):
    def __call__(
        self, x: TensorLike, y: TensorLike, name: str | None = None
    ) -> Tensor: ...


def _binary(function: Callable[..., Tensor], *, checks_bounds: bool = False) -> _Binary:
    def call(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
        if checks_bounds and (type(x) is int or type(y) is int):
            _require_in_bounds(function.__name__, x, y)
        return function(x, y)

    call.__name__ = call.__qualname__ = function.__name__
    return call


add = _binary(ops.add, checks_bounds=True)
add_ = _binary(ops.add_, checks_bounds=True)
subtract = _binary(ops.subtract, checks_bounds=True)
multiply = _binary(ops.multiply, checks_bounds=True)
multiply_ = _binary(ops.multiply_, checks_bounds=True)
equal, equal_, not_equal = map(_binary, (ops.equal, ops.equal_, ops.not_equal))
less_than, less_equal = map(_binary, (ops.less_than, ops.less_equal))
greater_than, greater_equal = map(_binary, (ops.greater_than, ops.greater_equal))


def sizes_from(place: int) -> Callable[[_Function], _Function]:
    """Accept the sizes at this position as separate arguments, as in `ones(2, 3)`."""

    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if len(args) > place + 1 and _are_sizes(args[place:]):
                args = (*args[:place], list(args[place:]))
            return function(*args, **kwargs)

        return call

    return decorate


def _are_sizes(given: Sequence[Any]) -> bool:
    return all(isinstance(size, (int, np.integer, Operand)) for size in given)


def tile(
    x: TensorLike, repeat_times: IntArrayLike = (), name: str | None = None
) -> Tensor:
    return ops.tile(x, repeat_times)


@sizes_from(1)
def reshape(x: TensorLike, shape: IntArrayLike, name: str | None = None) -> Tensor:
    return ops.reshape(x, shape)


@sizes_from(1)
def reshape_(x: Tensor, shape: IntArrayLike, name: str | None = None) -> Tensor:
    return ops.reshape_(x, shape)


def concat(x: TensorListLike, axis: ScalarLike = 0, name: str | None = None) -> Tensor:
    return ops.concat(x, axis)


def transpose(x: TensorLike, perm: Sequence[int], name: str | None = None) -> Tensor:
    return ops.transpose(x, perm)


def abs(x: TensorLike, name: str | None = None) -> Tensor:
    return ops.abs(x)


def exp(x: TensorLike, name: str | None = None) -> Tensor:
    return ops.exp(x)


def log(x: TensorLike, name: str | None = None) -> Tensor:
    return ops.log(x)


def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    return ops.divide(*_in_float32(x, y, (int, float)))


def pow(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    _require_in_bounds("pow", x, y)
    return ops.pow(*_in_float32(x, y, (float,)))


def _in_float32(x: Any, y: Any, numbers: tuple[type, ...]) -> tuple[Any, Any]:
    """Cast an integer tensor to float32 if the other is such a number, as in Paddle."""

    def beside(tensor: Any, other: Any) -> Any:
        is_whole = isinstance(tensor, TYPED) and category(tensor.dtype) < 2
        return (
            cast(tensor, "float32") if is_whole and type(other) in numbers else tensor
        )

    return beside(x, y), beside(y, x)


def matmul(
    x: TensorLike,
    y: TensorLike,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """`x @ y`, of x and y or of their transposes. A vector is a row or a column."""
    x, y = as_operand(x, "matmul: x", y), as_operand(y, "matmul: y", x)
    is_row, is_column = x.ndim == 1, y.ndim == 1
    out = ops.matmul(
        x[None] if is_row else x,
        y[:, None] if is_column else y,
        transpose_x and not is_row,
        transpose_y and not is_column,
    )
    kept = [0 if is_vector else slice(None) for is_vector in (is_row, is_column)]
    return out[(..., *kept)] if is_row or is_column else out


def as_operand(x: Any, what: str, beside: Any = None) -> Operand:
    """`x` as an op would take it, if `beside` is another of its inputs."""
    if isinstance(x, Operand):
        return x
    require_constant(x, what)
    return borrow(
        as_array(x, what, beside.dtype if isinstance(beside, TYPED) else None)
    )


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
    if dtype is not None:
        x = _unrounded(x, "sum: x")
    return ops.sum(x, () if axis is None else axis, dtype, keepdim)


def split(
    x: TensorLike,
    num_or_sections: IntArrayLike,
    axis: ScalarLike = 0,
    name: str | None = None,
) -> list[Tensor]:
    """Cut `x` along `axis` into this many equal parts, or into parts of these sizes."""
    parts: Any = num_or_sections
    is_count = isinstance(parts, (int, float)) or getattr(parts, "ndim", None) == 0
    if is_count and isinstance(parts, (Tensor, np.ndarray)):
        parts = parts.item()
    elif is_count and isinstance(parts, Operand):
        raise TypeError(
            "split: num_or_sections cannot be a 0-d variable, as a program must know"
            " the count of parts; give an int, or a 1-D variable of sizes"
        )
    return (ops.split_with_num if is_count else ops.split)(x, parts, axis)


def cast(x: TensorLike, dtype: DTypeLike, name: str | None = None) -> Tensor:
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
    return ops.full(shape, fill_value, dtype)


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
    return ops.to_padded_tensor(x, padding, () if output_size is None else output_size)


def _unrounded(x: Any, what: str) -> Any:
    """Python numbers in 64 bits, for an op that has a `dtype` argument."""
    if type(x) is Tensor or not is_literal(x):
        return x
    require_constant(x, what)
    return read_array(x, what)


def _flatten_pairs(paddings: Any) -> Any:
    if type(paddings) is list and set(map(type, paddings)) == {int}:
        return paddings
    if isinstance(paddings, (np.ndarray, Operand)):
        if paddings.ndim < 2:
            return paddings
        if paddings.ndim == 2 and paddings.shape[1] == 2:
            flatten: Any = (
                np.reshape if isinstance(paddings, np.ndarray) else ops.reshape
            )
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
        if len(info.proto.inputs) == 1
        and not (info.proto.attrs or info.is_grad_op)
        and info.name not in _NOT_EXPORTED
    ]
