"""Whether a derived case is one that the op is meant for."""

from __future__ import annotations

from dataclasses import replace

from ..case import Case
from ..errors import FAULTS, Refused
from ..examination import Examination
from ..reference import as_data, call_reference, in_double_precision
from ..values import all_finite


def is_in_domain(exam: Examination, case: Case) -> bool:
    """By the reference if there is one, so that a kernel's NaN or error is a fault."""
    return exam.attempt("runs", _has_finite_results, case)


def _has_finite_results(exam: Examination, case: Case) -> bool:
    if exam.reference and not _reference_is_finite(exam, case):
        return False
    try:
        outputs = exam.orders(case).outputs
    except Refused:
        return False
    except FAULTS:
        if case.in_doubt:
            return False
        if exam.reference:
            raise
        # Nothing says that the input is valid, so the error is reported as a warning.
        return exam.attempt("runs", _run, replace(case, in_doubt=True))
    return exam.reference is not None or all_finite(outputs.values())


def _run(exam: Examination, case: Case) -> None:
    case.run(exam.subject)


def _reference_is_finite(exam: Examination, case: Case) -> bool:
    assert exam.reference is not None
    try:
        entries = call_reference(exam.reference, in_double_precision(case))
        lists = [e if isinstance(e, (list, tuple)) else [e] for e in entries]
        return all_finite(as_data(item) for items in lists for item in items)
    except FAULTS:
        return False
