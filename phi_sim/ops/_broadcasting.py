"""Broadcasting: its shape rule, the copy, and the sum that is the copy's gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import (
    Array,
)
from phi_sim.values.meta import Shape

from . import tuned
from ._numbers import accumulator
from .tuned import tuned_by


def align(first: Shape, second: Shape) -> tuple[Shape, Shape]:
    """Two shapes at one rank: the shorter one gains leading ones."""
    extra = len(second) - len(first)
    return (1,) * extra + first, (1,) * -extra + second


def broadcast_shape(x: Shape, y: Shape) -> Shape:
    """NumPy's rule. An unknown size is taken to fit a known one."""
    shape = []
    for ours, theirs in zip(*align(x, y), strict=True):
        if ours == 1 or (ours == -1 and theirs != 1):
            shape.append(theirs)
        elif theirs in (ours, 1, -1):
            shape.append(ours)
        else:
            raise ValueError(
                f"x and y must broadcast together; got shapes {list(x)} and {list(y)}"
            )
    return tuple(shape)


@tuned_by(tuned.copying.broadcast_copy)
def broadcast_copy(source: Array, shape: Shape) -> Array:
    """A new array of `shape`, to which `source` is broadcast."""
    out = np.empty(shape, source.dtype)
    out[...] = source
    return out


@tuned_by(tuned.summing.sum_to)
@np.errstate(all="ignore")
def sum_to(source: Array, shape: Shape) -> Array:
    """A new array of `shape`: `source` summed over the axes on which it broadcasts."""
    _, aligned = align(source.shape, shape)
    axes = tuple(axis for axis, size in enumerate(aligned) if size == 1)
    total = np.add.reduce(source, axes, accumulator(source.dtype))
    return np.asarray(total, source.dtype).reshape(shape)
