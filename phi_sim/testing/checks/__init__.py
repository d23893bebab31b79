"""The one list of checks. Each takes one case, in one dtype and on one device."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..case import Case
from ..examination import LARGEST_SIZE, Check, Examination
from ..report import INVALID_INPUT
from . import calls, gradients, results, shapes


def _always(case: Case) -> bool:
    return True


def _unless_costly(case: Case) -> bool:
    """A sample in every dtype, and a derived case only in its own."""
    return not case.derivation or (not case.is_converted and case.size < LARGEST_SIZE)


def _as_written(case: Case) -> bool:
    return not case.derivation and not case.is_converted


class Entry(NamedTuple):
    name: str
    check: Check
    applies: Callable[[Case], bool]
    on_other_devices: bool = True


def _of_subject(name: str, applies: Callable[[Case], bool], **options: bool) -> Entry:
    """A check that only some runtimes need, and that the subject implements."""

    def check(exam: Examination, case: Case) -> None:
        if own := exam.subject.own_checks().get(name):
            own(exam.orders(case).request())

    return Entry(name, check, applies, **options)


# If one of these fails, the op's results mean nothing, and the other checks do not run.
BASIC = (
    Entry("runs", calls.check_runs, _always),
    Entry("inputs-unchanged", calls.check_inputs_unchanged, _unless_costly),
    _of_subject("aliasing", _unless_costly),
    Entry("repeatable", calls.check_repeatable, _unless_costly),
)
FURTHER = (
    Entry("infer-meta", shapes.check_infer_meta, _unless_costly, False),
    Entry("strides", calls.check_strides, _unless_costly),
    Entry("in-place", calls.check_in_place, _unless_costly),
    Entry("backends", results.check_backends, _always),
    _of_subject("front-ends", _as_written, on_other_devices=False),
    _of_subject("forms", _as_written, on_other_devices=False),
    Entry("subsets", calls.check_subsets, _as_written),
    Entry("reference", results.check_reference, _always, False),
    Entry("numpy-kernel", results.check_numpy_kernel, _always, False),
    Entry("gradients", gradients.check_gradients, _always, False),
    Entry("dtypes", results.check_dtypes, _always, False),
)
# The first three are about the whole op. The next two explain a failure to run.
CHECKS = (
    "implementation",
    "samples",
    "grad-dtypes",
    "no-need-buffer",
    INVALID_INPUT,
    *(entry.name for entry in (*BASIC, *FURTHER)),
)
