"""Checking an op that the extension target has built, in Paddle itself."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import paddle
from ml_dtypes import bfloat16

from phi_sim.framework import OpInfo
from phi_sim.samples import Provided, provided_for
from phi_sim.schema.proto import Constant
from phi_sim.values.dtypes import DIFFERENTIABLE, DType, as_dtype
from phi_sim.values.errors import MissingImplementationError
from phi_sim.values.meta import Buffer

from .any_runtime import check_subject
from .case import Case, differentiable, labelled, name_in
from .drivers import EagerSubject
from .examination import Examination
from .op_call import family
from .report import Failure, Mismatch, Report
from .results import check_reference
from .subject import Refused

_UNREADABLE = ("float8", "pstring")  # Paddle's dtypes that phi_sim lacks


def check_built_op(info: OpInfo, built: Mapping[str, Any], seed: int = 0) -> Report:
    """`built` has each `Op` of the extension, and `info` is one as phi_sim has it."""
    subject = PaddleSubject(info, built)
    provided = provided_for(subject.name, info.registry.library)
    if built[info.name].has_own_kernel() and _is_built_in(provided.samples):
        provided = Provided()
    checks: dict[str, Callable[[Case], None]] = {
        "infer-meta": subject.check_infer_meta,
        "inputs-unchanged": subject.check_inputs_unchanged,
    }
    notes = subject.notes
    if _has_own_numpy_kernel(info):
        try:
            info.require_implementation(kernel=True)
        except MissingImplementationError:
            notes += (
                "its NumPy kernel is not compared, for want of a Python infer-meta",
            )
        else:
            in_numpy = EagerSubject(info)
            as_reference = replace(provided, reference=partial(_values, in_numpy))
            checks["numpy-kernel"] = partial(_compare, subject, in_numpy, as_reference)
            if provided.reference is None and np.dtype("float64") in in_numpy.dtypes:
                provided = as_reference  # which derived samples are held to as well
    report = check_subject(subject, provided, seed, checks)
    is_compared = report.has_reference or "numpy-kernel" in checks
    return replace(
        report,
        has_reference=is_compared,
        failures=subject.failures + report.failures,
        notes=report.notes + notes,
    )


def _is_built_in(function: Callable[..., Any]) -> bool:
    """What phi_sim has for an op of the same name may well be for another function."""
    return function.__module__.startswith("phi_sim.")


def _has_own_numpy_kernel(info: OpInfo) -> bool:
    return any(
        not _is_built_in(function)
        for name in (info.kernel.funcs if info.kernel else ())
        for function in info.registry.library.kernels(name).values()
    )


def _values(in_numpy: EagerSubject, **arguments: Any) -> tuple[Buffer, ...]:
    return tuple(Case(arguments, np.dtype("float64"), "").run(in_numpy).values())


def _compare(
    subject: PaddleSubject, in_numpy: EagerSubject, provided: Provided, case: Case
) -> None:
    if case.dtype not in in_numpy.dtypes:
        return
    widens = provided.compare_dtypes and np.dtype("float64") in in_numpy.dtypes
    exam = Examination(subject, replace(provided, compare_dtypes=widens), seed=0)
    try:
        check_reference(exam, case, [])
    except Mismatch as found:
        text = str(found).replace("the reference", "the NumPy kernel")
        raise Mismatch(text, found.op, found.input) from None


class PaddleSubject(EagerSubject):
    """phi_sim only reads the samples for it, and says which gradients it has."""

    def __init__(self, info: OpInfo, built: Mapping[str, Any]) -> None:
        super().__init__(info)
        self._built, *grad_ops = (built[op.name] for op in family(info))
        names = self._built.cpu_dtypes()
        self.dtypes = [np.dtype(n) for n in names if not n.startswith(_UNREADABLE)]
        self.notes: tuple[str, ...] = ()
        self.failures: tuple[Failure, ...] = ()
        for op in grad_ops:
            has = op.cpu_dtypes()
            gaps = [d for d in self.dtypes if d in DIFFERENTIABLE and d.name not in has]
            if not 0 < len(gaps) < len(DIFFERENTIABLE.intersection(self.dtypes)):
                continue
            self.dtypes = [dtype for dtype in self.dtypes if dtype not in gaps]
            listed = ", ".join(dtype.name for dtype in gaps)
            if op.has_own_kernel():
                why = f"it has no kernel for {listed}, which {self.name} has"
                self.failures += (Failure(op.name, "runs", "any", why),)
            else:  # the gap is not the author's to close
                self.notes += (f"not run in {listed}, which Paddle's {op.name} lacks",)

    def tensor(self, data: Buffer, *, varies: bool) -> Any:
        array = np.array(data)
        bits = array.view(np.uint16) if array.dtype == bfloat16 else array
        return paddle.to_tensor(bits, place=paddle.CPUPlace(), stop_gradient=not varies)

    def read(self, tensors: list[Any]) -> list[Buffer]:
        return [each.numpy().view(_dtype_of(each)) for each in tensors]

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        built = self._built
        inputs = [arguments[name] for name in built.inputs]
        try:
            outputs = built.call(inputs, [arguments[name] for name in built.attrs])
        except ValueError as error:  # which is phi's InvalidArgument
            raise Refused(error) from error
        pairs = zip(built.outputs.items(), outputs, strict=True)
        return {
            name: value for (name, slot), value in pairs if not slot.is_intermediate
        }

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        linked = [i for i, each in enumerate(outputs) if not each.stop_gradient]
        if not linked:
            return [None] * len(inputs)
        outputs, weights = [outputs[i] for i in linked], [weights[i] for i in linked]
        try:
            return paddle.grad(
                outputs, inputs, weights, create_graph=True, allow_unused=True
            )
        except OSError as error:  # a PyLayer's, with the whole stack in its text
            cause = re.search(r"\w+Error: (.*)", str(error))
            raise RuntimeError(cause[1] if cause else error) from None

    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        dtype = self._key_dtype(arguments)
        if dtype in self.dtypes:
            with self._traced(Case(arguments, dtype, "")):  # infer-meta may refuse it
                pass
        return dtype

    def inferred_shapes(self, arguments: Mapping[str, Any]) -> list[tuple[int, ...]]:
        with self._traced(Case(arguments, self._key_dtype(arguments), "")) as traced:
            return [tuple(value.shape) for value in traced[1].values()]

    def _key_dtype(self, arguments: Mapping[str, Any]) -> DType:
        info, proto = self.info, self.info.proto
        assert info.kernel is not None
        for name in (*info.kernel.data_type, *reversed(proto.inputs)):
            if isinstance(name, Constant):
                return as_dtype(name.value)
            given = arguments.get((proto.inputs.get(name) or info.attrs[name]).arg)
            for value in labelled({name: given}).values():
                return value.dtype if isinstance(value, np.ndarray) else as_dtype(value)
        raise Refused("no argument gives the kernel's dtype")

    @contextmanager
    def _traced(self, case: Case) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """The inputs and outputs of the case in a new program, by their labels."""
        paddle.enable_static()
        try:
            with paddle.static.program_guard(paddle.static.Program()):
                inputs = {
                    label: paddle.static.data(label, data.shape, data.dtype.name)
                    for label, data in case.tensors.items()
                }
                for label in differentiable(case.tensors, self.grad_inputs):
                    inputs[label].stop_gradient = False
                yield inputs, labelled(self.call(case.arguments_with(inputs)))
        finally:
            paddle.disable_static()

    def check_infer_meta(self, case: Case) -> None:
        """What a program is told of the outputs and the gradients must be so."""
        results = case.run(self)
        with self._traced(case) as (inputs, outputs):
            if list(outputs) != list(results):
                raise Mismatch(
                    f"infer-meta sets ({', '.join(outputs)}), but the kernel gives"
                    f" ({', '.join(results)})"
                )
            for label, value in outputs.items():
                _require_meta(label, value, results[label], "the kernel gives")
            varied = differentiable(case.tensors, self.grad_inputs)
            ends = [v for k, v in outputs.items() if name_in(k) in self.grad_outputs]
            if not (varied and ends):
                return
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="paddle")  # on its own code
                grads = paddle.static.gradients(ends, [inputs[k] for k in varied])
            for label, grad in zip(varied, grads, strict=True):
                if grad is not None:
                    what = f"the gradient of {label}"
                    _require_meta(what, grad, case.tensors[label], f"{label} is")

    def check_inputs_unchanged(self, case: Case) -> None:
        given = {k: self.tensor(d, varies=False) for k, d in case.tensors.items()}
        self.call(case.arguments_with(given))
        for label, after in zip(given, self.read(list(given.values())), strict=True):
            if np.asarray(after).tobytes() != np.asarray(case.tensors[label]).tobytes():
                raise Mismatch(f"the kernel writes into its input {label}")


def _dtype_of(tensor: Any) -> DType:
    name: str = tensor.dtype.name
    return np.dtype(name.lower())


def _require_meta(what: str, inferred: Any, data: Buffer, source: str) -> None:
    shape, dtype = list(inferred.shape), _dtype_of(inferred)
    sizes = zip(shape, data.shape, strict=False)
    fits = len(shape) == len(data.shape) and all(a in (-1, b) for a, b in sizes)
    if not fits or dtype != data.dtype:
        raise Mismatch(
            f"infer-meta has {what} as {dtype}{shape}, but {source}"
            f" {data.dtype}{list(data.shape)}"
        )
