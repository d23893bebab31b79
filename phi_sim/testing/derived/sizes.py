"""The samples with larger inputs."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, category
from phi_sim.values.meta import Buffer, NestedArray

from ..case import Case, name_in
from ..examination import Examination
from ..reference import call_reference, widened
from ..values import all_finite, flat, is_half
from .domain import Derived, is_in_domain

# Each is past a usual size of a block or an index: 2 ** 8, 2 ** 12 and 2 ** 16.
SIZES = (300, 4_500, 70_000)
# An op is given the next size only if it is quick at this one, and its results are not
# many times its inputs, as its cost may grow with the square of the size.
_MAX_SECONDS = 0.005
_MAX_EXPANSION = 12

_Axes: TypeAlias = Mapping[str, int]  # an axis for each of some inputs


def enlarged(exam: Examination, cases: Sequence[Case]) -> Iterator[Derived]:
    """Each case along each axis, at the largest size that it reaches."""
    reached = 0
    for case in cases:
        # The last size is slow, so only the first sample that reaches it has it, and
        # has the one before as well, for the checks that leave the last one out.
        count = 1 if is_half(case.dtype) else 2 if reached >= SIZES[-1] else 3
        reached = max(reached, case.size)
        for axes in _growing_axes(case):
            grown = list(_larger(exam, case, axes, SIZES[:count]))
            reached = max([reached, *(each.case.size for each in grown)])
            yield from grown[-2:] if count == 3 else grown[-1:]
    if 0 < reached < SIZES[0]:
        exam.notes["size"] = (
            f"no input had more than {reached} element{'s' * (reached > 1)}, and none"
            " could be enlarged: each axis adds up to 1, as probabilities do, or the"
            " op or its reference takes no longer one. Add a larger sample"
        )


def _growing_axes(case: Case) -> Iterator[_Axes]:
    """Sets of axes that can grow together: those of one size are likely related."""
    shapes = {k: d.shape for k, d in case.tensors.items() if isinstance(d, np.ndarray)}
    if not case.size or any(0 in shape for shape in shapes.values()):
        return
    sizes = {size for shape in shapes.values() for size in shape}
    for size in sorted(sizes - {1} or sizes):
        places = {
            label: [axis for axis, each in enumerate(shape) if each == size]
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


def _larger(
    exam: Examination, case: Case, axes: _Axes, sizes: Sequence[int]
) -> Iterator[Derived]:
    elements = max(flat(case.tensors[label]).size for label in axes)
    others = {data.dtype for data in case.tensors.values()} - {case.dtype}
    in_doubt = (
        elements < case.size  # a window or a weight may have to stay the smaller
        or is_half(case.dtype)  # in which many numbers are crowded into ties
        # Indices and lengths may have to be distinct, or to add up to a size.
        or any(1 in (category(case.dtype), category(other)) for other in others)
    )
    for size in sizes:
        if elements >= size:
            continue
        factor, rng = -(-size // elements) | 1, exam.rng()  # odd, to leave a remainder
        tensors = {}
        for label, axis in axes.items():
            is_free = name_in(label) in exam.subject.grad_inputs
            tensors[label] = _grown(case.tensors[label], axis, factor, is_free, rng)
        shapes = ", ".join(f"{k} to {list(d.shape)}" for k, d in tensors.items())
        arguments = case.arguments_with(tensors)
        larger = replace(case, arguments=arguments, derivation=f"enlarged: {shapes}")
        if not is_in_domain(exam, Derived(larger, in_doubt)):
            return
        yield Derived(larger, in_doubt)
        if size != sizes[-1] and not _is_cheap(exam, larger):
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


def _is_cheap(exam: Examination, case: Case) -> bool:
    outputs, seconds = case.run(exam.subject), []
    if sum(flat(each).size for each in outputs.values()) > _MAX_EXPANSION * case.size:
        return False
    for _ in range(2):  # as one run may be disturbed
        start = time.thread_time()
        case.run(exam.subject)
        if reference := exam.provided.reference:
            call_reference(reference, widened(case))
        seconds.append(time.thread_time() - start)
    if min(seconds) > _MAX_SECONDS and case.size < SIZES[1]:
        note = f"it is slow, so no input was enlarged beyond {case.size} elements"
        exam.notes.setdefault("size", note)
    return min(seconds) <= _MAX_SECONDS
