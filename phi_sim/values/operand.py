"""What eager tensors and static variables share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .dtypes import DType
from .meta import TensorMeta

Self = TypeVar("Self", bound="Operand")


class Size(list[int]):
    """A list, as Paddle's shapes are, that also equals a tuple, as NumPy's are."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, tuple)) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Operand:
    """A value that ops take and return.

    Its operators and its methods that run ops are in `phi_sim.methods`.
    """

    __slots__ = ()
    __array_priority__ = 100  # so that `array + tensor` comes here

    # The block that a variable belongs to. A tensor goes where the call goes.
    _front_end: Any = None

    @property
    def stop_gradient(self) -> bool:
        raise NotImplementedError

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

    def __len__(self) -> int:
        if not self.meta.shape:
            raise TypeError("a 0-d tensor has no len()")
        if self.meta.shape[0] == -1:
            raise TypeError(f"the len() of {self.meta} is known only at run time")
        return self.meta.shape[0]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...
        def astype(self: Self, dtype: Any) -> Self: ...
        def unbind(self: Self) -> list[Self]: ...
        def __pos__(self: Self) -> Self: ...
        def __neg__(self: Self) -> Self: ...
        @property
        def T(self: Self) -> Self: ...
        def __iter__(self: Self) -> Iterator[Self]: ...
        def __abs__(self: Self) -> Self: ...
        def __add__(self: Self, other: Any) -> Self: ...
        def __eq__(self: Self, other: Any) -> Self: ...  # type: ignore[override]
        def __ne__(self: Self, other: Any) -> Self: ...  # type: ignore[override]

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__
        __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __add__
        __matmul__ = __rmatmul__ = __getitem__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__

    __hash__ = object.__hash__


TYPED = (Operand, np.ndarray, np.generic)  # what has a dtype of its own
