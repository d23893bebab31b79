"""Running the list of checks on one op, whatever runtime it is in."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from phi_sim.samples import Provided
from phi_sim.values.dtypes import DIFFERENTIABLE, DType
from phi_sim.values.kernel_key import CPU

from .case import Case, by_width, read_sample, variant, widened
from .checks import BASIC, FURTHER, Entry, coverage
from .checks.results import check_reference
from .derived import derived_cases, dtypes_to_try
from .errors import FAULTS, Crashed, Evidence, Mismatch, Refused, error_text
from .examination import Examination
from .report import Failure, Report
from .subject import Subject
from .values import all_finite, is_half

# For a device and a dtype, a case that the op rejected there.
_Refusals: TypeAlias = dict[tuple[str, DType], tuple[Case, Refused]]

_UNTESTED = object()  # the topic of a note that says why nothing was compared


def check_subject(
    subject: Subject,
    provided: Provided,
    seed: int = 0,
    *,
    earlier: Iterable[Failure] = (),
) -> Report:
    """`earlier` has the warnings of a previous attempt, whose process crashed."""
    exam = Examination(subject, provided, seed, earlier)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's, of derived inputs
        # In a new context, the caller's no_grad or program_guard has no effect.
        count = Context().run(_examine, exam)
    kernels = subject.kernels_run()
    if subject.only_compares and exam.confirmed:
        kernels = {subject.devices[-1]: (subject.op.name,), **kernels}
    reason = _why_untested(exam) if count and not exam.failures else ""
    return Report(
        subject.op.name,
        0 if reason else count,
        coverage.order_reached(exam),
        tuple(exam.failures),
        backends=tuple(sorted(kernels.keys() - {CPU})),
        kernels=kernels,
        has_reference=exam.reference is not None or subject.only_compares,
        notes=(*exam.notes.values(), *subject.notes()),
        warnings=tuple(f for f in exam.findings if f.severity == "warning"),
        reason=reason,
    )


def _why_untested(exam: Examination) -> str:
    if exam.subject.only_compares and not exam.confirmed.total():
        why = f"no result on {exam.subject.devices[-1]} could be compared"
        return ": ".join([why, *list(exam.notes.values())[:1]])
    return exam.notes.get(_UNTESTED, "")


@np.errstate(all="ignore")
def _examine(exam: Examination) -> int:
    """Returns the number of samples."""
    exam.findings += exam.subject.findings()
    exam.is_stopped = any(f.check == "implementation" for f in exam.failures)
    seed = exam.seed if exam.provided.random else None
    try:
        samples = list(exam.provided.samples())
    except FAULTS as error:
        exam.fail("samples", error_text(error))
        return 1
    cases: list[Case] = []
    for number, sample in enumerate(() if exam.is_stopped else samples, 1):
        source = "guessed " * exam.provided.guessed + f"sample {number}"
        try:
            cases.append(read_sample(exam.subject, sample, source, seed))
        except (*FAULTS, Crashed) as error:
            exam.fail("samples", error_text(error), f"{source}: {sample}")
            return len(samples)
    if cases:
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
            return
    for typed in runnable:
        _run_further_checks(exam, typed)
    cases = [case for case in cases if case in runnable and not exam.skips(case)]
    # An author fixes one failure at a time. In Paddle, a known one may hide another.
    if exam.provided.derive and (exam.provided.guessed or not exam.failures):
        for case in derived_cases(exam, cases):
            is_valid = case.is_rescaled and exam.attempt("runs", _is_confirmed, case)
            judged = replace(case, in_doubt=False) if is_valid else case
            for typed in _runnable(exam, judged, {}):
                _run_further_checks(exam, typed)
    if not exam.failures:
        _require_coverage(exam, cases)


def _is_confirmed(exam: Examination, case: Case) -> bool:
    """Whether the reference, which is finite on this input, shows it to be valid.

    Only a kernel that gives other finite numbers may have a smaller domain on purpose.
    """
    if exam.provided.reference is None:
        return False
    wide = widened(exam.subject, case) or case
    try:
        check_reference(exam, wide)
    except Mismatch:
        return not all_finite(exam.orders(wide).outputs.values())
    return True


def _require_coverage(exam: Examination, cases: Sequence[Case]) -> None:
    """A gap fails an author's samples. For guessed ones it is a note."""
    if not cases:
        exam.notes[_UNTESTED] = "it crashes or gives garbage on the guessed samples"
        return
    for check, topic, gaps in (
        ("samples", _UNTESTED, coverage.gaps_in_results(exam, cases)),
        ("gradients", "gradients", coverage.gaps_in_gradients(exam, cases)),
    ):
        if gap := next(gaps, None):
            if not (exam.provided.guessed or exam.subject.only_compares):
                return exam.fail(check, gap, str(cases[0]))
            exam.notes[topic] = gap


def _runnable(exam: Examination, case: Case, refusals: _Refusals) -> Iterator[Case]:
    """The case on each device and in each dtype, where it passes the basic checks."""
    subject = exam.subject
    for device in subject.devices:
        placed = case if device == case.device else replace(case, device=device)
        own = [case.dtype] if placed is case else []
        others = [] if own and subject.only_compares else dtypes_to_try(subject, placed)
        for dtype in dict.fromkeys([*own, *by_width(others)]):
            try:
                typed = variant(subject, placed, dtype)
            except Refused as refusal:
                refusals[device, dtype] = placed, refusal
                continue
            except (*FAULTS, Crashed):  # of infer-meta
                exam.attempt("runs", partial(_convert, dtype), placed)
                continue
            # A NumPy back end may add up many 16-bit numbers in that precision.
            if typed.is_enlarged and is_half(dtype) and not subject.only_compares:
                typed = replace(typed, in_doubt=True)
            count = len(exam.failures)
            if exam.attempt("runs", partial(_is_accepted, refusals), typed) and all(
                _attempt(exam, entry, typed) for entry in BASIC
            ):
                yield typed
            elif len(exam.failures) > count and not exam.provided.guessed:
                exam.is_stopped = True


def _convert(dtype: DType, exam: Examination, case: Case) -> None:
    variant(exam.subject, case, dtype)


def _is_accepted(refusals: _Refusals, exam: Examination, case: Case) -> bool:
    """A conversion may have made the case invalid, as when 1e-9 becomes 0."""
    try:
        exam.orders(case)
    except Refused as refusal:
        if not (case.is_converted or case.derivation):
            raise
        if _cpu_accepts(exam, case):
            evidence = Evidence(case.request())
            raise Mismatch(f"{refusal}, but the CPU accepts this", evidence) from None
        refusals[case.device, case.dtype] = case, refusal
        return False
    except FAULTS:
        if case.derivation and case.is_converted and case.dtype not in DIFFERENTIABLE:
            return False
        raise
    return True


def _cpu_accepts(exam: Examination, case: Case) -> bool:
    """Whether the device that is being compared is the only one to reject the case."""
    if not exam.subject.only_compares or case.device == CPU:
        return False
    with suppress(*FAULTS):
        return bool(replace(case, device=CPU).run(exam.subject))
    return False


def _run_further_checks(exam: Examination, case: Case) -> None:
    if exam.subject.only_compares and case.device == exam.subject.devices[0]:
        return
    for entry in FURTHER:
        if all(failure.check != entry.name for failure in exam.failures):
            _attempt(exam, entry, case)


def _attempt(exam: Examination, entry: Entry, case: Case) -> bool:
    is_first_device = case.device == exam.subject.devices[0]
    if not (entry.applies(case) and (is_first_device or entry.on_other_devices)):
        return True
    return exam.attempt(entry.name, entry.check, case)
