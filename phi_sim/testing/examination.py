"""The state of one op's checks: what they work with, and what they have found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from phi_sim.samples import Provided
from phi_sim.values.dtypes import DType

from .case import Case
from .comparing import Comparison
from .report import FAULTS, Failure, Mismatch, error_text
from .subject import Subject

T = TypeVar("T")


@dataclass(eq=False)
class Examination:
    subject: Subject
    provided: Provided
    seed: int
    # The dtypes for which the subject runs on another back end than the CPU.
    elsewhere: Mapping[DType, str] = field(default_factory=dict)

    failures: list[Failure] = field(default_factory=list)
    warnings: list[Failure] = field(default_factory=list)
    notes: dict[object, str] = field(default_factory=dict)  # the first on each topic
    # By order and input, the elements of gradients that differences have confirmed.
    confirmed: Counter[tuple[int, str]] = field(default_factory=Counter)

    def rng(self) -> np.random.Generator:
        """A new one each time, so that no check depends on those before it."""
        return np.random.default_rng(self.seed)

    def has_failed(self, *checks: str) -> bool:
        return any(failure.check in checks for failure in self.failures)

    def fail(self, check: str, difference: str, input: str = "any") -> None:
        self.failures.append(Failure(self.subject.name, check, input, difference))

    def attempt(
        self, check: str, case: Case, action: Callable[[], T], *, in_doubt: bool = False
    ) -> T | None:
        """Keep the first failure of each check; `in_doubt`, only as a warning."""
        if self.has_failed(check) or (in_doubt and self.warnings):
            return None
        try:
            return action()
        except Mismatch as found:
            op, given = found.op or self.subject.name, found.input or str(case)
            failure = Failure(op, check, given, str(found))
        except FAULTS as error:
            failure = Failure(self.subject.name, check, str(case), error_text(error))
        sample = " ".join(filter(None, [case.source, case.derivation]))
        failure = replace(failure, sample=sample, seed=self.seed)
        if case.derivation:
            advice = self._advice(in_doubt)
            failure = replace(failure, difference=f"{failure.difference}\n{advice}")
        (self.warnings if in_doubt else self.failures).append(failure)
        return None

    def require_agreement(
        self, comparison: Comparison, labels: Mapping[int, str], case: Case, other: str
    ) -> None:
        """Raise a Mismatch if a result for `case` differs from that of `other`."""
        for index, label in labels.items():
            if not (found := comparison.difference(index)):
                self._note_if_excused(comparison, index, label, case, other)
                continue
            if comparison.actual.may_leave_range():
                self.notes.setdefault(
                    ("range", case.dtype),
                    f"in {case.dtype}, {label} of {case.source} is not judged: it"
                    f" differs from {other}, but steps on the way may leave the"
                    " dtype's range",
                )
                continue
            backend = self.elsewhere.get(case.dtype)
            where = f"on {backend}: " if backend else ""
            raise Mismatch(
                f"{where}against {other}, {label} has {found}", "", str(case)
            )

    def _note_if_excused(
        self, comparison: Comparison, index: int, label: str, case: Case, other: str
    ) -> None:
        if case.derivation or "excused" in self.notes:
            return
        if found := comparison.excused(index):
            self.notes["excused"] = (
                f"in {case.source} ({case.dtype}), against {other}, {label} has {found}."
                " Rounding inside the kernel can explain that; to forbid it, write"
                f' register_tolerance("{self.subject.name}", atol=0)'
            )

    def _advice(self, in_doubt: bool) -> str:
        if in_doubt:
            return (
                "(if the op takes such arguments, this is a fault; if not, refuse them"
                " in infer-meta)"
            )
        return (
            "(if the op does not take such inputs, raise an error for them, or write"
            f' @register_samples("{self.subject.name}", derive=False))'
        )
