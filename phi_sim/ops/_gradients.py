"""What the grad kernels and the composites of several families share.

A composite is a grad kernel written with ops, so that it can be differentiated. Its
first parameter, `ops`, is the generated package.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from phi_sim.core import Array, TensorMeta
from phi_sim.values.convert import convert

from ._broadcasting import sum_to

Optional: TypeAlias = Array | None
Gradients: TypeAlias = tuple[Optional, ...]
Wanted: TypeAlias = tuple[bool, ...]


def conj(array: Any) -> Any:
    return array.conj() if array is not None and array.dtype.kind == "c" else array


def conjugated(ops: Any, x: Any) -> Any:
    """Like `conj`, in a composite."""
    return ops.conj(x) if x is not None and x.dtype.kind == "c" else x


@np.errstate(all="ignore")
def reduced(
    wanted: Wanted, *inputs: tuple[Array | TensorMeta, Callable[[], Any]]
) -> Gradients:
    """For each (input, broadcast gradient), the gradient in the input's shape and dtype."""
    return tuple(
        (
            convert(sum_to(np.asarray(gradient()), like.shape), like.dtype)
            if want
            else None
        )
        for (like, gradient), want in zip(inputs, wanted, strict=True)
    )
