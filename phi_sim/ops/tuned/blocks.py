"""Merging the axes of arrays, and cutting arrays into blocks for the threads."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from phi_sim.core import Array
from phi_sim.values.meta import Shape

Block: TypeAlias = tuple[slice, ...]

ALL = slice(None)


def merge_axes(shapes: Sequence[Shape], strides: Sequence[Shape] = ()) -> list[Shape]:
    """Shapes that broadcast together, merged into as few axes as possible.

    Axes of size 1 in all are dropped, and neighbours that broadcast alike are merged.
    Where `strides` has an entry for a shape, reshaping that array makes no copy.
    """
    merged: list[list[int]] = [[] for _ in shapes]
    inner = 0  # the last axis kept, counted from the end
    for axis in range(-1, -1 - max(map(len, shapes)), -1):
        sizes = [shape[axis] if -axis <= len(shape) else 1 for shape in shapes]
        if all(size == 1 for size in sizes):
            continue
        joins = inner and all(
            (size == 1) == (so_far[0] == 1)
            for size, so_far in zip(sizes, merged, strict=True)
        )
        joins = joins and all(
            size == 1 or steps[axis] == steps[inner] * shape[inner]
            for size, shape, steps in zip(sizes, shapes, strides, strict=False)
        )
        for size, so_far in zip(sizes, merged, strict=True):
            so_far[: bool(joins)] = [size * so_far[0] if joins else size]
        inner = axis
    return [tuple(shape) for shape in merged]


def cut(size: int, count: int, lead: float = 0.0) -> list[slice]:
    """An axis in at most `count` parts: equal, but the first is `lead` of it longer."""
    count = max(1, min(count, size))
    head = min(int(size * lead + 0.5), size - count)
    stops = [head + (size - head) * i // count for i in range(1, count + 1)]
    return list(map(slice, [0, *stops], stops))


@lru_cache(maxsize=256)
def blocks(shape: Shape, count: int, lead: float = 0.0) -> tuple[Block, ...]:
    """Indices that cut an array into about `count` blocks, on outer axes first.

    An axis of size 1 is taken whole, so they also fit what the array broadcasts to.
    """
    for axis, size in enumerate(shape):
        is_fair = size >= 4 * count or (size % count == 0 and not lead)
        if is_fair and count > 1:
            return tuple((ALL,) * axis + (part,) for part in cut(size, count, lead))
    cuts = []
    for size in shape:
        if count <= 1:
            break
        cuts.append(cut(size, count) if size > 1 else [ALL])
        count = -(-count // len(cuts[-1]))
    return tuple(itertools.product(*cuts))


def part_of(array: Array, block: Block) -> Array:
    """The part of an operand that broadcasts to this block of the result."""
    pairs = zip(array.shape, block, strict=False)
    return array[tuple([ALL if size == 1 else part for size, part in pairs])]
