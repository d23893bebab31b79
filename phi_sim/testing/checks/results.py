"""The checks of an op's results.

The widest dtypes are compared with the reference, each other dtype with the widest of
its kind, and each device with the CPU. Both sides always get the same numbers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import Buffer

from ..case import Case, widened
from ..comparing import Comparison, Computation
from ..errors import FAULTS, Evidence, Mismatch, Refused, error_text
from ..examination import Examination
from ..reference import Reference, expected_outputs, in_double_precision
from ..values import is_half
from .agreement import computation, judge, require_agreement
from .gradients import check_gradients
from .ranges import unless_out_of_range


@unless_out_of_range
def check_reference(exam: Examination, case: Case) -> None:
    _against(exam.provided.reference, "the reference", exam, case)


@unless_out_of_range
def check_numpy_kernel(exam: Examination, case: Case) -> None:
    _against(exam.numpy_kernel, "the NumPy kernel", exam, case)


def _against(
    reference: Reference | None, name: str, exam: Examination, case: Case
) -> None:
    """Compare in the sample's dtype, in bool, and in each that has no wider one."""
    if reference is None or (case.is_converted and _would_truncate(case)):
        return
    widens = exam.provided.compare_dtypes
    is_covered = case.is_converted and widens and case.dtype.kind != "b"
    if is_covered and widened(exam.subject, case):
        return
    orders, given = exam.orders(case), in_double_precision(case) if widens else case
    labels = list(orders.outputs)

    def expect(arrays: Sequence[Buffer]) -> list[Buffer]:
        moved = given.with_data(dict(zip(given.tensors, arrays, strict=True)))
        return list(expected_outputs(reference, moved, labels).values())

    expected = Computation(expect, list(given.tensors.values()))
    try:
        _ = expected.results
    except Mismatch:
        raise
    except FAULTS as error:
        if not (case.derivation or case.is_converted):
            raise Mismatch(f"{name} raises {error_text(error)}") from error
        if not case.derivation:
            note = f"{name} takes no {case.dtype}, so that dtype is not compared"
            exam.notes.setdefault((name, case.dtype), note)
        return
    is_chosen = case.dtype in DIFFERENTIABLE or not case.is_converted
    comparison = Comparison(
        computation(orders, 0, case.tensors, {}),
        expected,
        exam.tolerance(case, 0),
        exam.rng(),
        is_independent=True,
        is_exact=given.dtype == case.dtype and is_chosen and not case.derivation,
    )
    for index, label in enumerate(labels):
        evidence = Evidence(case.request(), 0, label, expected.results[index])
        judge(exam, case, comparison, index, f"against {name}", evidence)


@unless_out_of_range
def check_dtypes(exam: Examination, case: Case) -> None:
    if not exam.provided.compare_dtypes or _would_truncate(case):
        return
    if wide := widened(exam.subject, case):
        actual, expected = exam.orders(case), exam.orders(wide)
        shapes = [[d.shape for d in o.outputs.values()] for o in (actual, expected)]
        if shapes[0] == shapes[1]:  # else rounding decides them, as for `arange`
            require_agreement(exam, actual, expected, f"against {wide.dtype}", top=0)


def check_backends(exam: Examination, case: Case) -> None:
    """Compare with the CPU, in a wider dtype if the CPU lacks this one."""
    trusted = exam.subject.devices[0]
    if case.device == trusted:
        return
    if exam.provided.random:
        exam.notes["random"] = "it is random, so devices are not compared"
    elif case.dtype in DIFFERENTIABLE or case.dtype not in exam.subject.dtypes(trusted):
        unless_out_of_range(_against_cpu)(exam, case)
    else:  # integers wrap around in the same way on both
        _against_cpu(exam, case)


def _against_cpu(exam: Examination, case: Case) -> None:
    subject = exam.subject
    on_cpu = replace(case, device=subject.devices[0])
    peer: Case | None = on_cpu
    if case.dtype not in subject.dtypes(on_cpu.device):
        if _would_truncate(case):
            return
        peer = widened(subject, on_cpu)
    elif case.is_enlarged and is_half(case.dtype):  # the CPU's long sums may be poor
        peer = widened(subject, on_cpu) or on_cpu
    if peer is None:
        note = f"the CPU has no kernel to compare with {case.dtype} on {case.device}"
        exam.notes.setdefault(("no peer", case.dtype), note)
        check_reference(exam, case)
        check_gradients(exam, case)
        return
    try:
        expected = exam.orders(peer)
    except Refused:
        return
    how = f"against {peer.dtype} on the CPU"
    require_agreement(exam, exam.orders(case), expected, how)


def _would_truncate(case: Case) -> bool:
    """Whether an integer kernel is given an attribute that is no whole number."""
    values = [v if isinstance(v, (tuple, list)) else [v] for v in case.attrs.values()]
    floats = [v for items in values for v in items if isinstance(v, (float, complex))]
    has_fraction = any(v.imag or not v.real.is_integer() for v in floats)
    return has_fraction and case.dtype not in DIFFERENTIABLE
