"""Running the list of checks on one op, whatever runtime it is in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextvars import Context
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from phi_sim.samples import Provided
from phi_sim.values.dtypes import DIFFERENTIABLE, DType
from phi_sim.values.kernel_key import CPU

from .case import Case, by_width, read_sample, variant
from .checks import BASIC, FURTHER, Entry, coverage
from .derived import derived_cases, dtypes_to_try
from .errors import FAULTS, Refused, error_text
from .examination import Examination
from .report import Failure, Report
from .subject import Subject
from .values import is_half

# For a device and a dtype, a case that the op rejected there.
_Refusals: TypeAlias = dict[tuple[str, DType], tuple[Case, Refused]]


def check_subject(
    subject: Subject,
    provided: Provided,
    seed: int = 0,
    *,
    earlier: Iterable[Failure] = (),
) -> Report:
    """`earlier` has the warnings of a previous attempt, whose process crashed."""
    exam = Examination(subject, provided, seed, earlier)
    # In a new context, the caller's no_grad or program_guard has no effect.
    count = Context().run(_examine, exam)
    kernels = subject.kernels_run()
    return Report(
        subject.op.name,
        count,
        coverage.order_reached(exam),
        tuple(exam.failures),
        backends=tuple(sorted(kernels.keys() - {CPU})),
        kernels=kernels,
        has_reference=exam.reference is not None,
        notes=(*exam.notes.values(), *subject.notes()),
        warnings=tuple(f for f in exam.findings if f.severity == "warning"),
    )


@np.errstate(all="ignore")
def _examine(exam: Examination) -> int:
    """Returns the number of samples."""
    exam.findings += exam.subject.findings()
    seed = exam.seed if exam.provided.random else None
    try:
        samples = list(exam.provided.samples())
    except FAULTS as error:
        exam.fail("samples", error_text(error))
        return 1
    cases: list[Case] = []
    for number, sample in enumerate(samples, 1):
        if exam.failures:
            break
        try:
            cases.append(read_sample(exam.subject, sample, f"sample {number}", seed))
        except FAULTS as error:
            exam.fail("samples", error_text(error), f"sample {number}: {sample}")
    if cases and not exam.failures:
        _check_samples(exam, cases)
    return len(samples)


def _check_samples(exam: Examination, cases: Sequence[Case]) -> None:
    refusals: _Refusals = {}
    runnable = [typed for case in cases for typed in _runnable(exam, case, refusals)]
    for typed in runnable:
        refusals.pop((typed.device, typed.dtype), None)
    for (_, dtype), (case, refusal) in refusals.items():
        why = f"the op accepts no sample in {dtype}, which has a kernel"
        if not exam.subject.is_own:
            exam.notes[why] = why
        elif not exam.failures:
            exam.fail("runs", f"{why}: {error_text(refusal)}", str(case))
    if exam.failures:
        return
    for typed in runnable:
        _run_further_checks(exam, typed)
    if exam.provided.derive and not exam.failures:
        for case in derived_cases(exam, cases):
            for typed in _runnable(exam, case, {}):
                _run_further_checks(exam, typed)
    for check, find_gaps in (
        ("samples", coverage.gaps_in_results),
        ("gradients", coverage.gaps_in_gradients),
    ):
        if not exam.failures and (gap := next(find_gaps(exam, cases), None)):
            exam.fail(check, gap, str(cases[0]))


def _runnable(exam: Examination, case: Case, refusals: _Refusals) -> Iterator[Case]:
    """The case on each device and in each dtype, where it passes the basic checks."""
    subject = exam.subject
    for device in subject.devices:
        placed = case if device == case.device else replace(case, device=device)
        own = [case.dtype] if placed is case else []
        for dtype in dict.fromkeys([*own, *by_width(dtypes_to_try(subject, placed))]):
            try:
                typed = variant(subject, placed, dtype)
            except Refused as refusal:
                refusals[device, dtype] = placed, refusal
                continue
            except FAULTS as error:  # of infer-meta
                exam.attempt("runs", partial(_raise, error), placed)
                continue
            # Devices may add up many 16-bit numbers in different precisions.
            if typed.is_enlarged and is_half(dtype):
                typed = replace(typed, in_doubt=True)
            count = len(exam.failures)
            if exam.attempt("runs", partial(_is_accepted, refusals), typed) and all(
                _attempt(exam, entry, typed) for entry in BASIC
            ):
                yield typed
            else:
                exam.is_stopped |= len(exam.failures) > count


def _raise(error: BaseException, exam: Examination, case: Case) -> None:
    raise error


def _is_accepted(refusals: _Refusals, exam: Examination, case: Case) -> bool:
    """A conversion may have made the case invalid, as when 1e-9 becomes 0."""
    try:
        exam.orders(case)
    except Refused as refusal:
        if not (case.is_converted or case.derivation):
            raise
        refusals[case.device, case.dtype] = case, refusal
        return False
    except FAULTS:
        if case.derivation and case.is_converted and case.dtype not in DIFFERENTIABLE:
            return False
        raise
    return True


def _run_further_checks(exam: Examination, case: Case) -> None:
    for entry in FURTHER:
        _attempt(exam, entry, case)


def _attempt(exam: Examination, entry: Entry, case: Case) -> bool:
    is_first_device = case.device == exam.subject.devices[0]
    if not (entry.applies(case) and (is_first_device or entry.on_other_devices)):
        return True
    return exam.attempt(entry.name, entry.check, case)
