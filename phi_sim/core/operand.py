"""What eager tensors and static variables share: a meta, and the operators."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np

import phi_sim

from .convert import NUMBERS, as_array, convert
from .dtypes import DType, promote_types
from .meta import TensorMeta

T = TypeVar("T", bound="Operand")

_NUMBERS = frozenset(NUMBERS)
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

    def _term(self, op: str, other: Any) -> Any:
        """The other side of an arithmetic operator, or None if it cannot be one."""
        if isinstance(other, Operand):
            return other
        if not isinstance(other, _ARRAY_LIKE):
            return None
        what = f"{op}: the other operand"
        if type(other) is int:
            require_in_bounds(op, other, self)
        elif type(other) is not float:
            require_constant(other, what)
        return as_array(other, what, self.dtype)

    def __add__(self: T, other: Any) -> T:
        term = self._term("add", other)
        return NotImplemented if term is None else self._apply("add", term)

    def __mul__(self: T, other: Any) -> T:
        term = self._term("multiply", other)
        return NotImplemented if term is None else self._apply("multiply", term)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pos__(self: T) -> T:
        return self

    def __neg__(self: T) -> T:
        negated: T = _negate(self, self.dtype)
        return negated

    def __sub__(self: T, other: Any) -> T:
        term = self._term("subtraction", other)
        return NotImplemented if term is None else _subtract(self, term)

    def __rsub__(self: T, other: Any) -> T:
        term = self._term("subtraction", other)
        return NotImplemented if term is None else _subtract(term, self)

    def __truediv__(self, other: Any) -> NoReturn:
        # Left undefined, a NumPy divisor would take over and drop the gradient.
        raise TypeError(
            "tensors have no `/`, as no built-in op divides; multiply by the"
            " reciprocal, or divide numpy()"
        )

    __rtruediv__ = __truediv__

    def __eq__(self: T, other: Any) -> T:  # type: ignore[override]
        if not isinstance(other, (Operand, *_ARRAY_LIKE)):
            return NotImplemented
        return self._apply("equal", other)

    def __ne__(self: T, other: Any) -> T:  # type: ignore[override]
        same = self.__eq__(other)
        return same if same is NotImplemented else same._apply("equal", False)

    __hash__ = object.__hash__


TYPED = (Operand, np.ndarray, np.generic)  # what has a dtype of its own


def require_in_bounds(op: str, x: Any, y: Any) -> None:
    """Refuse, as NumPy does, a Python int that the other side's dtype cannot hold."""
    number, other = (x, y) if type(x) is int else (y, x)
    if isinstance(other, TYPED) and other.dtype.kind in "iu":
        bits = 8 * other.dtype.itemsize
        low = -(1 << bits - 1) if other.dtype.kind == "i" else 0
        if not low <= number < low + (1 << bits):
            raise OverflowError(
                f"{op}: {number} is out of bounds for {other.dtype}; cast the tensor"
                " to a dtype that holds it"
            )


def require_constant(data: Any, what: str) -> None:
    """Refuse lists whose tensors would lose their gradient in becoming one array."""
    if not isinstance(data, (list, tuple)) or _NUMBERS.issuperset(map(type, data)):
        return
    for each in data:
        if not isinstance(each, Operand):
            require_constant(each, what)
        elif each._front_end or _needs_gradient(each):
            lost = "variable" if each._front_end else "tensor that needs a gradient"
            raise TypeError(
                f"{what} must be one tensor; got a list that holds a {lost}. Join the"
                " entries with concat, after a reshape if they need a new axis"
            )


def _needs_gradient(tensor: Any) -> bool:
    return not tensor.stop_gradient and phi_sim.is_grad_enabled()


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
