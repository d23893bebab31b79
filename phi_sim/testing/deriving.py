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
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array, category
from phi_sim.values.meta import Buffer, NestedArray

from .case import Case, name_in
from .examination import Examination
from .orders import Orders
from .reference import as_data, call_reference, widened
from .report import FAULTS
from .subject import Refused, Subject
from .values import all_finite, flat, is_half, largest, map_arrays, widest

# Each is past a usual size of a block or an index: 2 ** 8, 2 ** 12 and 2 ** 16.
SIZES = (300, 4_500, 70_000)
# An op is given the next size only if it is quick at this one, and its results are not
# many times its inputs, as its cost may grow with the square of the size.
_MAX_SECONDS = 0.005
_MAX_EXPANSION = 12


_Change: TypeAlias = Callable[[Array], Any]
_Axes: TypeAlias = Mapping[str, int]  # an axis for each of some inputs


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
        sizes: Sequence[int] = SIZES[:-1] if reached >= SIZES[-1] else SIZES
        if is_half(
            case.dtype
        ):  # too few digits for a long sum, or for distinct numbers
            sizes = SIZES[:1]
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
    case, has_reference = derived.case, exam.provided.reference is not None
    if has_reference and not _reference_is_finite(exam, case):
        return False
    try:
        outputs = case.run(exam.subject)
    except Refused:
        return False
    except FAULTS:
        if not derived.in_doubt:
            run = partial(case.run, exam.subject)
            exam.attempt("runs", case, run, in_doubt=not has_reference)
        return False
    return has_reference or all_finite(outputs.values())


def _reference_is_finite(exam: Examination, case: Case) -> bool:
    assert exam.provided.reference is not None
    try:
        entries = call_reference(exam.provided.reference, widened(case))
        lists = [
            each if isinstance(each, (list, tuple)) else [each] for each in entries
        ]
        return all_finite(as_data(each) for entry in lists for each in entry)
    except FAULTS:
        return False


def _other_numbers(subject: Subject, case: Case) -> Iterator[Derived]:
    """Labels, masks and indices stay as they are, and sorted inputs stay sorted."""
    labels = [
        label
        for label, data in case.tensors.items()
        if data.dtype == case.dtype
        and data.dtype.kind not in "bu"
        and largest(flat(data))
        and (name_in(label) in subject.grad_inputs or not subject.order)
    ]
    if not labels:
        return
    are_floats = case.dtype in DIFFERENTIABLE  # integers may be indices or counts
    one_signed = [k for k in labels if _has_one_sign(case.tensors[k])]
    bounded = [k for k in one_signed if not are_floats or _has_pole(subject, case, k)]

    def across_zero(chosen: Sequence[str], how: str, change: _Change) -> Derived:
        in_doubt = any(label in bounded for label in chosen)
        return Derived(_changed(case, chosen, how, change), in_doubt)

    for chosen in dict.fromkeys([tuple(labels), *((label,) for label in labels)]):
        yield across_zero(chosen, "negated and reversed", lambda a: 0 - np.flip(a))
    if one_signed:
        yield across_zero(one_signed, "shifted across 0", lambda a: a - 0.9 * a.mean())
    for factor in (13, 0.013) if are_floats else ():
        scaled = _changed(case, labels, f"times {factor}", partial(np.multiply, factor))
        yield Derived(scaled, in_doubt=True)


def _changed(case: Case, labels: Sequence[str], how: str, change: _Change) -> Case:
    def apply(array: Array) -> Array:
        wide = convert(array, widest(array.dtype))
        return convert(np.asarray(change(wide) if array.size else wide), array.dtype)

    tensors = {label: map_arrays(apply, case.tensors[label]) for label in labels}
    derivation = f"with {' and '.join(labels)} {how}"
    return replace(case, arguments=case.arguments_with(tensors), derivation=derivation)


def _has_one_sign(data: Buffer) -> bool:
    numbers = flat(data).real
    return not (numbers.min() < 0 < numbers.max())


def _has_pole(subject: Subject, case: Case, label: str) -> bool:
    """Whether the op or its gradient explodes as an input nears zero.

    Its domain then likely ends there, even if the kernel clips what lies beyond.
    """

    def values(of: Case) -> Array:
        orders = Orders(subject, of, 0, min(subject.order, 1)).compute()
        return np.concatenate([flat(each) for order in orders for each in order])

    try:
        at_zero = values(_changed(case, [label], "as 0", np.zeros_like))
        return not (np.abs(at_zero) <= 1e4 * max(1, largest(values(case)))).all()
    except FAULTS:
        return True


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
