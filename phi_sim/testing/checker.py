"""Running all checks on an op of a generated package."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from contextvars import Context
from dataclasses import replace
from functools import partial

import numpy as np

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpInfo, OpRegistry
from phi_sim.registry.devices import device_guard, kernel_keys_in
from phi_sim.registry.ops import find_op
from phi_sim.samples import Sample, distinct_name, provided_of
from phi_sim.values.dtypes import DType
from phi_sim.values.errors import hint
from phi_sim.values.kernel_key import ANY, CPU, KernelKey

from . import agreement, kernel_checks
from .any_runtime import check_numbers, read_samples, report_of
from .backends import kernel_names, kernels_not_run, unused_kernels
from .case import Case, variant, variants
from .derived import SIZES
from .drivers import EagerSubject
from .examination import Examination
from .implementation import implementation_faults
from .kernel_checks import check_backend, runs_of
from .op_call import OpCall, family, grad_chain
from .orders import Orders
from .report import FAULTS, Failure, Report, error_text
from .subject import Refused
from .values import is_half

_OF_KERNELS = {
    "runs": kernel_checks.check_runs,
    "infer-meta": kernel_checks.check_infer_meta,
    "no-need-buffer": kernel_checks.check_no_need_buffer,
    "inputs-unchanged": kernel_checks.check_inputs_unchanged,
    "aliasing": kernel_checks.check_aliasing,
    "strides": kernel_checks.check_strides,
}
_OF_FRONT_ENDS = {
    "front-ends": agreement.check_front_ends,
    "forms": agreement.check_forms,
    "subsets": agreement.check_subsets,
}
CHECKS = (
    *("implementation", "samples", *_OF_KERNELS, "backends", *_OF_FRONT_ENDS),
    *("reference", "gradients", "dtypes"),
)


def check_op(
    op: str | OpInfo, samples: Iterable[Sample] | None = None, *, seed: int = 0
) -> Report:
    """Check a forward op and its grad ops, on `samples` or on the registered ones."""
    info = op if isinstance(op, OpInfo) else find_op(op)
    return _in_new_context(info, info.registry, samples, seed)


def assert_op(
    op: str | OpInfo, samples: Iterable[Sample] | None = None, *, seed: int = 0
) -> None:
    """As `check_op`, but raise AssertionError unless the op passes."""
    __tracebackhide__ = True
    report = check_op(op, samples, seed=seed)
    if not report.passed:
        raise AssertionError(str(report))


def check_ops(
    registry: OpRegistry, names: Collection[str] = (), *, seed: int = 0
) -> Iterator[Report]:
    """Check each forward op of a generated package, or those with these names.

    A grad op's name stands for its forward op. A name that the package lacks may be a
    built-in op's.
    """
    forward = [info for info in registry.values() if not info.is_grad_op]
    # A sparse op goes by its bare name only where no dense op has that.
    known = {info.name: info for info in forward}
    known |= _by_name(built_in_registry()) | _by_name(registry)
    for name in set(names).difference(known):
        raise LookupError(f"there is no op {name!r} with a kernel{hint(name, known)}")
    chosen = dict.fromkeys(known[name] for name in names) or forward
    return (_in_new_context(info, registry, None, seed) for info in chosen)


def _by_name(registry: OpRegistry) -> dict[str, OpInfo]:
    """The forward op that each name of an op, or of a grad op, stands for."""
    return {
        name: info
        for info in registry.values()
        if not info.is_grad_op
        for op in family(info)
        for name in (op.type, distinct_name(op))
    }


def _in_new_context(
    info: OpInfo, package: OpRegistry, samples: Iterable[Sample] | None, seed: int
) -> Report:
    """So that the caller's no_grad, program_guard or device has no say."""

    def check() -> Report:
        info.registry.import_modules()
        try:
            with device_guard(CPU, strict=False), np.errstate(all="ignore"):
                return _Checker(info, package, samples, seed).check()
        except FAULTS as error:  # between two checks, as from an erratic kernel
            failure = Failure(info.name, "runs", "any", error_text(error))
            return Report(info.name, 1, failures=(failure,))

    return Context().run(check)


class _Checker:
    """`package` is the one under test, which for a built-in op may be a project's."""

    def __init__(
        self,
        info: OpInfo,
        package: OpRegistry,
        samples: Iterable[Sample] | None,
        seed: int,
    ) -> None:
        self._info, self._package = info, package
        self._keys = kernel_keys_in(info.registry.library)  # loads installed back ends
        provided = provided_of(info)
        if samples is not None:
            provided = replace(provided, samples=partial(list, samples))
        subject = EagerSubject(info)
        self._exam = Examination(subject, provided, seed, subject.elsewhere)
        self._ran: dict[tuple[str, KernelKey], None] = {}

    def check(self) -> Report:
        exam = self._exam
        if self._check_implementation():
            count, cases = read_samples(exam)
            if cases and self._check_kernels(cases):
                self._check_front_ends(cases)
                for case in check_numbers(exam, cases):
                    self._check_derived_kernels(case)
                exam.notes |= {n: n for n in kernels_not_run(self._info, self._ran)}
        else:  # without which no sample can be read
            count, _ = read_samples(replace(exam, failures=[]))
        kernels: dict[str, dict[str, None]] = {}
        for name, key in self._ran:
            kernels.setdefault(CPU if key.backend == ANY else key.backend, {})[
                name
            ] = None
        return replace(
            report_of(exam, count),
            backends=tuple(sorted(kernels.keys() - {CPU})),
            kernels={backend: tuple(names) for backend, names in kernels.items()},
        )

    def _check_implementation(self) -> bool:
        info, failures = self._info, self._exam.failures
        for op in dict.fromkeys([info, *grad_chain(info)]):
            for fault in implementation_faults(op):
                failures.append(Failure(op.name, "implementation", "any", fault))
        own = kernel_names(family(info))
        for unused in () if failures else unused_kernels(self._package):
            if unused.is_misspelled and unused.nearest in own:
                self._exam.fail("implementation", str(unused))
        return not failures

    def _check_kernels(self, cases: list[Case]) -> bool:
        """Run each sample in each dtype. False if a kernel raised on the CPU."""
        exam, subject = self._exam, self._exam.subject
        refusals: dict[DType, tuple[Case, Refused]] = {}
        accepted: set[DType] = set()
        all_ran = True
        for case in cases:
            kernel = OpCall.of(self._info, case.arguments).inferred.signature.kernel
            registered = [key.dtype for key in self._keys.get(kernel, ())]
            for dtype in dict.fromkeys([case.dtype, *registered]):
                try:
                    converted = variant(subject, case, dtype)
                except Refused as refusal:
                    refusals[dtype] = case, refusal
                    continue
                if converted is not case and (found := self._refusal(converted)):
                    refusals[dtype] = case, found
                    continue
                accepted.add(dtype)
                all_ran &= self._check_runs(converted)
        for dtype, (case, error) in refusals.items():
            if dtype not in accepted and not exam.has_failed("runs"):
                why = f"the op accepts no sample in {dtype}, which has a kernel"
                exam.fail("runs", f"{why}: {error_text(error)}", str(case))
        return all_ran

    def _refusal(self, case: Case) -> Refused | None:
        """The kernel's, as of a 0 that was 1e-9 in the sample's own dtype."""
        with suppress(*FAULTS):  # any other error is for the checks to report
            try:
                case.run(self._exam.subject)
            except Refused as refusal:
                return refusal
        return None

    def _check_derived_kernels(self, case: Case) -> None:
        """In the case's own dtype, and in each that another back end has."""
        names = kernel_names(family(self._info))
        keys = [key for name in names for key in self._keys.get(name, ())]
        ported = [key.dtype for key in keys if key.backend not in (CPU, ANY)]
        own = [case.dtype] if case.size < SIZES[-1] else []
        dtypes = [d for d in self._exam.subject.dtypes if d in (*own, *ported)]
        for converted in variants(self._exam.subject, case, dtypes):
            # Back ends may add up many 16-bit numbers in different precisions.
            in_doubt = is_half(converted.dtype) and case.size >= SIZES[0]
            if not self._refusal(converted):
                self._check_runs(converted, in_doubt=in_doubt)

    def _check_runs(self, case: Case, *, in_doubt: bool = False) -> bool:
        """Check the op's and its grad ops' kernels. False if one raised on the CPU."""
        exam, all_ran = self._exam, True
        attempt = partial(exam.attempt, in_doubt=in_doubt)
        first = OpCall.of(self._info, case.arguments)
        chain = attempt("runs", case, lambda: list(runs_of(first, exam.seed)))
        for runs in chain or ():
            tolerances = exam.provided.tolerance(case.dtype)
            is_grad = runs[0].call is not first
            tolerance = tolerances.gradients if is_grad else tolerances.values
            for run in runs:
                for name, check in _OF_KERNELS.items():
                    attempt(name, case, partial(check, run))
                if runs[0].backend == CPU != run.backend:
                    compare = partial(check_backend, run, runs[0], tolerance)
                    attempt("backends", case, compare)
                if run.key:
                    self._ran[run.call.inferred.signature.kernel, run.key] = None
                all_ran &= not (run.error and run.backend == CPU)
        return all_ran and chain is not None

    def _check_front_ends(self, cases: list[Case]) -> None:
        exam, subject = self._exam, self._exam.subject
        for case in cases:
            orders = Orders(subject, case, exam.seed, subject.order)
            for name, check in _OF_FRONT_ENDS.items():
                exam.attempt(name, case, partial(check, self._info, orders))
