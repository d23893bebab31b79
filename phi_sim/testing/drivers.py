"""phi_sim's two front ends, as ways to run an op and its gradients."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from phi_sim import static
from phi_sim.eager import EAGER, grad
from phi_sim.eager.tensor import wrap
from phi_sim.framework import OpInfo
from phi_sim.registry.devices import device_guard
from phi_sim.running.binding import bind
from phi_sim.running.front_end import FrontEnd, Outputs
from phi_sim.samples import Sample, distinct_name
from phi_sim.schema.attributes import TensorAttr
from phi_sim.schema.desc import GRAD
from phi_sim.schema.proto import REQUIRED, VarProto
from phi_sim.values.dtypes import DType
from phi_sim.values.errors import ImplementationError, hint
from phi_sim.values.kernel_key import ANY, CPU
from phi_sim.values.meta import Buffer, NestedArray, meta_of

from .op_call import OpCall, declared_order, symbolic_grad_op
from .report import Mismatch
from .subject import Driver, Refused

# Hands a driver's front end a call whose data are that driver's tensors.
Apply: TypeAlias = Callable[["FrontEndDriver", OpCall], Outputs[Any]]


def apply_plainly(driver: FrontEndDriver, call: OpCall) -> Outputs[Any]:
    return driver.front_end.apply(call.info, call.slots, list(call.data), call.attrs)


class FrontEndDriver(Driver):
    mode: str
    front_end: FrontEnd

    def __init__(self, info: OpInfo, apply: Apply = apply_plainly) -> None:
        self.info, self._apply = info, apply

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        found = self._apply(self, OpCall.of(self.info, arguments))
        return {
            each.arg: found.tensors(slot) if each.duplicable else found.optional(slot)
            for slot, each in self.info.proto.outputs.items()
            if not each.intermediate
        }


class EagerDriver(FrontEndDriver):
    mode = "eager"
    front_end = EAGER

    def tensor(self, data: Buffer, *, varies: bool) -> Any:
        tensor = wrap(data.copy())
        tensor.stop_gradient = not varies
        return tensor

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        return grad(outputs, inputs, weights, create_graph=True, allow_unused=True)

    def read(self, tensors: list[Any]) -> list[Buffer]:
        return [tensor._data for tensor in tensors]


class StaticDriver(FrontEndDriver):
    """Builds one program, so it serves for one computation."""

    def __init__(
        self, info: OpInfo, apply: Apply = apply_plainly, *, known_sizes: bool = True
    ) -> None:
        super().__init__(info, apply)
        self.mode = "static" if known_sizes else "static with sizes of -1"
        self.front_end = self._block = static.Program().global_block()
        self._known_sizes = known_sizes
        self._feed: dict[str, Any] = {}

    def tensor(self, data: Buffer, *, varies: bool) -> Any:
        meta = meta_of(data)
        nested = meta.kind == "nested"
        shape = list(meta.shape)
        if varies and not self._known_sizes:
            shape[nested:] = [-1] * (meta.ndim - nested)
        variable = self._block.create_var(None, shape, meta.dtype, nested=nested)
        self._feed[variable.name] = wrap(data.copy())
        return variable

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        return static.gradients(outputs, inputs, weights)

    def read(self, tensors: list[Any]) -> list[Buffer]:
        program = self._block.program
        results = static.Executor().run(
            program, self._feed, tensors, return_numpy=False
        )
        for variable, result in zip(tensors, results, strict=True):
            if not variable.meta.describes(result.meta):
                raise Mismatch(
                    f"{variable.name} is inferred as {variable.meta}, but the program"
                    f" gives {result.meta}"
                )
        return [tensor._data for tensor in results]


class EagerSubject(EagerDriver):
    """A generated package's op: on the CPU, or where a dtype has its only kernel."""

    def __init__(self, info: OpInfo) -> None:
        super().__init__(info)
        self.name, self.order = distinct_name(info), declared_order(info)
        funcs = info.kernel.funcs if info.kernel else ()
        keys = [key for func in funcs for key in info.registry.library.kernels(func)]
        on_cpu = [key.dtype for key in keys if key.backend in (CPU, ANY)]
        self.elsewhere = {k.dtype: k.backend for k in keys if k.dtype not in on_cpu}
        self.dtypes = list(dict.fromkeys([*on_cpu, *self.elsewhere]))
        self._backend = CPU  # of the last call, for its gradients
        self.grad_inputs: list[str] = []
        self.grad_outputs: list[str] = []
        if self.order:
            grad_op = symbolic_grad_op(info)
            self.grad_inputs = _with_gradient(info.proto.inputs, grad_op.outputs)
            self.grad_outputs = _with_gradient(info.proto.outputs, grad_op.inputs)

    def arguments(self, sample: Sample) -> dict[str, Any]:
        info, proto = self.info, self.info.proto
        inputs = {v.arg: v for v in proto.inputs.values() if not v.carries}
        attrs = {attr.arg: attr for attr in proto.attrs.values()}
        for name in sample.keys() - inputs.keys() - attrs.keys():
            known = hint(name, [*inputs, *attrs])
            raise TypeError(f"there is no argument {name!r}{known}")
        given = {inputs[k].name: _operand(v) for k, v in sample.items() if k in inputs}
        _, slots, operands, _ = bind(info, given, {}, wrap)
        tensors = Outputs(slots, [operand._data.copy() for operand in operands])
        arguments: dict[str, Any] = {
            arg: tensors.tensors(v.name) if v.duplicable else tensors.optional(v.name)
            for arg, v in inputs.items()
        }
        for arg, attr in attrs.items():
            value = info.defaults[attr.name]
            if arg in sample:
                value = info.checks[attr.name][1](attr, sample[arg])
            if value is REQUIRED:
                raise TypeError(f"{arg} has no default, and the sample lacks it")
            is_held = isinstance(value, TensorAttr)
            arguments[arg] = value.read(attr, np.asarray) if is_held else value
        return arguments

    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        try:
            return OpCall.of(self.info, arguments).dtype
        except (TypeError, ValueError, AssertionError) as error:  # of infer-meta
            raise Refused(error) from error

    def inferred_shapes(self, arguments: Mapping[str, Any]) -> list[tuple[int, ...]]:
        metas = OpCall.of(self.info, arguments).inferred.output_metas
        return [tuple(meta.shape) for meta in metas]

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            if not self.elsewhere:
                return super().call(arguments)
            call = OpCall.of(self.info, arguments)
            dtype = replace(call, data=tuple(self.read(list(call.data)))).dtype
            self._backend = self.elsewhere.get(dtype, CPU)
            with device_guard(self._backend):
                return super().call(arguments)
        except Exception as error:
            if _is_on_purpose(error):
                raise Refused(error) from error
            raise

    def grad(self, outputs: list[Any], inputs: list[Any], weights: list[Any]) -> Any:
        with device_guard(self._backend):
            return super().grad(outputs, inputs, weights)


def _with_gradient(
    declared: Mapping[str, VarProto], used: Mapping[str, Sequence[str]]
) -> list[str]:
    names = {name for each in used.values() for name in each}
    return [each.arg for slot, each in declared.items() if slot + GRAD in names]


def _operand(value: Any) -> Any:
    return wrap(value) if isinstance(value, NestedArray) else value


def _is_on_purpose(error: Exception) -> bool:
    """Whether a `raise` or an `assert` turned the arguments down, and not a mishap."""
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    is_statement = line.startswith(("raise ", "assert "))
    return is_statement and not isinstance(error, ImplementationError)
