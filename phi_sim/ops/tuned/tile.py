"""tile of a contiguous x, with a plan that is cached by shape."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from phi_sim.core import Array
from phi_sim.values.meta import Shape

from .._shapes import split_axes
from .choice import strategy
from .copying import SMALL, choose_copy


def tile(x: Array, repeat_times: Shape) -> Array | None:
    make = _choose(x.shape, repeat_times, x.itemsize)
    return make(x) if make and x.flags.c_contiguous else None


@lru_cache(maxsize=1024)
def _choose(
    shape: Shape, repeat_times: Shape, itemsize: int
) -> Callable[[Array], Array] | None:
    tiled, split_out, split_x = split_axes(shape, repeat_times)
    if math.prod(tiled) <= 1:
        return None
    if math.prod(tiled) >= SMALL:
        return choose_copy(split_x, split_out, tiled, itemsize)
    indices = np.arange(math.prod(shape)).reshape(split_x)
    return partial(_gather, np.broadcast_to(indices, split_out).reshape(tiled).copy())


@strategy
def _gather(origins: Array, x: Array) -> Array:
    """A small result is one call, given the flat index in x of each of its cells."""
    return x.take(origins)
