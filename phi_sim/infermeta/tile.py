"""tile's shape."""

from __future__ import annotations

import logging

from phi_sim.core import TensorMeta, register_infer_meta, trace
from phi_sim.core.meta import Shape

from .checks import require_sizes


def align(first: Shape, second: Shape) -> tuple[Shape, Shape]:
    """Two shapes at one rank: the shorter one gains leading ones."""
    extra = len(second) - len(first)
    return (1,) * extra + first, (1,) * -extra + second


@register_infer_meta("TileInferMeta")
def tile(x: TensorMeta, repeat_times: Shape) -> TensorMeta:
    require_sizes("repeat_times", repeat_times)
    sizes, multipliers = align(x.shape, tuple(repeat_times))
    shape = tuple(map(_times, sizes, multipliers))
    if trace.isEnabledFor(logging.DEBUG):
        for axis, row in enumerate(zip(sizes, multipliers, shape, strict=True)):
            trace.debug("  axis %d: size %d, multiplier %d, result %d", axis, *row)
    return TensorMeta(shape, x.dtype)


def _times(size: int, multiplier: int) -> int:
    if size == 0 or multiplier == 0:
        return 0
    return -1 if -1 in (size, multiplier) else size * multiplier
