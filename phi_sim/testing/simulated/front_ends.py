"""phi_sim's two front ends, as runtimes that evaluate a request."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from phi_sim import static
from phi_sim.eager import EAGER, grad
from phi_sim.eager.tensor import wrap
from phi_sim.framework import OpInfo
from phi_sim.running.front_end import FrontEnd, Outputs
from phi_sim.values.dtypes import Array
from phi_sim.values.errors import ImplementationError
from phi_sim.values.meta import Buffer, TensorMeta, filled, meta_of

from ..errors import Mismatch, Refused
from ..standalone.evaluation import LAYOUTS, Request, grouped, labelled
from ..values import map_arrays
from .op_call import OpCall

# Gives a runtime's front end a call whose data are that runtime's tensors.
Apply: TypeAlias = Callable[["Simulator", OpCall], Outputs[Any]]


def _apply_plainly(runtime: Simulator, call: OpCall) -> Outputs[Any]:
    return runtime.front_end.apply(call.info, call.slots, list(call.data), call.attrs)


def _with_gaps(array: Array) -> Array:
    """A copy that takes every other element of its memory, backwards."""
    view = np.zeros(2 * array.size, array.dtype)[::-2].reshape(array.shape)
    view[...] = array
    return view


_COPY: dict[str | None, Callable[[Array], Array]] = {
    None: np.ndarray.copy,
    LAYOUTS[0]: lambda array: array.copy("F"),
    LAYOUTS[1]: _with_gaps,
}


class Simulator:
    """The eager front end. Its subclasses build a program."""

    mode = "eager"
    front_end: FrontEnd = EAGER

    def __init__(
        self, info: OpInfo, request: Request, apply: Apply = _apply_plainly
    ) -> None:
        self._info, self._request, self._apply = info, request, apply

    def tensor(self, data: Any, varies: bool) -> Any:
        tensor = wrap(map_arrays(_COPY[self._request.layout], data))
        tensor.stop_gradient = not varies
        return tensor

    def call(self, tensors: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {**self._request.attrs, **grouped(tensors)}
        try:
            found = self._apply(self, OpCall.of(self._info, arguments))
        except Exception as error:
            if self.mode == "eager" and _is_on_purpose(error):
                raise Refused(error) from error
            raise
        return labelled(
            {
                output.arg: (found.tensors if output.duplicable else found.optional)(
                    slot
                )
                for slot, output in self._info.proto.outputs.items()
                if not output.intermediate
            }
        )

    def grad(
        self, outputs: list[Any], inputs: list[Any], weights: list[Any], again: bool
    ) -> Any:
        return grad(outputs, inputs, weights, create_graph=again, allow_unused=True)

    def read(self, tensors: list[Any]) -> list[Any]:
        return [tensor._data for tensor in tensors]

    def zeros_like(self, data: Any) -> Any:
        return filled(meta_of(data), 0)


class UnrunProgram(Simulator):
    """Its data and its results are metas."""

    mode = "static"

    def __init__(
        self, info: OpInfo, request: Request, apply: Apply = _apply_plainly
    ) -> None:
        super().__init__(info, request, apply)
        self.front_end = self._block = static.Program().global_block()
        self._feed: dict[str, Any] = {}

    def tensor(self, data: Any, varies: bool) -> Any:
        nested = data.kind == "nested"
        return self._block.create_var(None, data.shape, data.dtype, nested=nested)

    def grad(
        self, outputs: list[Any], inputs: list[Any], weights: list[Any], again: bool
    ) -> Any:
        return static.gradients(outputs, inputs, weights)

    def read(self, tensors: list[Any]) -> list[Any]:
        return [variable.meta for variable in tensors]

    def zeros_like(self, data: Any) -> Any:
        return data


class Program(UnrunProgram):
    def tensor(self, data: Buffer, varies: bool) -> Any:
        variable = super().tensor(self._declared(meta_of(data), varies), varies)
        self._feed[variable.name] = wrap(data.copy())
        return variable

    def _declared(self, meta: TensorMeta, varies: bool) -> TensorMeta:
        return meta

    def read(self, tensors: list[Any]) -> list[Any]:
        program, executor = self._block.program, static.Executor()
        results = executor.run(program, self._feed, tensors, return_numpy=False)
        for variable, result in zip(tensors, results, strict=True):
            if not variable.meta.describes(result.meta):
                raise Mismatch(
                    f"{variable.name} is inferred as {variable.meta}, but the program"
                    f" gives {result.meta}"
                )
        return [tensor._data for tensor in results]

    zeros_like = Simulator.zeros_like


class ProgramWithUnknownSizes(Program):
    mode = "static with sizes of -1"

    def _declared(self, meta: TensorMeta, varies: bool) -> TensorMeta:
        known = meta.shape[: meta.kind == "nested"] if varies else meta.shape
        shape = known + (-1,) * (meta.ndim - len(known))
        return TensorMeta(shape, meta.dtype, meta.kind)


def _is_on_purpose(error: Exception) -> bool:
    """Whether a `raise` or an `assert` rejected the arguments, and not an accident."""
    line = traceback.extract_tb(error.__traceback__)[-1].line or ""
    is_statement = line.startswith(("raise ", "assert "))
    return is_statement and not isinstance(error, ImplementationError)
