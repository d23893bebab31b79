"""The samples with larger inputs, and with empty and 0-d ones."""

from __future__ import annotations

import tracemalloc
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array
from phi_sim.values.meta import Buffer, NestedArray

from ..case import Case
from ..examination import LARGEST_SIZE, Examination
from ..reference import call_reference, in_double_precision
from ..standalone.evaluation import name_in
from ..values import all_finite, flat, is_half
from .domain import is_in_domain

# Each is past a usual size of a block or an index: 2 ** 8, 2 ** 12 and 2 ** 16.
SIZES = (300, 4_500, LARGEST_SIZE)
# An op that allocates more bytes at one size is not given the next, since its memory
# may grow with the square of the size.
_MAX_BYTES = 2**22

_Axes: TypeAlias = Mapping[str, int]  # an axis for each of some inputs


def enlarged(exam: Examination, cases: Sequence[Case]) -> Iterator[Case]:
    """Each case along each axis, at the largest size that it reaches."""
    reached, limit = 0, exam.provided.max_size
    growths = [(case, axes) for case in cases for axes in related_axes(case)]
    slowest = None  # the last size is slow, so only one sample has it
    for case, axes in sorted(growths, key=lambda growth: _is_in_doubt(*growth)):
        count = 1 if is_half(case.dtype) else 3 if slowest in (None, case) else 2
        sizes = [size for size in SIZES[:count] if limit is None or size <= limit]
        grown = list(_larger(exam, case, axes, sizes))
        reached = max([reached, *(larger.size for larger in grown)])
        slowest = slowest or (case if reached >= LARGEST_SIZE else None)
        # Some checks leave out the last size, and get the one before.
        yield from grown[-2:] if count == 3 else grown[-1:]
    size = max([reached, *(case.size for case in cases)], default=0)
    if limit is None and 0 < size < SIZES[0] and not exam.findings:
        exam.notes["size"] = (
            f"no input had more than {size} element{'s' * (size > 1)}, and none could be"
            " enlarged: each axis adds up to 1, as probabilities do, or the op or its"
            " reference takes no longer one. Add a larger sample"
        )


def degenerate(cases: Sequence[Case]) -> Iterator[Case]:
    """The first case with 0-d inputs, and with each axis empty, if no sample has that."""
    shapes = [data.shape for case in cases for data in case.tensors.values()]
    for case in [case for case in cases if case.size][:1]:
        arrays = {k: d for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
        if () not in shapes and len({data.shape for data in arrays.values()}) == 1:
            scalars = {label: np.array(data.flat[0]) for label, data in arrays.items()}
            yield case.with_data(scalars, derivation="with 0-d inputs", in_doubt=True)
        for axes in () if any(0 in shape for shape in shapes) else related_axes(case):
            empty = {k: arrays[k].take([], axis) for k, axis in axes.items()}
            yield case.with_data(empty, derivation="with an empty axis", in_doubt=True)


def related_axes(case: Case) -> Iterator[_Axes]:
    """Sets of axes that can grow together: those of one size are likely related."""
    shapes = {k: d.shape for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
    if not case.size or any(0 in shape for shape in shapes.values()):
        return
    sizes = {size for shape in shapes.values() for size in shape}
    for size in sorted(sizes - {1} or sizes):
        places = {
            label: [axis for axis, length in enumerate(shape) if length == size]
            for label, shape in shapes.items()
            if size in shape
        }
        # An input with several such axes grows along its first, and then its last.
        has_several = any(len(found) > 1 for found in places.values())
        for end in (0, -1) if has_several else (0,):
            axes = {label: found[end] for label, found in places.items()}
            if not any(_sums_to_one(case.tensors[k], a) for k, a in axes.items()):
                yield axes


def _sums_to_one(data: Buffer, axis: int) -> bool:
    """As probabilities do, which would stop being such if there were more of them."""
    assert not isinstance(data, NestedArray)
    sums = np.abs(flat(data)).reshape(data.shape).sum(axis)
    return data.shape[axis] > 1 and bool(np.allclose(sums, 1, 0, 1e-3))


def _elements(case: Case, axes: _Axes) -> int:
    return max(flat(case.tensors[label]).size for label in axes)


def _is_in_doubt(case: Case, axes: _Axes) -> bool:
    return (
        _elements(case, axes) < case.size  # a window or a weight may have to stay small
        or is_half(case.dtype)  # in which many numbers are crowded into ties
        # Indices and lengths may have to be distinct, or to add up to a size.
        or (case.has_integers and len(case.tensors) > 1)
    )


def _larger(
    exam: Examination, case: Case, axes: _Axes, sizes: Sequence[int]
) -> Iterator[Case]:
    elements = _elements(case, axes)
    for size in (size for size in sizes if size > elements):
        factor, rng = -(-size // elements) | 1, exam.rng()  # odd, to leave a remainder
        tensors = {}
        for label, axis in axes.items():
            is_free = name_in(label) in exam.subject.op.grad_inputs
            tensors[label] = _grown(case.tensors[label], axis, factor, is_free, rng)
        shapes = ", ".join(f"{k} to {list(d.shape)}" for k, d in tensors.items())
        larger = case.with_data(
            tensors,
            derivation=f"enlarged: {shapes}",
            in_doubt=_is_in_doubt(case, axes),
            is_enlarged=True,
        )
        if not is_in_domain(exam, larger):
            return
        yield larger
        if size != sizes[-1] and not exam.attempt("runs", _needs_little_memory, larger):
            return


def _grown(
    data: Buffer, axis: int, factor: int, is_free: bool, rng: np.random.Generator
) -> Array:
    """More entries along an axis, within the range and in the order of those it has."""
    assert not isinstance(data, NestedArray)
    count, numbers = data.shape[axis], flat(data).reshape(data.shape)
    are_labels = not is_free and np.array_equal(numbers, np.round(numbers.real * 1.0))
    if data.dtype not in DIFFERENTIABLE or are_labels or not all_finite([data]):
        return data.repeat(factor, axis)
    # The author's own numbers are often special, as zero is, so keep away from both.
    places = np.sort(rng.uniform(0, count - 1, count * factor))
    before = places.astype(int)
    after = np.minimum(before + 1, count - 1)
    share = 0.1 + 0.8 * (places - before).reshape(-1, *[1] * (data.ndim - axis - 1))
    first, second = numbers.take(before, axis), numbers.take(after, axis)
    between = first + share * (second - first)
    least = (np.abs(first) + np.abs(second)) / 100
    return convert(np.sign(between) * np.maximum(np.abs(between), least), data.dtype)


def _needs_little_memory(exam: Examination, case: Case) -> bool:
    """Unlike time, memory is the same on every machine."""
    tracemalloc.start()
    try:
        case.run(exam.subject)
        if exam.reference:
            call_reference(exam.reference, in_double_precision(case))
        return tracemalloc.get_traced_memory()[1] <= _MAX_BYTES
    finally:
        tracemalloc.stop()
