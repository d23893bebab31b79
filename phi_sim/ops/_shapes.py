"""Shape arithmetic that plain kernels and tuned ones share."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

from phi_sim.values.meta import Shape

Pairs: TypeAlias = tuple[tuple[int, int], ...]  # (before, after) for each axis


def align(first: Shape, second: Shape) -> tuple[Shape, Shape]:
    """Two shapes at one rank: the shorter one gains leading ones."""
    extra = len(second) - len(first)
    return (1,) * extra + first, (1,) * -extra + second


def broadcast_shape(x: Shape, y: Shape) -> Shape:
    """NumPy's rule. An unknown size is assumed to match a known one."""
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


@lru_cache(maxsize=1024)
def split_axes(shape: Shape, repeat_times: Shape) -> tuple[Shape, Shape, Shape]:
    """tile's output shape, then with each axis split as (copies, size) and (1, size)."""
    axes = list(zip(*align(shape, repeat_times), strict=True))
    tiled = tuple(size * copies for size, copies in axes)
    halves = [half for size, copies in axes for half in ((copies, 1), (size, size))]
    halves = [half for half in halves if half[0] != 1]  # NumPy has only 64 axes
    return tiled, tuple(n for n, _ in halves), tuple(n for _, n in halves)


def padded_shape(shape: Shape, pairs: Pairs) -> Shape:
    return tuple(size + sum(pair) for size, pair in zip(shape, pairs, strict=True))
