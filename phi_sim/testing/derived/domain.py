"""Whether a derived case is one that the op is meant for."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ..case import Case
from ..examination import Examination
from ..reference import as_data, call_reference, widened
from ..report import FAULTS
from ..subject import Refused
from ..values import all_finite


class Derived(NamedTuple):
    case: Case
    in_doubt: bool = False


def is_in_domain(exam: Examination, derived: Derived) -> bool:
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
