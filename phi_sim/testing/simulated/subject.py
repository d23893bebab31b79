"""An op of a generated Python package."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from phi_sim.eager.tensor import wrap
from phi_sim.framework import OpInfo, OpRegistry
from phi_sim.registry.devices import device_guard, kernel_keys_in
from phi_sim.running.binding import bind
from phi_sim.running.front_end import Outputs
from phi_sim.samples import distinct_name
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.desc import GRAD
from phi_sim.schema.proto import REQUIRED, AttrKind, AttrProto, VarProto
from phi_sim.values.dtypes import DType
from phi_sim.values.errors import ImplementationError
from phi_sim.values.kernel_key import ANY, CPU, KernelKey
from phi_sim.values.meta import NestedArray, TensorMeta

from ..errors import FAULTS, Mismatch, Refused
from ..report import Failure
from ..standalone.evaluation import Request, evaluate, grouped
from ..standalone.serving import restart_time_limit
from ..subject import Declaration, Parameter, Subject, Values
from ..values import seed_generators
from . import agreement, memory
from .backends import backends_of, kernel_names, kernels_not_run, unused_kernels
from .front_ends import Simulator, UnrunProgram
from .implementation import implementation_faults
from .op_call import OpCall, family, grad_chain, grad_ops_to_check, symbolic_grad_op

_TYPE_OF_KIND = {
    AttrKind.SCALAR: "Scalar",
    AttrKind.INT_ARRAY: "IntArray",
    AttrKind.DATA_TYPE: "DataType",
    AttrKind.PLACE: "Place",
    AttrKind.DATA_LAYOUT: "DataLayout",
}
_TYPE_OF_STORED = {
    "INT": "int",
    "LONG": "int64_t",
    "FLOAT": "float",
    "FLOAT64": "double",
    "STRING": "str",
    "BOOLEAN": "bool",
    "SCALAR": "Scalar",
}


class SimulatedSubject(Subject):
    """`package` is the one under test, which for a built-in op may be a project's.

    The in-place form is not checked: phi_sim derives it from the same kernel.
    """

    def __init__(self, info: OpInfo, package: OpRegistry | None = None) -> None:
        info.registry.import_modules()
        self.info, self._package = info, package or info.registry
        self.op = _declaration(info)
        keys = kernel_keys_in(info.registry.library)  # loads installed back ends
        self._keys, self._family_keys = (
            [key for name in kernel_names(ops) for key in keys.get(name, ())]
            for ops in ([info], family(info))
        )
        first = (backends_of(self._keys) or [CPU])[0]
        self.devices = list(dict.fromkeys([first, *backends_of(self._family_keys)]))
        self._ran: dict[tuple[str, KernelKey], None] = {}

    def dtypes(self, device: str = CPU) -> Sequence[DType]:
        """Another back end may have only a grad kernel, and use the CPU for the rest."""
        keys = self._keys if device == self.devices[0] else self._family_keys
        on_device = {k.dtype for k in keys if backends_of([k]) == [device]}
        return [d for d in dict.fromkeys(k.dtype for k in self._keys) if d in on_device]

    def _read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        info = self.info
        inputs = {v.name: v for v in info.proto.inputs.values() if not v.carries}
        values = {slot: given[var.arg] for slot, var in inputs.items()}
        values |= {s: wrap(v) for s, v in values.items() if isinstance(v, NestedArray)}
        _, slots, operands, _ = bind(info, values, {}, wrap)
        data = Outputs(slots, [operand._data.copy() for operand in operands])
        arguments: dict[str, Any] = {
            var.arg: (data.tensors if var.duplicable else data.optional)(slot)
            for slot, var in inputs.items()
        }
        for attr in info.proto.attrs.values():
            value = given[attr.arg]
            if value is not info.defaults[attr.name]:
                value = info.checks[attr.name][1](attr, value)
            is_held = isinstance(value, TensorAttr)
            arguments[attr.arg] = value.read(attr, np.asarray) if is_held else value
        return arguments

    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        try:
            return OpCall.of(self.info, arguments).dtype
        except (TypeError, ValueError, AssertionError) as error:  # of infer-meta
            raise Refused(error) from error

    def evaluate(self, request: Request) -> Values:
        try:
            return self._evaluate(Simulator, request)
        except Refused:
            raise
        except FAULTS as error:
            with device_guard(request.device, strict=False):
                found = memory.freed_data_read(
                    self._call(request), len(request.weights)
                )
            if not found and isinstance(error, ImplementationError):
                found = Mismatch(str(error), check="infer-meta")
            if found:
                raise found from error
            raise

    def infer(self, request: Request) -> list[dict[str, TensorMeta]]:
        return evaluate(UnrunProgram(self.info, request), request)

    def _evaluate(self, runtime: Callable[..., Simulator], request: Request) -> Values:
        restart_time_limit()
        seed_generators(request.seed)
        with device_guard(request.device, strict=False):
            return evaluate(runtime(self.info, request), request)

    def _call(self, request: Request) -> OpCall:
        return OpCall.of(self.info, {**request.attrs, **grouped(request.tensors)})

    def own_checks(self) -> Mapping[str, Callable[[Request], None]]:
        return {
            "aliasing": self._check_aliasing,
            "front-ends": partial(agreement.check_front_ends, self._evaluate),
            "forms": partial(agreement.check_forms, self.info, self._evaluate),
        }

    def _check_aliasing(self, request: Request) -> None:
        """This calls each kernel directly, so it also records which ones ran."""
        with device_guard(request.device, strict=False):
            for call in memory.calls_of(self._call(request), len(request.weights)):
                self._ran[call.inferred.signature.kernel, call.prepared().key] = None
                for fault in memory.aliasing_faults(call):
                    raise Mismatch(fault, op=call.info.name)

    def findings(self) -> Iterator[Failure]:
        info = self.info
        faults = [
            (op.name, fault)
            for op in dict.fromkeys([info, *grad_chain(info)])
            for fault in implementation_faults(op)
        ]
        own = kernel_names(family(info))
        faults = faults or [
            (self.op.name, str(unused))
            for unused in unused_kernels(self._package)
            if unused.is_misspelled and unused.nearest in own
        ]
        return (Failure(op, "implementation", "any", fault) for op, fault in faults)

    def kernels_run(self) -> Mapping[str, tuple[str, ...]]:
        found: dict[str, dict[str, None]] = {}
        for name, key in self._ran:
            found.setdefault(CPU if key.backend == ANY else key.backend, {})[
                name
            ] = None
        return {backend: tuple(names) for backend, names in found.items()}

    def notes(self) -> Iterator[str]:
        return kernels_not_run(self.info, self._ran)


def _declaration(info: OpInfo) -> Declaration:
    proto = info.proto
    inputs = [
        Parameter(
            v.arg, "Tensor" + "[]" * v.duplicable, None if v.dispensable else REQUIRED
        )
        for v in proto.inputs.values()
        if not v.carries
    ]
    attrs = [
        Parameter(a.arg, _type(a), info.defaults[a.name]) for a in proto.attrs.values()
    ]
    outputs = tuple(v.arg for v in proto.outputs.values() if not v.intermediate)
    head = distinct_name(info), (*inputs, *attrs), outputs
    if info.grad_maker is None:
        return Declaration(*head)
    grad_op = symbolic_grad_op(info)
    return Declaration(
        *head,
        tuple(op.name for op in grad_ops_to_check(info)),
        _with_gradient(proto.inputs, grad_op.outputs),
        _with_gradient(proto.outputs, grad_op.inputs),
    )


def _type(attr: AttrProto) -> str:
    stored = attr.type.name
    plain = _TYPE_OF_STORED[stored.removesuffix("S")] + "[]" * stored.endswith("S")
    return plain if stored == "SCALARS" else _TYPE_OF_KIND.get(attr.kind, plain)


def _with_gradient(
    declared: Mapping[str, VarProto], used: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    names = {name for variables in used.values() for name in variables}
    return tuple(var.arg for slot, var in declared.items() if slot + GRAD in names)
