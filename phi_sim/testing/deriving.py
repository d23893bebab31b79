"""Further cases from the author's samples: other signs, sizes and attribute values.

The op's domain is not declared anywhere. So a derived case counts only if the op
accepts it and has finite results, and one that the op may well not be meant for is
`in_doubt`: a difference there is a warning.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, category
from phi_sim.values.meta import Buffer, NestedArray

from .case import Case, name_in
from .examination import Examination
from .reference import call_reference, expected_outputs, widened
from .report import FAULTS
from .subject import Refused, Subject
from .values import all_finite, flat, largest, map_arrays, widest

# Each is past a usual size of a block or an index: 2 ** 8, 2 ** 12 and 2 ** 16.
SIZES = (300, 4_500, 70_000)
# An op is given the next size only if it is quick and its results small at this one,
# as its cost may grow with the square of the size.
_MAX_SECONDS = 0.005
_MAX_RESULTS = 50_000


class Derived(NamedTuple):
    case: Case
    in_doubt: bool = False


def derived_cases(exam: Examination, cases: Sequence[Case]) -> Iterator[Derived]:
    subject = exam.subject
    for case in cases:
        for each in *_other_numbers(subject, case), *_other_attrs(subject, case, cases):
            if _is_in_domain(exam, each):
                yield each
    reached = 0
    for case in cases:
        # The largest size is slow, so only the first sample that reaches it has it.
        sizes = SIZES[:-1] if reached >= SIZES[-1] else SIZES
        reached = max(reached, case.size)
        for axes in _growing_axes(case):
            grown = list(_larger(exam, case, axes, sizes))
            reached = max([reached, *(each.case.size for each in grown)])
            yield from grown[-2:] if sizes is SIZES else grown[-1:]
    if 0 < reached < SIZES[0]:
        exam.notes["size"] = (
            f"no input had more than {reached} element{'s' * (reached > 1)}, and none"
            " could be enlarged; add a larger sample"
        )


def _is_in_domain(exam: Examination, derived: Derived) -> bool:
    """By the reference if there is one, so that a kernel's NaN or error is a fault."""
    case, reference = derived.case, exam.provided.reference
    try:
        outputs = case.run(exam.subject)
    except Refused:
        return False
    except FAULTS:
        if not derived.in_doubt:
            in_doubt = not _reference_accepts(exam, case)
            if reference is None or not in_doubt:
                run = partial(case.run, exam.subject)
                exam.attempt("runs", case, run, in_doubt=in_doubt)
        return False
    if reference is None:
        return all_finite(outputs.values())
    try:
        return all_finite(expected_outputs(reference, widened(case), list(outputs)))
    except FAULTS:
        return False


def _reference_accepts(exam: Examination, case: Case) -> bool:
    if reference := exam.provided.reference:
        with suppress(*FAULTS):
            entries = call_reference(reference, widened(case))
            lists = [e if isinstance(e, list) else [e] for e in entries]
            return all_finite(np.asarray(each) for entry in lists for each in entry)
    return False


def _other_numbers(subject: Subject, case: Case) -> Iterator[Derived]:
    """Labels, masks and indices stay. So does the order of sorted inputs."""
    free = {
        label: data
        for label, data in case.tensors.items()
        if data.dtype == case.dtype
        and data.dtype.kind not in "bu"
        and largest(flat(data))
        and (name_in(label) in subject.grad_inputs or not subject.order)
    }
    may_be_indices = case.dtype not in DIFFERENTIABLE

    def changed(
        labels: Sequence[str], how: str, change: Callable[[Array], Any]
    ) -> Case:
        def apply(array: Array) -> Array:
            wide = convert(array, widest(array.dtype))
            return convert(
                np.asarray(change(wide) if array.size else wide), array.dtype
            )

        tensors = {label: map_arrays(apply, free[label]) for label in labels}
        arguments = case.arguments_with(tensors)
        derivation = f"with {' and '.join(labels)} {how}"
        return replace(case, arguments=arguments, derivation=derivation)

    if not free:
        return
    for labels in dict.fromkeys([tuple(free), *((label,) for label in free)]):
        negated = changed(labels, "negated and reversed", lambda a: -np.flip(a))
        yield Derived(negated, may_be_indices)
    if any(len(set(np.sign(flat(data).real)) - {0}) == 1 for data in free.values()):
        shifted = changed([*free], "shifted across zero", lambda a: a - 0.9 * a.mean())
        yield Derived(shifted, may_be_indices)
    for factor in () if may_be_indices else (13, 0.013):
        scaled = changed([*free], f"times {factor}", partial(np.multiply, factor))
        yield Derived(scaled, in_doubt=True)


def _other_attrs(
    subject: Subject, case: Case, cases: Sequence[Case]
) -> Iterator[Derived]:
    if case.tensors and not case.size:
        return
    seen = [repr(each.attrs) for each in cases if each.size >= case.size]
    for attrs, in_doubt in _attr_changes(subject, case, cases):
        try:
            arguments = subject.arguments({**case.arguments, **attrs})
            dtype = subject.dtype(arguments)
        except FAULTS:
            continue
        how = f"with {', '.join(f'{k}={v!r}' for k, v in attrs.items())}"
        changed = replace(case, arguments=arguments, dtype=dtype, derivation=how)
        if dtype == case.dtype and repr(changed.attrs) not in seen:
            seen.append(repr(changed.attrs))
            yield Derived(changed, in_doubt)


def _attr_changes(
    subject: Subject, case: Case, cases: Sequence[Case]
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Other values for some attributes, and whether the op may not be meant for them."""
    attrs = {k: v for k, v in case.attrs.items() if v is not None}
    defaults = {}
    for name, value in attrs.items():
        with suppress(*FAULTS):  # it has no default
            others = {k: v for k, v in case.arguments.items() if k != name}
            if (default := subject.arguments(others)[name]) != value:
                defaults[name] = default
    # A list or an axis goes with a shape, and a default may not suit a required value.
    is_plain = all(isinstance(v, (bool, float, str)) for v in attrs.values())
    if defaults:
        yield defaults, not is_plain
    for name, value in attrs.items():
        if isinstance(value, bool):
            yield {name: not value}, False
            continue
        values = [each.attrs.get(name) for each in cases]
        if isinstance(value, (int, float)):
            values += [type(value)(each) for each in (0, 1, -1, -value, 2 * value)]
        # What one sample gives an op's only number, or a mode, suits the others too.
        numbers = [v for v in attrs.values() if not isinstance(v, (bool, str))]
        is_free = isinstance(value, float) and len(numbers) == 1
        for index, other in enumerate(values):
            if isinstance(other, (int, float, str)):
                yield {name: other}, not (is_free and index < len(cases))


_Axes = Mapping[str, int]  # by the label of an input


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
        for end in dict.fromkeys([0, -min(2, max(map(len, places.values()))) + 1]):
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
    # Indices and lengths may have to be distinct, or to add up to a size.
    in_doubt = any(
        category(data.dtype) == 1 and data.dtype != case.dtype
        for data in case.tensors.values()
    ) or (
        category(case.dtype) == 1 and len({d.dtype for d in case.tensors.values()}) > 1
    )
    elements = max(flat(case.tensors[label]).size for label in axes)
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
        if not _is_in_domain(exam, Derived(larger, in_doubt)):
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
    places = np.sort(rng.uniform(0, count - 1, count * factor))
    before = places.astype(int)
    after = np.minimum(before + 1, count - 1)
    share = (places - before).reshape(-1, *[1] * (data.ndim - axis - 1))
    first, second = numbers.take(before, axis), numbers.take(after, axis)
    return convert(first + share * (second - first), data.dtype)


def _is_cheap(exam: Examination, case: Case) -> bool:
    outputs, seconds = case.run(exam.subject), []
    if sum(flat(each).size for each in outputs.values()) > _MAX_RESULTS:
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
