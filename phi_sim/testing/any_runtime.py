"""The checks that need only a `Subject`, in the order in which they are run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from phi_sim.samples import Provided, Sample

from .case import Case, is_accepted, name_in, read_sample, variants
from .derived import SIZES, Derived, derived_cases
from .examination import Examination
from .gradients import check_gradients
from .report import FAULTS, Report, error_text
from .results import check_dtypes, check_reference
from .subject import Subject
from .values import flat


def check_subject(
    subject: Subject,
    provided: Provided,
    seed: int = 0,
    checks: Mapping[str, Callable[[Case], None]] | None = None,
) -> Report:
    """Check an op's numbers. `checks` are the runtime's own, for each case."""
    exam = Examination(subject, provided, seed)
    with np.errstate(all="ignore"):
        count, cases = read_samples(exam)
        for case in cases:
            for each in variants(subject, case, [case.dtype, *subject.dtypes]):
                accepts = partial(is_accepted, subject, each)
                run: Callable[[], object] = (
                    partial(each.run, subject) if each is case else accepts
                )
                if exam.attempt("runs", each, run):
                    for name, check in (checks or {}).items():
                        exam.attempt(name, each, partial(check, each))
        if cases and not exam.has_failed("runs"):
            check_numbers(exam, cases)
    return report_of(exam, count)


def read_samples(exam: Examination) -> tuple[int, list[Case]]:
    """The count of samples, and their cases; none if any is not a valid call."""
    try:
        samples: Sequence[Sample] = list(exam.provided.samples())
    except FAULTS as error:
        exam.fail("samples", error_text(error))
        return 1, []
    cases = []
    for number, sample in enumerate(samples, 1):
        try:
            cases.append(read_sample(exam.subject, sample, f"sample {number}"))
        except FAULTS as error:
            exam.fail("samples", error_text(error), f"sample {number}: {sample}")
            return len(samples), []
    return len(samples), cases


def check_numbers(exam: Examination, cases: list[Case]) -> list[Case]:
    """Check values and gradients. Returns the derived cases that are beyond doubt."""
    for case in cases:
        _check_case(exam, Derived(case))
    derived = []
    if exam.provided.derive and not exam.failures:
        for each in derived_cases(exam, cases):
            _check_case(exam, each)
            derived += [] if each.in_doubt else [each.case]
    if not exam.failures:
        _require_coverage(exam, cases)
    return derived


def _check_case(exam: Examination, derived: Derived) -> None:
    case, in_doubt = derived
    dtypes, top = list(exam.subject.dtypes), exam.subject.order
    if case.derivation:
        # Complex and unsigned numbers have no sign; 16 bits are too few for a long sum.
        tried = [case.dtype.name, "float64"]
        tried += [] if in_doubt else ["float32", "int64"]
        is_small = not in_doubt and case.size < SIZES[0]
        tried += ["float16", "bfloat16", "int32"] if is_small else []
        dtypes = [dtype for dtype in dtypes if dtype.name in tried]
        top = min(top, 1) if in_doubt or case.size >= SIZES[-1] else top
    attempt = partial(exam.attempt, in_doubt=in_doubt)
    attempt("reference", case, partial(check_reference, exam, case, dtypes))
    if top:
        attempt("gradients", case, partial(check_gradients, exam, case, dtypes, top))
    attempt("dtypes", case, partial(check_dtypes, exam, case, dtypes))


def _require_coverage(exam: Examination, cases: list[Case]) -> None:
    """A check that has compared nothing has not passed."""
    subject = exam.subject
    if not any(flat(d).size for case in cases for d in case.run(subject).values()):
        why = "every result is empty, so nothing was compared; add a sample with data"
        exam.fail("samples", why, str(cases[0]))
        return
    if not subject.order:
        return
    if not exam.confirmed:
        why = "the op has a grad op, and no sample has floats to differentiate"
        exam.fail("gradients", why, str(cases[0]))
        return
    for name in subject.grad_inputs:
        given = [c for c in cases if name in map(name_in, c.tensors)]
        if (1, name) not in exam.confirmed:
            note = f"no sample gives {name} as floats, so its gradient is not checked"
            exam.notes[name] = note
        elif not exam.confirmed[1, name]:
            why = (
                f"no element of the gradient for {name} was compared: in each sample it"
                " is empty, or finite differences cannot decide it. Add a sample with"
                " data, away from any kink or jump"
            )
            exam.fail("gradients", why, str(given[0]))
            return
    if (reached := _order_reached(exam)) < subject.order:
        exam.notes["order"] = (
            f"finite differences decide nothing of order {reached + 1}"
        )


def _order_reached(exam: Examination) -> int:
    decided = {order for (order, _), count in exam.confirmed.items() if count}
    return next(order for order in range(len(decided) + 1) if order + 1 not in decided)


def report_of(exam: Examination, samples: int) -> Report:
    return Report(
        exam.subject.name,
        samples,
        _order_reached(exam),
        tuple(exam.failures),
        has_reference=exam.provided.reference is not None,
        notes=tuple(exam.notes.values()),
        warnings=tuple(exam.warnings),
    )
