"""The checks of an op's results.

The widest dtypes are held to the reference, and each other dtype to the widest of its
kind. Both sides always get the same numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from phi_sim.values.dtypes import DIFFERENTIABLE, Array, DType, category
from phi_sim.values.meta import Buffer

from .case import Case, by_width, same_numbers, variants
from .comparing import Comparison, Computation
from .examination import Examination
from .reference import expected_outputs, widened
from .report import FAULTS, Mismatch, error_text
from .subject import Refused, Subject
from .values import converted, is_half, map_arrays


def check_reference(exam: Examination, case: Case, dtypes: Collection[DType]) -> None:
    """Compare in the sample's dtype, in bool, and in each that has no wider one."""
    subject, provided = exam.subject, exam.provided
    if provided.reference is None:
        return
    chosen = [
        dtype
        for dtype in dtypes
        if dtype.kind == "b"
        or not provided.compare_dtypes
        or not wider_dtype(dtype, subject.dtypes)
    ]
    for each in variants(subject, case, list(dict.fromkeys([case.dtype, *chosen]))):
        if each is case or not _would_truncate(each):
            _against_reference(exam, each, is_own=each is case and not case.derivation)


def _against_reference(exam: Examination, case: Case, *, is_own: bool) -> None:
    reference = exam.provided.reference
    assert reference is not None
    try:
        labels = list(case.run(exam.subject))
    except FAULTS:  # a refusal, or a fault that the check `runs` reports
        return
    given = widened(case) if exam.provided.compare_dtypes else case
    expected = Computation(
        lambda data: expected_outputs(reference, given.with_data(data), labels),
        list(given.tensors.values()),
    )
    try:
        _ = expected.results
    except Mismatch:
        raise
    except FAULTS as error:
        if is_own:
            raise Mismatch(f"the reference raises {error_text(error)}") from error
        if not case.derivation:
            note = f"the reference takes no {case.dtype}, so it is not compared in that"
            exam.notes.setdefault(("reference", case.dtype), note)
        return
    is_own_in_floats = not case.derivation and case.dtype in DIFFERENTIABLE
    comparison = Comparison(
        forward(exam.subject, case),
        expected,
        exam.provided.tolerance(case.dtype).values,
        exam.rng(),
        is_independent=True,
        is_exact=given.dtype == case.dtype and (is_own or is_own_in_floats),
    )
    exam.require_agreement(comparison, dict(enumerate(labels)), case, "the reference")


def check_dtypes(exam: Examination, case: Case, dtypes: Collection[DType]) -> None:
    if not exam.provided.compare_dtypes:
        return
    for narrow in variants(exam.subject, case, list(dtypes)):
        dtype = narrow.dtype
        wide = wider_dtype(dtype, exam.subject.dtypes)
        if wide is None or _would_truncate(narrow):
            continue
        if dtype.kind == "u":
            narrow = _refilled(narrow, case, np.abs)
        try:
            _against_wider(exam, narrow, wide)
        except Mismatch:
            if not (dtype.kind == "u" or (dtype.kind == "i" and dtype.itemsize < 4)):
                raise
            # A step on the way may have wrapped, which it does not with tiny numbers.
            _against_wider(exam, _refilled(narrow, case, _one_to_three), wide)


def _against_wider(exam: Examination, narrow: Case, dtype: DType) -> None:
    subject = exam.subject
    try:
        wide = same_numbers(subject, narrow, dtype)
        expected = forward(subject, wide)
        _ = expected.results
    except FAULTS:  # a refusal, or a fault that the check `runs` reports
        return
    try:
        labels = list(narrow.run(subject))
    except FAULTS as error:
        if isinstance(error, Refused) or narrow.dtype not in DIFFERENTIABLE:
            return
        raise Mismatch(error_text(error), input=str(narrow)) from error
    actual = forward(subject, narrow)
    if [each.shape for each in actual.results] != [e.shape for e in expected.results]:
        return  # they depend on the data, as those of `unique` do
    tolerance = exam.provided.tolerance(narrow.dtype).values
    comparison = Comparison(actual, expected, tolerance, exam.rng())
    exam.require_agreement(comparison, dict(enumerate(labels)), narrow, str(dtype))


def forward(subject: Subject, case: Case) -> Computation:
    def run(data: Sequence[Buffer]) -> list[Buffer]:
        return list(case.with_data(data).run(subject).values())

    return Computation(run, list(case.tensors.values()))


def wider_dtype(dtype: DType, registered: Collection[DType]) -> DType | None:
    """The one of `registered` that results in `dtype` are compared with, if any."""
    if dtype in DIFFERENTIABLE:
        wider = by_width(d for d in registered if category(d) == category(dtype))
    else:
        wider = by_width(d for d in registered if category(d) == 2 and not is_half(d))
        wider += by_width(d for d in registered if d.kind == "i" and d.itemsize >= 4)
    return wider[0] if wider and wider[0] != dtype else None


def _would_truncate(case: Case) -> bool:
    """Whether an integer kernel is given an attribute that is no whole number."""
    values = [v if isinstance(v, (tuple, list)) else [v] for v in case.attrs.values()]
    floats = [v for each in values for v in each if isinstance(v, (float, complex))]
    has_fraction = any(v.imag or not v.real.is_integer() for v in floats)
    return has_fraction and case.dtype not in DIFFERENTIABLE


def _refilled(narrow: Case, source: Case, change: Callable[[Array], Array]) -> Case:
    """`narrow`, with the changed numbers of `source` in the inputs of its dtype."""
    pairs = zip(narrow.tensors.values(), source.tensors.values(), strict=True)
    return narrow.with_data(
        (
            converted(map_arrays(change, numbers), own.dtype)
            if numbers.dtype == source.dtype
            else own
        )
        for own, numbers in pairs
    )


def _one_to_three(array: Array) -> Array:
    return (np.arange(array.size) % 3 + 1).reshape(array.shape)
