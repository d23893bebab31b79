"""A sample with inputs of other signs and magnitudes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array
from phi_sim.values.meta import Buffer, meta_of

from ..case import Case
from ..errors import FAULTS
from ..examination import Examination
from ..standalone.evaluation import name_in
from ..values import flat, from_flat, largest, map_arrays, widest


def other_numbers(exam: Examination, case: Case) -> Iterator[Case]:
    """Labels, masks and indices stay as they are, and sorted inputs stay sorted."""
    op = exam.subject.op
    labels = [
        label
        for label, data in case.typed_tensors.items()
        if data.dtype.kind not in "bu"
        and largest(flat(data))
        and (name_in(label) in op.grad_inputs or not op.grad_ops)
    ]
    if not labels:
        return
    are_floats = case.dtype in DIFFERENTIABLE  # integers may be indices or counts
    one_signed = [k for k in labels if _has_one_sign(case.tensors[k])]
    bounded = {k for k in one_signed if not are_floats or _has_pole(exam, case, k)}
    for chosen in dict.fromkeys([tuple(labels), *((label,) for label in labels)]):
        how, in_doubt = "negated and reversed", not bounded.isdisjoint(chosen)
        yield _changed(case, chosen, how, lambda a: 0 - np.flip(a), in_doubt)
    if one_signed:
        how, in_doubt = "shifted across 0", bool(bounded)
        yield _changed(case, one_signed, how, lambda a: a - 0.9 * a.mean(), in_doubt)
    # Beyond 1, a kernel and its reference may both clip a probability.
    has_probabilities = any(largest(flat(case.tensors[k])) <= 1 for k in bounded)
    for factor in (13, 0.013) if are_floats else ():
        how = f"times {factor}"
        scaled = _changed(case, labels, how, partial(np.multiply, factor), True)
        yield replace(scaled, is_rescaled=factor < 1 or not has_probabilities)


def near_ties(exam: Examination, case: Case) -> Iterator[Case]:
    """For a comparison: inputs that a hidden tolerance would take for equal."""
    tensors, outputs = case.typed_tensors, exam.orders(case).outputs.values()
    compares = len(tensors) == 2 and all(data.dtype == bool for data in outputs)
    if not compares or case.dtype not in DIFFERENTIABLE:
        return
    yield _changed(case, [*tensors], "times 1e-9", partial(np.multiply, 1e-9), False)
    (first, one), (second, other) = tensors.items()
    if meta_of(one) == meta_of(other):
        factors = 1 + 1e-12 * (np.arange(flat(one).size) % 3 - 1)
        near = {second: from_flat(flat(one) * factors, one)}
        yield case.with_data(near, derivation=f"with {second} very near {first}")


def _changed(
    case: Case,
    labels: Sequence[str],
    how: str,
    change: Callable[[Array], Any],
    in_doubt: bool,
) -> Case:
    def apply(array: Array) -> Array:
        wide = convert(array, widest(array.dtype))
        return convert(np.asarray(change(wide) if array.size else wide), array.dtype)

    tensors = {label: map_arrays(apply, case.tensors[label]) for label in labels}
    derivation = f"with {' and '.join(labels)} {how}"
    return case.with_data(tensors, derivation=derivation, in_doubt=in_doubt)


def _has_one_sign(data: Buffer) -> bool:
    numbers = flat(data).real
    return not (numbers.min() < 0 < numbers.max())


def _has_pole(exam: Examination, case: Case, label: str) -> bool:
    """Whether the op or its gradient explodes as an input nears zero.

    Its domain then likely ends there, even if the kernel clips what lies beyond.
    """

    def values(of: Case) -> Array:
        orders = exam.orders(of).values[:2]
        return np.concatenate([flat(d) for order in orders for d in order.values()])

    def is_bounded(exam: Examination, at_zero: Case) -> bool:
        with suppress(*FAULTS):
            bound = 1e4 * max(1, largest(values(case)))
            return bool((np.abs(values(at_zero)) <= bound).all())
        return False

    at_zero = _changed(case, [label], "as 0", np.zeros_like, True)
    return not exam.attempt("runs", is_bounded, at_zero)
