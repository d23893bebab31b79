"""What the generated functions accept for each type of the YAML."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from phi_sim.values.operand import Operand

ScalarLike: TypeAlias = complex | np.generic | npt.NDArray[Any] | Operand
TensorLike: TypeAlias = ScalarLike | Sequence[Any]
TensorListLike: TypeAlias = Sequence[TensorLike]
IntArrayLike: TypeAlias = (
    int
    | np.integer[Any]
    | npt.NDArray[Any]
    | Operand
    | Sequence[int | np.integer[Any] | Operand]
)
DTypeLike: TypeAlias = str | type | np.dtype[Any] | None
PlaceLike: TypeAlias = str | None
LayoutLike: TypeAlias = str | None
