"""The operators and methods of tensors and variables, which run built-in ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from . import _api
from .eager import autograd, nested
from .eager.tensor import Tensor
from .running.binding import require_constant
from .values.convert import NUMBERS, as_array, convert
from .values.dtypes import DType, promote_types
from .values.operand import Operand

_OPERANDS = (Operand, *NUMBERS, np.ndarray, np.generic, list, tuple)


def attach(functions: Mapping[str, Callable[..., Any]]) -> None:
    """Add the operators, and `x.NAME(...)` for each function that takes x first."""
    for name, function in functions.items():
        takes_x = list(inspect.signature(function).parameters)[:1] == ["x"]
        if takes_x and not hasattr(Operand, name):
            setattr(Operand, name, function)
    for name, method in _METHODS.items():
        setattr(Operand, name, method)
    Tensor.backward = autograd.backward  # type: ignore[method-assign]


def _arithmetic(
    name: str, function: Callable[[Any, Any], Any], *, reflected: bool = False
) -> Callable[..., Any]:
    def operator(self: Operand, other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        if not isinstance(other, Operand):
            what = f"{name}: the other operand"
            _api.require_in_bounds(name, other, self)
            require_constant(other, what)
            other = as_array(other, what, self.dtype)
        return function(other, self) if reflected else function(self, other)

    return operator


def _astype(self: Operand, dtype: Any) -> Any:
    return _api.cast(self, dtype)


def _subtract(first: Any, second: Any) -> Any:
    return _api.add(first, _negate(second, promote_types(first.dtype, second.dtype)))


def _negate(term: Any, dtype: DType) -> Any:
    """`-term` in `dtype`. It is widened first, since an unsigned number wraps."""
    if dtype.kind == "b":
        raise TypeError("bool tensors cannot be negated or subtracted")
    if not isinstance(term, Operand):
        return np.asarray(np.negative(convert(term, dtype)))
    return term * np.array(-1).astype(dtype)


def _no_division(self: Operand, other: Any) -> NoReturn:
    # Left undefined, a NumPy divisor would take over and drop the gradient.
    raise TypeError(
        "tensors have no `/`, as no built-in op divides; multiply by the"
        " reciprocal, or divide numpy()"
    )


def _equal(self: Operand, other: Any) -> Any:
    return self.equal(other) if isinstance(other, _OPERANDS) else NotImplemented


def _not_equal(self: Operand, other: Any) -> Any:
    same = _equal(self, other)
    return same if same is NotImplemented else same.equal(False)


_METHODS: dict[str, Callable[..., Any]] = {
    "astype": _astype,
    "unbind": nested.unbind,
    "__pos__": lambda self: self,
    "__neg__": lambda self: _negate(self, self.dtype),
    "__add__": _arithmetic("add", _api.add),
    "__radd__": _arithmetic("add", _api.add),
    "__mul__": _arithmetic("multiply", _api.multiply),
    "__rmul__": _arithmetic("multiply", _api.multiply),
    "__sub__": _arithmetic("subtraction", _subtract),
    "__rsub__": _arithmetic("subtraction", _subtract, reflected=True),
    "__truediv__": _no_division,
    "__rtruediv__": _no_division,
    "__eq__": _equal,
    "__ne__": _not_equal,
}
