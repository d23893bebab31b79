"""A broadcasting copy, and the sum that is its gradient."""

from __future__ import annotations

import numpy as np

from phi_sim.core import Array
from phi_sim.values.meta import Shape

from . import tuned
from ._numbers import accumulator
from ._shapes import align
from .tuned import tuned_by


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
