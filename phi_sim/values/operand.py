"""What eager tensors and static variables share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .dtypes import DType
from .meta import TensorMeta

if TYPE_CHECKING:
    from phi_sim.methods import Methods
else:
    Methods = object


class Size(list[int]):
    """A list, as Paddle's shapes are, that also equals a tuple, as NumPy's are."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (list, tuple)) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Operand(Methods):
    """A value that ops take and return.

    `phi_sim.methods` attaches its operators and the methods that run ops.
    """

    __slots__ = ()
    __array_priority__ = 100  # so that NumPy leaves `array + tensor` to us

    # The block that a variable belongs to. It is None for a tensor.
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
        """The number of elements, or -1 if it is unknown."""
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


TYPED = (Operand, np.ndarray, np.generic)  # values that have a dtype
