"""Further cases from the author's samples: other signs, shapes and attribute values.

The op's domain is not declared anywhere. So a derived case counts only if the op
accepts it and has finite results, and one that the op may well not be meant for is
`in_doubt`: a difference there is a warning.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..case import Case
from ..examination import Examination
from .attributes import other_attrs
from .broadcasts import broadcast
from .domain import Derived, is_in_domain
from .signs import other_numbers
from .sizes import SIZES, enlarged

__all__ = ["SIZES", "Derived", "derived_cases"]


def derived_cases(exam: Examination, cases: Sequence[Case]) -> Iterator[Derived]:
    subject = exam.subject
    for case in cases:
        numbers, attrs = other_numbers(subject, case), other_attrs(subject, case, cases)
        for each in *numbers, *attrs, *broadcast(subject, case):
            if is_in_domain(exam, each):
                yield each
    yield from enlarged(exam, cases)
