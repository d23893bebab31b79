"""A sample with inputs of other signs and magnitudes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DIFFERENTIABLE, Array
from phi_sim.values.meta import Buffer

from ..case import Case, name_in
from ..orders import Orders
from ..report import FAULTS
from ..subject import Subject
from ..values import flat, largest, map_arrays, widest
from .domain import Derived

_Change: TypeAlias = Callable[[Array], Any]


def other_numbers(subject: Subject, case: Case) -> Iterator[Derived]:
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
