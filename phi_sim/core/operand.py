"""What eager tensors and static variables share: a meta, and the operators."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

import phi_sim

from .convert import NUMBERS, as_array, convert
from .dtypes import DType, category, promote_types
from .meta import TensorMeta

T = TypeVar("T", bound="Operand")

_ARRAY_LIKE = (*NUMBERS, np.ndarray, np.generic, list, tuple)


def public_op(name: str) -> Callable[..., Any]:
    """A built-in op's function. They are generated, so they load after the core."""
    function: Callable[..., Any] = getattr(phi_sim, name)
    return function


class Size(list[int]):
    """A list, as Paddle's shapes are, that also equals a tuple, as NumPy's are."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, tuple)) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Operand:
    """A value that ops take and return."""

    __slots__ = ()
    __array_priority__ = 100  # so that `array + tensor` comes here

    @property
    def _front_end(self) -> Any:
        """The block that a variable belongs to. A tensor goes where the call goes."""
        return None

    @property
    def meta(self) -> TensorMeta:
        raise NotImplementedError

    @property
    def shape(self) -> list[int]:
        return Size(self.meta.shape)

    @property
    def dtype(self) -> DType:
        return self.meta.dtype

    @property
    def ndim(self) -> int:
        return self.meta.ndim

    @property
    def size(self) -> int:
        """The count of elements, or -1 if it is unknown."""
        return self.meta.size

    @property
    def is_nested(self) -> bool:
        return self.meta.kind == "nested"

    def astype(self: T, dtype: Any) -> T:
        return self._apply("cast", dtype)

    def unbind(self: T) -> list[T]:
        """Copies of the members of a nested tensor."""
        from phi_sim.framework.structure import unbind  # which builds on this module

        return unbind(self)

    if TYPE_CHECKING:  # for the methods that `add_methods` adds

        def __getattr__(self, name: str) -> Callable[..., Any]: ...

    def _apply(self: T, op: str, *arguments: Any) -> T:
        result: T = public_op(op)(self, *arguments)
        return result

    def _term(self, other: Any) -> Any:
        """The other side of an arithmetic operator, or None if it cannot be one."""
        if isinstance(other, Operand):
            return other
        if not isinstance(other, _ARRAY_LIKE):
            return None
        array = as_array(other, "the other operand", self.dtype)
        if type(other) is int and category(self.dtype) and array.dtype != self.dtype:
            raise OverflowError(f"{other} is out of bounds for {self.dtype}")
        return array

    def __add__(self: T, other: Any) -> T:
        term = self._term(other)
        return NotImplemented if term is None else self._apply("add", term)

    def __mul__(self: T, other: Any) -> T:
        term = self._term(other)
        return NotImplemented if term is None else self._apply("multiply", term)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pos__(self: T) -> T:
        return self

    def __neg__(self: T) -> T:
        negated: T = _negate(self, self.dtype)
        return negated

    def __sub__(self: T, other: Any) -> T:
        term = self._term(other)
        return NotImplemented if term is None else _subtract(self, term)

    def __rsub__(self: T, other: Any) -> T:
        term = self._term(other)
        return NotImplemented if term is None else _subtract(term, self)

    def __truediv__(self: T, number: complex) -> T:
        """Division by a number, done as in Paddle: times its reciprocal."""
        if not isinstance(number, (*NUMBERS, np.number)):
            return NotImplemented
        return self * (1 / number)

    def __eq__(self: T, other: Any) -> T:  # type: ignore[override]
        if not isinstance(other, (Operand, *_ARRAY_LIKE)):
            return NotImplemented
        return self._apply("equal", other)

    def __ne__(self: T, other: Any) -> T:  # type: ignore[override]
        same = self.__eq__(other)
        return same if same is NotImplemented else same._apply("equal", False)

    __hash__ = object.__hash__


def add_methods(ops: Iterable[str]) -> None:
    """Make `x.NAME(...)` mean `phi_sim.NAME(x, ...)` where the first argument is x."""
    for name in ops:
        function = public_op(name)
        takes_x = function.__code__.co_varnames[:1] == ("x",)
        if takes_x and not hasattr(Operand, name):
            setattr(Operand, name, function)


def _subtract(first: Any, second: Any) -> Any:
    dtype = promote_types(first.dtype, second.dtype)
    return public_op("add")(first, _negate(second, dtype))


def _negate(term: Any, dtype: DType) -> Any:
    """`-term` in `dtype`. It is widened first, since an unsigned number wraps."""
    if dtype.kind == "b":
        raise TypeError("bool tensors cannot be negated or subtracted")
    if not isinstance(term, Operand):
        return np.asarray(np.negative(convert(term, dtype)))
    return term * np.array(-1).astype(dtype)
