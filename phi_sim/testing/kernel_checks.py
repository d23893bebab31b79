"""The checks of one kernel at a time, for each of its back ends and dtypes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from phi_sim.framework import OpInfo
from phi_sim.registry.devices import current_device, device_guard
from phi_sim.running.dispatch import kernel_key
from phi_sim.running.inference import infer
from phi_sim.samples import Tolerance
from phi_sim.values.dtypes import DIFFERENTIABLE, Array
from phi_sim.values.errors import ImplementationError
from phi_sim.values.kernel_key import ANY, CPU, KernelKey
from phi_sim.values.meta import Buffer, TensorMeta, arrays_of, meta_of

from .comparing import Comparison, Computation, rerun_difference
from .op_call import OpCall
from .report import FAULTS, Mismatch, error_text
from .values import map_arrays


@dataclass(frozen=True, eq=False)
class Run:
    """A call on one back end, with its results or the error that it raised."""

    call: OpCall
    backend: str
    results: list[Buffer]
    error: BaseException | None = None
    reads_freed_data: bool = False
    key: KernelKey | None = None  # of the kernel, if it has run to its end

    def mismatch(self, message: str) -> Mismatch:
        where = "" if self.backend == CPU else f"on {self.backend}: "
        return Mismatch(where + message, self.call.info.name, str(self.call))

    def output_names(self) -> list[str]:
        outputs = self.call.info.proto.outputs
        return [outputs[slot].arg for slot in self.call.inferred.output_slots]


def runs_of(first: OpCall, seed: int) -> Iterator[list[Run]]:
    """The runs of the op, then of each grad op, on each back end that has its kernel.

    The CPU's run is the first of each list.
    """
    call: OpCall | None = first
    seen: set[OpInfo] = set()
    # Integers take no gradients, so a grad op need not have their kernels.
    has_floats = any(each.dtype in DIFFERENTIABLE for each in first.data)
    while call and call.info not in seen:
        try:
            backends = _backends_for(call)
        except FAULTS as error:
            if call is first or call.info.is_grad_op:
                yield [Run(call, CPU, [], error)]
            return
        if not backends and (call is first or has_floats):
            backends = [CPU]  # whose error names the missing kernel
        elif call is not first and not call.info.is_grad_op:
            return  # an invoked op, which has samples of its own
        if not backends:
            return
        runs = [_run(call, backend) for backend in backends]
        yield runs
        has_floats &= any(each.dtype in DIFFERENTIABLE for each in runs[0].results)
        seen.add(call.info)
        call = None if runs[0].error else call.grad_call(runs[0].results, seed)


def _backends_for(call: OpCall) -> list[str]:
    keys = call.info.registry.library.kernels(call.inferred.signature.kernel)
    _, layout, dtype = kernel_key(call.inferred, current_device())
    usable = [key for key in keys if key.dtype == dtype and key.layout in (layout, ANY)]
    found = {CPU if key.backend == ANY else key.backend for key in usable}
    return sorted(found, key=lambda backend: (backend != CPU, backend))


def _run(call: OpCall, backend: str) -> Run:
    with device_guard(backend, strict=True):
        try:
            return Run(call, backend, call.run(), key=call.prepared().key)
        except FAULTS as error:
            return Run(call, backend, [], error, _runs_with_all_data(call))


def _runs_with_all_data(call: OpCall) -> bool:
    if not call.info.no_need_buffer:
        return False
    try:
        replace(call, info=replace(call.info, no_need_buffer=())).run()
    except FAULTS:
        return False
    return True


def check_runs(run: Run) -> None:
    """The kernel accepts what infer-meta has accepted."""
    is_other = run.reads_freed_data or isinstance(run.error, ImplementationError)
    if run.error and not is_other:
        raise run.mismatch(error_text(run.error))


def check_no_need_buffer(run: Run) -> None:
    """Such inputs arrive as metas, so a kernel that reads one can only fail."""
    if run.error and run.reads_freed_data:
        info = run.call.info
        names = " or ".join(info.proto.inputs[s].arg for s in info.no_need_buffer)
        raise run.mismatch(
            f"the kernel reads the data of {names}, which no_need_buffer frees:"
            f" {error_text(run.error)}"
        )


def check_infer_meta(run: Run) -> None:
    if isinstance(run.error, ImplementationError) and not run.reads_freed_data:
        raise run.mismatch(str(run.error))
    if run.error or run.backend != CPU:
        return
    call, actual = run.call, [meta_of(result) for result in run.results]
    for metas in _with_unknown_sizes([meta_of(each) for each in call.data]):
        given = ", ".join(f"{call.input_name(i)} {m}" for i, m in enumerate(metas))
        try:
            op = infer(call.info, call.slots, metas, call.attrs, is_runtime=False)
        except FAULTS as error:
            message = f"given {given}, infer-meta fails with {error_text(error)}"
            raise run.mismatch(message) from error
        inferred = op.output_metas
        if len(inferred) != len(actual) or not all(
            map(TensorMeta.describes, inferred, actual)
        ):
            raise run.mismatch(
                f"given {given}, infer-meta gives {', '.join(map(str, inferred))},"
                f" but the kernel returns {', '.join(map(str, actual))}"
            )


def _with_unknown_sizes(metas: list[TensorMeta]) -> Iterator[list[TensorMeta]]:
    """The metas with one size unknown, for each size; then with all of them."""
    for place, meta in enumerate(metas):
        for axis in range(meta.ndim):
            shape = (*meta.shape[:axis], -1, *meta.shape[axis + 1 :])
            vague = TensorMeta(shape, meta.dtype, meta.kind)
            yield [*metas[:place], vague, *metas[place + 1 :]]
    yield [TensorMeta((-1,) * m.ndim, m.dtype, m.kind) for m in metas]


def check_inputs_unchanged(run: Run) -> None:
    if run.error:
        return
    data, _ = _run_again(run)
    for place, (after, before) in enumerate(zip(data, run.call.data, strict=True)):
        if found := rerun_difference(after, before, exact=True):
            name = run.call.input_name(place)
            raise run.mismatch(f"the kernel changed {name}, which now has {found}")


def check_aliasing(run: Run) -> None:
    if run.error:
        return
    call = run.call
    data, results = _run_again(run)
    outputs = list(
        zip(run.output_names(), call.inferred.output_slots, results, strict=True)
    )
    for (name, slot, result), earlier in zip(outputs, run.results, strict=True):
        for place, given in enumerate(data):
            if call.info.view.get(call.slots[place]) != slot and _shared(result, given):
                raise run.mismatch(
                    f"{name} shares memory with {call.input_name(place)}, and the YAML"
                    " declares no such view"
                )
        if _shared(result, earlier):
            raise run.mismatch(f"{name} shares memory with that of an earlier call")
    views = call.info.view.values()
    for first, second in itertools.combinations(outputs, 2):
        if _shared(first[2], second[2]) and not {first[1], second[1]} <= set(views):
            raise run.mismatch(f"outputs {first[0]} and {second[0]} share memory")


def check_strides(run: Run) -> None:
    """The results do not depend on how the inputs lie in memory."""
    if run.error or any(map(rerun_difference, _run_again(run)[1], run.results)):
        return  # results that change from call to call are for another check
    for layout, arrange in _LAYOUTS.items():
        try:
            found = _difference(run, run, Tolerance(), arrange)
        except FAULTS as error:
            found = f"the kernel raises {error_text(error)}"
        if found:
            raise run.mismatch(f"with inputs {layout}, {found}")


def _spread(array: Array) -> Array:
    """A copy that takes every other element of its memory, backwards."""
    backwards = np.zeros(2 * array.size, array.dtype)[::-2]
    view = backwards.reshape(array.shape)
    view[...] = array
    return view


_LAYOUTS: dict[str, Callable[[Array], Array]] = {
    "in Fortran order": lambda array: array.copy("F"),
    "that have gaps and negative strides": _spread,
}


def check_backend(run: Run, on_cpu: Run, tolerance: Tolerance) -> None:
    if not (run.error or on_cpu.error) and (
        found := _difference(run, on_cpu, tolerance)
    ):
        raise run.mismatch(f"against the CPU kernel, {found}")


def _difference(
    run: Run,
    other: Run,
    tolerance: Tolerance,
    arrange: Callable[[Array], Array] = np.ndarray.copy,
) -> str | None:
    """How `run`, with its inputs so arranged, differs from `other` beyond rounding."""
    actual = Computation(lambda data: _run_again(run, data, arrange)[1], run.call.data)
    if not any(
        map(partial(rerun_difference, exact=True), actual.results, other.results)
    ):
        return None
    expected = Computation(lambda data: _run_again(other, data)[1], other.call.data)
    rng = np.random.default_rng(0)
    comparison = Comparison(actual, expected, tolerance, rng, is_exact=True)
    for index, name in enumerate(run.output_names()):
        if found := comparison.difference(index):
            return f"{name} has {found}"
    return None


def _run_again(
    run: Run,
    data: Sequence[Buffer] | None = None,
    copy: Callable[[Array], Array] = np.ndarray.copy,
) -> tuple[list[Buffer], list[Any]]:
    """The copies of the inputs that the kernel was given, and its results."""
    given = [map_arrays(copy, each) for each in data or run.call.data]
    with device_guard(run.backend, strict=True):
        return given, run.call.run(given)


def _shared(first: Buffer, second: Buffer) -> bool:
    pairs = itertools.product(arrays_of(first), arrays_of(second))
    return any(np.shares_memory(a, b) for a, b in pairs)
