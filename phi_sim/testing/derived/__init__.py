"""Further cases from the samples: other signs, shapes and attribute values.

Nothing declares an op's domain. So a derived case counts only if the op accepts it and
has finite results. One that may still be invalid is `in_doubt`, and can only warn.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from phi_sim.values.dtypes import DType

from ..case import Case
from ..examination import Examination
from ..subject import Subject
from ..values import widest
from .attributes import other_attrs
from .broadcasts import broadcast
from .domain import is_in_domain
from .numbers import near_ties, other_numbers
from .sizes import degenerate, enlarged

__all__ = ["derived_cases", "dtypes_to_try"]


def derived_cases(exam: Examination, cases: Sequence[Case]) -> Iterator[Case]:
    """Those in doubt come last, as an invalid input may corrupt the process."""
    candidates: list[Case] = []
    for case in cases:
        candidates += near_ties(exam, case)
        if not exam.provided.guessed:  # the search for samples has varied these
            candidates += other_numbers(exam, case)
            candidates += other_attrs(exam.subject, case, cases)
            candidates += broadcast(exam, case)
    enlarges = exam.subject.only_compares or not exam.provided.guessed
    accepted = partial(filter, partial(is_in_domain, exam))
    doubtful = [case for case in candidates if case.in_doubt]
    yield from accepted(case for case in candidates if not case.in_doubt)
    # These may prove valid, and after one warning the cases in doubt are skipped.
    yield from accepted(case for case in doubtful if case.is_rescaled)
    yield from enlarged(exam, cases) if enlarges else ()
    yield from accepted(case for case in doubtful if not case.is_rescaled)
    yield from accepted(degenerate(cases))


def dtypes_to_try(subject: Subject, case: Case) -> Sequence[DType]:
    """Every dtype for a sample, and for another device. Else the common ones."""
    dtypes = subject.dtypes(case.device)
    if not case.derivation or case.device != subject.devices[0]:
        return dtypes
    # Complex and unsigned numbers have no sign; 16 bits are too few for a long sum.
    names = [case.dtype.name, widest(case.dtype).name, "float64"]
    if not (case.in_doubt or case.is_rescaled):
        names += ["float32", "int64"]
        names += [] if case.is_enlarged else ["float16", "bfloat16", "int32"]
    return [dtype for dtype in dtypes if dtype.name in names]
