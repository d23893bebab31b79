"""The operators and methods of tensors and variables, which run built-in ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import _api, _derived
from .eager import autograd, nested, tape
from .eager.tensor import Tensor
from .values.convert import NUMBERS, is_foreign_tensor
from .values.operand import Operand

_OPERANDS = (Operand, *NUMBERS, np.ndarray, np.generic, list, tuple)
_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "pow": "pow",
    "matmul": "matmul",
}
_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less_than",
    "le": "less_equal",
    "gt": "greater_than",
    "ge": "greater_equal",
}

if TYPE_CHECKING:
    from typing_extensions import Self

    class Methods:
        """The types of what `attach` adds. A type checker rejects any other name."""

        def astype(self, dtype: Any) -> Self: ...
        def unbind(self) -> list[Self]: ...
        def split(self, *args: Any, **kwargs: Any) -> list[Self]: ...
        def tile(self, *args: Any, **kwargs: Any) -> Self: ...
        def add(self, y: Any, name: str | None = None) -> Self: ...
        @property
        def T(self) -> Self: ...
        def __iter__(self) -> Iterator[Self]: ...
        def __neg__(self) -> Self: ...
        def __add__(self, other: Any) -> Self: ...
        def __eq__(self, other: Any) -> Self: ...  # type: ignore[override]
        def __ne__(self, other: Any) -> Self: ...  # type: ignore[override]
        def __hash__(self) -> int: ...

        split_with_num = split
        abs = cast = clone = concat = exp = log = matmul = mean = sum = tile
        circular_pad = circular_pad_grad = pad_v2 = to_padded_tensor = tile
        reshape = reshape_ = scale = scale_ = transpose = zeros_like = tile
        add_ = subtract = multiply = multiply_ = divide = pow = add
        equal = equal_ = not_equal = less_than = less_equal = add
        greater_than = greater_equal = add
        __pos__ = __abs__ = __neg__
        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__
        __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __add__
        __matmul__ = __rmatmul__ = __getitem__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__


def attach(functions: Mapping[str, Callable[..., Any]]) -> None:
    """Add the operators, and `x.NAME(...)` for each function that takes x first."""
    methods: dict[str, Any] = {
        "astype": _astype,
        "unbind": nested.unbind,
        "T": property(_reversed_axes),
        "__pos__": lambda self: self,
        "__neg__": _negated,
        "__abs__": functions["abs"],
        "__getitem__": _derived.get_item,
        "__setitem__": _no_assignment,
        "__iter__": _rows,
    }
    for name, function in functions.items():
        if list(inspect.signature(function).parameters)[:1] == ["x"]:
            methods[name] = function
    for operator, name in (_ARITHMETIC | _COMPARISONS).items():
        methods[f"__{operator}__"] = _operator(functions[name], reflected=False)
    for operator, name in _ARITHMETIC.items():
        methods[f"__r{operator}__"] = _operator(functions[name], reflected=True)
    for name, method in methods.items():
        setattr(Operand, name, method)
    for method in autograd.backward, tape.retain_grads:
        setattr(Tensor, method.__name__, method)


def _operator(function: Callable[..., Any], *, reflected: bool) -> Callable[..., Any]:
    def operator(self: Operand, other: Any) -> Any:
        if not (isinstance(other, _OPERANDS) or is_foreign_tensor(other)):
            return NotImplemented
        return function(other, self) if reflected else function(self, other)

    return operator


def _astype(self: Operand, dtype: Any) -> Tensor:
    return _api.cast(self, dtype)


def _reversed_axes(self: Operand) -> Any:
    return self.transpose(range(self.ndim)[::-1])


def _negated(self: Operand) -> Operand:
    if self.dtype.kind == "b":
        raise TypeError("bool tensors cannot be negated or subtracted")
    return self * np.array(-1).astype(self.dtype)  # 0 - x would not give -0.0


def _rows(self: Operand) -> Iterator[Operand]:
    if self.is_nested:
        return iter(self.unbind())
    return (self[row] for row in range(len(self)))


def _no_assignment(self: Operand, key: Any, value: Any) -> NoReturn:
    raise TypeError(
        "a tensor's elements cannot be assigned; build a new tensor with concat, or"
        " replace all of its data with set_value"
    )
