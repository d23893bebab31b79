"""A padded array as a few boxes, each a copy of a box of x or of the constant.

Along one axis the output is a few runs of x: forwards, backwards or repeated. The
boxes are the products of the runs. A negative pad crops what the others have padded.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from phi_sim.core.dtypes import Array
from phi_sim.core.meta import Shape
from phi_sim.infermeta.padding import Pairs

from .layout import ALL, Block, blocks
from .threads import for_each, share_count

_FEW_BOXES = 128
_LARGE_BOX = 1024  # elements
_CACHED_BYTES = 1 << 25  # of the blocks in work, so that borders find them in the cache

_Index: TypeAlias = tuple[slice | None, ...]


class Run(NamedTuple):
    """`out[span]` is `x[source]`, broadcast.

    With a `period`, the span is rows of that length, and `columns` of each are.
    """

    span: slice
    source: slice
    period: int = 0
    columns: slice = ALL


_WHOLE = Run(ALL, ALL)  # which also fits a block of the axis


class Box(NamedTuple):
    """`box.of(out)` is `x[box.source]`, broadcast."""

    spans: Block
    source: _Index
    periods: Shape  # empty if no run has one
    columns: Block

    def of(self, out: Array) -> Array:
        view = out[self.spans]
        if not self.periods:
            return view
        shape: list[int] = []
        for size, period in zip(view.shape, self.periods, strict=True):
            shape += (size // period, period) if period else (size,)
        return view.reshape(shape)[self.columns]


def padded_shape(shape: Shape, pairs: Pairs) -> Shape:
    return tuple(size + sum(pair) for size, pair in zip(shape, pairs, strict=True))


def padded_axes(pairs: Pairs) -> list[int]:
    return [axis for axis, pair in enumerate(pairs) if any(pair)]


def is_crowded(shape: Shape, pairs: Pairs, mode: str) -> bool:
    """Whether the boxes are too many and too small to copy one by one."""
    count = math.prod(map(len, _runs_by_axis(shape, pairs, mode)))
    return count > max(_FEW_BOXES, math.prod(padded_shape(shape, pairs)) // _LARGE_BOX)


def for_each_block(
    work: Callable[[Array, Array], object],
    out: Array,
    x: Array,
    batch: Shape,
    cost: int,
) -> None:
    """Share among the threads the `batch`: the leading axes, which are not padded."""
    count = share_count(cost) * (1 + out.nbytes // _CACHED_BYTES)
    if count == 1:
        work(out, x)
    else:
        for_each(lambda block: work(out[block], x[block]), blocks(batch, count))


def boxes(
    shape: Shape, pairs: Pairs, mode: str, inside: Sequence[int] = ()
) -> list[Box]:
    """The boxes that come from x, less the borders of the axes `inside`.

    If nothing is cropped, the first is all of x.
    """
    by_axis = _runs_by_axis(shape, pairs, mode)
    for axis in inside:
        by_axis[axis] = by_axis[axis][:1]
    return list(map(_box, itertools.product(*by_axis)))


def echoes(shape: Shape, pairs: Pairs, mode: str, axes: Sequence[int]) -> list[Box]:
    """The borders of these uncropped axes, as boxes whose source is the output."""
    by_axis = _runs_by_axis(shape, pairs, mode)
    written = [_WHOLE] * len(shape)
    for axis in axes:
        span = by_axis[axis][0].span
        written[axis] = Run(span, span)
    found = []
    for axis in reversed(axes):
        inside, *borders = by_axis[axis]
        for run in borders:
            source = _as_slice(range(inside.span.start, inside.span.stop)[run.source])
            written[axis] = run._replace(source=source)
            found.append(_box(tuple(written)))
        written[axis] = _WHOLE
    return found


def margins(shape: Shape, pairs: Pairs) -> list[Block]:
    """The boxes that constant mode fills: at most two for each axis."""
    found: list[Block] = []
    inside: Block = ()
    for size, (before, after) in zip(shape, pairs, strict=True):
        length = before + size + after
        start, stop = (min(max(edge, 0), length) for edge in (before, before + size))
        sides = (0, start), (stop, length)
        found += [(*inside, slice(*side)) for side in sides if side[0] < side[1]]
        inside += (slice(start, stop),)
    return found


def _box(runs: tuple[Run, ...]) -> Box:
    source: _Index = ()
    columns: Block = ()
    for run in runs:
        source += (None, run.source) if run.period else (run.source,)
        columns += (ALL, run.columns) if run.period else (ALL,)
    periods = tuple(run.period for run in runs)
    spans = tuple(run.span for run in runs)
    return Box(spans, source, periods if any(periods) else (), columns)


def _runs_by_axis(shape: Shape, pairs: Pairs, mode: str) -> list[list[Run]]:
    return [_runs(size, *pair, mode) for size, pair in zip(shape, pairs, strict=True)]


@lru_cache(maxsize=1024)
def _runs(size: int, before: int, after: int, mode: str) -> list[Run]:
    """Output index i stands at position `i - before`, where x is at 0 to size - 1."""
    if before == after == 0:
        return [_WHOLE]
    first, last = -before, size + after
    runs = []
    for start, stop in (0, size), (first, 0), (size, last):
        start, stop = max(start, first), min(stop, last)
        span = slice(start + before, stop + before)
        if start >= stop:
            continue
        if 0 <= start < size:
            runs.append(Run(span, slice(start, stop)))
        elif mode == "constant":
            continue
        elif mode == "edge" or size == 1:
            edge = 0 if start < 0 else size - 1
            runs.append(Run(span, slice(edge, edge + 1)))
        else:
            runs += _periodic_runs(start, stop, before, _cycle(size, mode))
    return runs


def _cycle(size: int, mode: str) -> list[range]:
    """The indices of x that one period reads, from position 0."""
    if mode == "reflect":
        return [range(size - 1), range(size - 1, 0, -1)]
    if mode == "symmetric":
        return [range(size), range(size - 1, -1, -1)]
    return [range(size)]


def _periodic_runs(start: int, stop: int, before: int, cycle: list[range]) -> list[Run]:
    leg = len(cycle[0])
    period = leg * len(cycle)
    runs = []
    while start < stop:
        rows = (stop - start) // period
        if start % period == 0 and rows > 1:
            length = rows * period
            span = slice(start + before, start + before + length)
            for i, indices in enumerate(cycle):
                columns = slice(i * leg, (i + 1) * leg)
                runs.append(Run(span, _as_slice(indices), period, columns))
        else:
            which, offset = divmod(start % period, leg)
            indices = cycle[which][offset : offset + stop - start]
            length = len(indices)
            span = slice(start + before, start + before + length)
            runs.append(Run(span, _as_slice(indices)))
        start += length
    return runs


def _as_slice(indices: range) -> slice:
    stop = None if indices.stop < 0 else indices.stop
    return slice(indices.start, stop, indices.step)
