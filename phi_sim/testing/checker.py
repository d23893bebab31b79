"""Running all checks on an op."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextvars import Context
from functools import partial
from typing import Any

import numpy as np

from phi_sim.built_in import built_in_registry
from phi_sim.framework import OpInfo, OpRegistry
from phi_sim.registry.devices import device_guard, kernel_keys_in
from phi_sim.registry.ops import find_op
from phi_sim.samples import Sample, samples_of
from phi_sim.values.errors import hint
from phi_sim.values.kernel_key import ANY, CPU

from . import agreement, derivatives, kernel_checks, precision
from .case import Case, declared_order, grad_chain, read_sample
from .implementation import implementation_faults
from .ladder import Ladder
from .report import FAULTS, Failure, Mismatch, Report, error_text

_OF_KERNELS = {
    "runs": kernel_checks.check_runs,
    "infer-meta": kernel_checks.check_infer_meta,
    "no-need-buffer": kernel_checks.check_no_need_buffer,
    "inputs-unchanged": kernel_checks.check_inputs_unchanged,
    "aliasing": kernel_checks.check_aliasing,
    "strides": kernel_checks.check_strides,
}
_OF_SAMPLES: dict[str, Callable[[Ladder], None]] = {
    "front-ends": agreement.check_front_ends,
    "forms": agreement.check_forms,
    "gradients": derivatives.check_gradients,
    "subsets": agreement.check_subsets,
    "dtypes": lambda ladder: precision.check_dtypes(ladder.case),
}
CHECKS = ("implementation", "samples", *_OF_KERNELS, "backends", *_OF_SAMPLES)


def check_op(op: str | OpInfo, samples: Iterable[Sample] | None = None) -> Report:
    """Check a forward op and its grad ops, on `samples` or on the registered ones."""
    info = op if isinstance(op, OpInfo) else find_op(op)
    # A fresh context, so that the caller's no_grad or program_guard has no say.
    return Context().run(_check, info, samples)


def assert_op(op: str | OpInfo, samples: Iterable[Sample] | None = None) -> None:
    """As `check_op`, but raise AssertionError unless the op passes."""
    __tracebackhide__ = True
    report = check_op(op, samples)
    if not report.passed:
        raise AssertionError(str(report))


def check_ops(registry: OpRegistry, names: Collection[str] = ()) -> Iterator[Report]:
    """Check each forward op of a generated package, or those with these names.

    A grad op's name stands for its forward op. A name that the package lacks may be a
    built-in op's.
    """
    own, built_in = _families(registry), _families(built_in_registry())
    known = built_in | own
    for name in set(names).difference(known):
        raise LookupError(f"there is no op {name!r} with a kernel{hint(name, known)}")
    return map(check_op, dict.fromkeys(known[name] for name in names or own))


def other_backends(info: OpInfo) -> tuple[str, ...]:
    """The back ends besides the CPU with a kernel for the op or for its grad ops."""
    keys = kernel_keys_in(info.registry.scope)
    ops = (info, *_own_grad_ops(info))
    funcs = [func for op in ops if op.kernel for func in op.kernel.funcs]
    found = {key.backend for func in funcs for key in keys.get(func, ())}
    return tuple(sorted(found - {CPU, ANY}))


def _families(registry: OpRegistry) -> dict[str, OpInfo]:
    """The forward op that each name of an op, or of a grad op, stands for."""
    return {
        name: info
        for info in registry.values()
        if not info.is_grad_op
        for op in (info, *_own_grad_ops(info))
        for name in (op.name, op.type)
    }


def _own_grad_ops(info: OpInfo) -> Iterator[OpInfo]:
    for op in grad_chain(info):
        if not op.is_grad_op:
            return
        yield op


def _check(info: OpInfo, given: Iterable[Sample] | None) -> Report:
    info.registry.import_modules()
    backends = other_backends(info)  # which loads those that are installed
    failures = [
        Failure(op.name, "implementation", "any", fault)
        for op in dict.fromkeys([info, *grad_chain(info)])
        for fault in implementation_faults(op)
    ]
    try:
        samples = samples_of(info) if given is None else list(given)
    except FAULTS as error:
        failures.append(Failure(info.name, "samples", "any", error_text(error)))
        return Report(info.name, 1, 0, tuple(failures))
    order = 0
    if not failures:
        with device_guard(CPU, strict=False), np.errstate(all="ignore"):
            order = _check_samples(info, samples, failures)
    return Report(info.name, len(samples), order, tuple(failures), backends)


def _check_samples(info: OpInfo, samples: list[Sample], failures: list[Failure]) -> int:
    """Add the first failure of each check, and return the order that was reached."""

    def attempt(check: str, given: Any, action: Callable[[], Any]) -> Any:
        if any(failure.check == check for failure in failures):
            return None
        try:
            return action()
        except Mismatch as found:
            op, where = found.op or info.name, found.input or str(given)
            failures.append(Failure(op, check, where, str(found)))
        except FAULTS as error:
            failures.append(Failure(info.name, check, str(given), error_text(error)))
        return None

    cases = [attempt("samples", s, partial(_accepted, info, s)) for s in samples]
    if failures or not cases:
        return 0
    runs = attempt("runs", "any", partial(kernel_checks.collect_runs, cases)) or []
    for run in runs:
        for name, of_kernel in _OF_KERNELS.items():
            attempt(name, run.case, partial(of_kernel, run))
        attempt("backends", run.case, partial(kernel_checks.check_backend, run, runs))
    if not runs or any(run.error and run.backend == CPU for run in runs):
        return 0  # the other checks would only repeat that error
    order = declared_order(info)
    ladders = [attempt("runs", c, partial(Ladder, c, order)) for c in cases]
    for ladder in filter(None, ladders):
        for name, of_sample in _OF_SAMPLES.items():
            attempt(name, ladder.case, partial(of_sample, ladder))
    reached = max((ladder.order for ladder in filter(None, ladders)), default=0)
    if order and not reached and not failures:
        why = "the op has a grad op, and no sample has floats to differentiate"
        failures.append(Failure(info.name, "gradients", str(cases[0]), why))
    return reached


def _accepted(info: OpInfo, sample: Sample) -> Case:
    case = read_sample(info, sample)
    if error := case.refusal():
        raise error
    return case
