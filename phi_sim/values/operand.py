"""What eager tensors and static variables share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .dtypes import DType
from .meta import TensorMeta

T = TypeVar("T", bound="Operand")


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

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...
        def astype(self: T, dtype: Any) -> T: ...
        def unbind(self: T) -> list[T]: ...
        def __pos__(self: T) -> T: ...
        def __neg__(self: T) -> T: ...
        def __add__(self: T, other: Any) -> T: ...
        def __eq__(self: T, other: Any) -> T: ...  # type: ignore[override]
        def __ne__(self: T, other: Any) -> T: ...  # type: ignore[override]

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__

    __hash__ = object.__hash__


TYPED = (Operand, np.ndarray, np.generic)  # what has a dtype of its own
