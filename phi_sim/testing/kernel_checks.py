"""The checks of one kernel at a time, for each of its back ends and dtypes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phi_sim.registry.devices import device_guard, kernel_keys_in
from phi_sim.running.inference import infer
from phi_sim.values.dtypes import Array, DType
from phi_sim.values.errors import ImplementationError
from phi_sim.values.kernel_key import ANY, CPU
from phi_sim.values.meta import Buffer, TensorMeta, arrays_of, meta_of

from .case import Case
from .report import FAULTS, Mismatch, error_text
from .values import difference, map_arrays, rounding


@dataclass(frozen=True, eq=False)
class Run:
    """A case on one back end, with its results or the error that it raised."""

    case: Case
    backend: str
    results: list[Buffer]
    error: BaseException | None = None
    reads_freed_data: bool = False

    def mismatch(self, message: str) -> Mismatch:
        where = "" if self.backend == CPU else f"on {self.backend}: "
        return Mismatch(where + message, self.case.info.name, str(self.case))

    def output_names(self) -> list[str]:
        outputs = self.case.info.proto.outputs
        return [outputs[slot].arg for slot in self.case.use.output_slots]


def collect_runs(cases: list[Case]) -> list[Run]:
    """Run the samples, and then their grad ops, under every registered key."""
    keys: dict[str, dict[DType, list[str]]] = {}
    for kernel, registered in kernel_keys_in(cases[0].info.registry.scope).items():
        for key in sorted(registered, key=lambda key: key.backend not in (CPU, ANY)):
            backends = keys.setdefault(kernel, {}).setdefault(key.dtype, [])
            backends.append(CPU if key.backend == ANY else key.backend)
    runs: list[Run] = []
    refused: dict[DType, Run] = {}
    covered = set()
    for case in cases:
        own = case.dtype
        for dtype in dict.fromkeys([own, *keys[case.use.signature.kernel]]):
            variant = case.in_dtype(dtype)
            if error := variant.refusal():  # such as 0.5 times an integer
                why = f"infer-meta accepts no sample in {dtype}, which has a kernel"
                refused[dtype] = Run(variant, CPU, [], ValueError(f"{why}: {error}"))
                continue
            covered.add(dtype)
            runs += _with_grad_ops(variant, keys, must_run=dtype == own)
    return runs + [run for dtype, run in refused.items() if dtype not in covered]


def _with_grad_ops(
    first: Case, keys: dict[str, dict[DType, list[str]]], must_run: bool
) -> Iterator[Run]:
    case: Case | None = first
    seen = set()
    while case and case.info not in seen and (case is first or case.info.is_grad_op):
        seen.add(case.info)
        try:
            backends = keys[case.use.signature.kernel].get(case.dtype, [])
        except FAULTS as error:
            yield Run(case, CPU, [], error)
            return
        if not backends and must_run and case is first:
            backends = [CPU]
        runs = [_run(case, backend) for backend in dict.fromkeys(backends)]
        yield from runs
        if not runs or runs[0].error:
            return
        case = case.grad_case(runs[0].results)


def _run(case: Case, backend: str) -> Run:
    with device_guard(backend, strict=True):
        try:
            return Run(case, backend, case.run())
        except FAULTS as error:
            return Run(case, backend, [], error, _runs_with_all_data(case))


def _runs_with_all_data(case: Case) -> bool:
    if not case.info.no_need_buffer:
        return False
    try:
        replace(case, info=replace(case.info, no_need_buffer=())).run()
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
        info = run.case.info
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
    case, actual = run.case, [meta_of(result) for result in run.results]
    for metas in _with_unknown_sizes([meta_of(each) for each in case.data]):
        given = ", ".join(f"{case.input_name(i)} {m}" for i, m in enumerate(metas))
        try:
            use = infer(case.info, case.slots, metas, case.attrs, is_runtime=False)
        except FAULTS as error:
            message = f"given {given}, infer-meta fails with {error_text(error)}"
            raise run.mismatch(message) from error
        inferred = use.output_metas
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
    for place, (after, before) in enumerate(zip(data, run.case.data, strict=True)):
        if found := difference(after, before, 0):
            name = run.case.input_name(place)
            raise run.mismatch(f"the kernel changed {name}, which now has {found}")


def check_aliasing(run: Run) -> None:
    if run.error:
        return
    case = run.case
    data, results = _run_again(run)
    outputs = list(zip(run.output_names(), case.use.output_slots, results, strict=True))
    for (name, slot, result), earlier in zip(outputs, run.results, strict=True):
        for place, given in enumerate(data):
            if case.info.view.get(case.slots[place]) != slot and _shared(result, given):
                raise run.mismatch(
                    f"{name} shares memory with {case.input_name(place)}, and the YAML"
                    " declares no such view"
                )
        if _shared(result, earlier):
            raise run.mismatch(f"{name} shares memory with that of an earlier call")
    views = case.info.view.values()
    for first, second in itertools.combinations(outputs, 2):
        if _shared(first[2], second[2]) and not {first[1], second[1]} <= set(views):
            raise run.mismatch(f"outputs {first[0]} and {second[0]} share memory")


def check_strides(run: Run) -> None:
    """The results do not depend on how the inputs lie in memory."""
    if run.error or _against(run, _run_again(run)[1]):
        return  # results that change from call to call are for another check
    for layout, arrange in _LAYOUTS.items():
        try:
            found = _against(run, _run_again(run, arrange)[1])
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


def check_backend(run: Run, runs: list[Run]) -> None:
    on_cpu = next((r for r in runs if r.case is run.case and r.backend == CPU), run)
    if on_cpu is run or run.error or on_cpu.error:
        return
    if found := _against(on_cpu, run.results):
        raise run.mismatch(f"against the CPU kernel, {found}")


def _against(run: Run, results: list[Buffer]) -> str | None:
    """How `results` differ from the run's by more than rounding, if they do."""
    for name, ours, theirs in zip(
        run.output_names(), results, run.results, strict=True
    ):
        if found := difference(ours, theirs, rounding(theirs.dtype)):
            return f"{name} has {found}"
    return None


def _run_again(
    run: Run, copy: Callable[[Array], Array] = np.ndarray.copy
) -> tuple[list[Buffer], list[Any]]:
    data = [map_arrays(copy, each) for each in run.case.data]
    with device_guard(run.backend, strict=True):
        return data, run.case.run(data)


def _shared(first: Buffer, second: Buffer) -> bool:
    pairs = itertools.product(arrays_of(first), arrays_of(second))
    return any(np.shares_memory(a, b) for a, b in pairs)
