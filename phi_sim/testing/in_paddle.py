"""An op that runs in Paddle, in a process of its own: an extension's, or Paddle's own."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from phi_sim.values.convert import as_array
from phi_sim.values.dtypes import ALL_DTYPES, DIFFERENTIABLE, DType, as_dtype, bfloat16
from phi_sim.values.kernel_key import CPU
from phi_sim.values.meta import TensorMeta

from .errors import Crashed, Evidence, Refused, RemoteError
from .report import Failure
from .reproducer import Script
from .standalone.evaluation import Request, grouped, labelled
from .subject import Declaration, Parameter, Subject, Values
from .worker import Worker, other_interpreter

# Paddle gives and takes bfloat16 as its bits in uint16, and makes no tensor from the
# other unsigned types that are wider than a byte.
_BITS = np.dtype("uint16")
_DTYPES = [dtype for dtype in ALL_DTYPES if dtype.kind != "u" or dtype.itemsize == 1]


class PaddleProcess:
    """It starts on the first call, and again after a crash.

    `prelude` is source that runs first. `options` are those of `subprocess.Popen`.
    """

    def __init__(
        self, python: str, timeout: float, prelude: str = "", **options: Any
    ) -> None:
        self.prelude = prelude
        self._python, self._timeout, self._options = python, timeout, options
        self._worker: Worker | None = None

    def call(self, target: str, *arguments: Any) -> Any:
        """Call `module:function` of the folder `standalone`."""
        try:
            if self._worker is None:
                self._worker = self._start()
            return self._worker.call(f".{target}", *arguments, timeout=self._timeout)
        except Crashed:
            self._worker = None
            raise
        except RemoteError as error:
            if error.kind == Refused.__name__:
                raise Refused(str(error)) from None
            raise

    def _start(self) -> Worker:
        worker = Worker(other_interpreter(self._python), **self._options)
        try:  # with no time limit, since the prelude may build an extension
            worker.call(".paddle_runtime:start", self.prelude, timeout=None)
        except BaseException:
            worker.close()
            raise
        return worker

    @cached_property
    def kernels(self) -> Mapping[str, Mapping[str, Sequence[str]]]:
        """The dtype names of each kernel on each back end."""
        return dict(self.call("paddle_runtime:kernels"))

    def require_device(self, device: str) -> None:
        try:
            self.call("paddle_runtime:use_device", device)
        except RemoteError as error:
            why = " ".join(str(error).split())
            raise LookupError(
                f"Paddle cannot use the device {device!r}: {why}"
            ) from None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


class PaddleSubject(Subject):
    """`function` is the source of what to call, such as `paddle._C_ops.pad`.

    `kernels` has the kernel of the op and of each grad op, or "" where there is none.
    `dtype_from` is the kernel's `data_type`: the first that is given counts. It has
    argument names or dtype names.
    """

    is_own = False

    def __init__(
        self,
        process: PaddleProcess,
        op: Declaration,
        function: str,
        kernels: Sequence[str],
        dtype_from: Sequence[str],
        in_place_function: str | None = None,
    ) -> None:
        self.process, self.op = process, op
        self._functions = function, in_place_function or f"{function}_"
        self._kernels, self._dtype_from = kernels, dtype_from
        self._latest: Request | None = None

    def restart(self) -> bool:
        self.process.close()
        return True

    def reproducer(self, evidence: Evidence | None) -> str | None:
        evidence = evidence or (self._latest and Evidence(self._latest))
        script = Script(self.process.prelude, self.call, self.op.outputs)
        return script.source(evidence) if evidence else None

    def dtypes(self, device: str = CPU) -> Sequence[DType]:
        return self._dtypes_of(self._kernels[0], device)

    def _dtypes_of(self, kernel: str, device: str) -> list[DType]:
        names = self.process.kernels.get(kernel, {}).get(device.partition(":")[0], ())
        return [dtype for dtype in _DTYPES if dtype.name in names]

    def order(self, dtype: DType, device: str) -> int:
        for order, kernel in enumerate(self._kernels[1:]):
            if kernel and dtype not in self._dtypes_of(kernel, device):
                return order
        return len(self.op.grad_ops)

    def takes_strides(self, dtype: DType, device: str) -> bool:
        has_kernel = dtype in self._dtypes_of(
            "contiguous", device
        )  # it has no fallback
        return has_kernel and super().takes_strides(dtype, device)

    def findings(self) -> Iterator[Failure]:
        """Each grad op that lacks a float dtype of the op below it."""
        device = self.devices[-1]
        dtypes = [dtype for dtype in self.dtypes(device) if dtype in DIFFERENTIABLE]
        for order, name in enumerate(self.op.grad_ops):
            if gaps := [d.name for d in dtypes if self.order(d, device) == order]:
                below, where = self.op.op_of_order(order), f" on {device}" * (
                    device != CPU
                )
                why = (
                    f"it has no kernel for {', '.join(gaps)}{where}, which {below} has"
                )
                if self._is_own(order + 1) and device == CPU:
                    yield Failure(name, "runs", "any", why)
                else:
                    yield Failure(name, "grad-dtypes", "any", why, severity="warning")

    def _is_own(self, order: int) -> bool:
        return False

    def _read(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {p.name: _argument(p, given[p.name]) for p in self.op.parameters}

    def dtype(self, arguments: Mapping[str, Any]) -> DType:
        for name in self._dtype_from:
            for value in labelled({name: arguments.get(name, name)}).values():
                return value.dtype if isinstance(value, np.ndarray) else as_dtype(value)
        return next(iter(self.run(arguments).values())).dtype

    def evaluate(self, request: Request) -> Values:
        groups = self._send("evaluate", request, _as_bits)
        return [{name: _from_bits(data) for name, data in g.items()} for g in groups]

    def infer(self, request: Request) -> list[dict[str, TensorMeta]]:
        groups = self._send("infer", request, lambda m: (list(m.shape), m.dtype.name))
        return [{name: TensorMeta(*meta) for name, meta in g.items()} for g in groups]

    def _send(self, function: str, request: Request, encode: Any) -> Any:
        self._latest = request
        names = {label: f"tensor{i}" for i, label in enumerate(request.tensors)}
        source = f"lambda {', '.join(names.values())}: {self.call(request, names)}"
        plain = request._replace(
            tensors={label: encode(data) for label, data in request.tensors.items()},
            weights=[{k: encode(d) for k, d in w.items()} for w in request.weights],
            attrs={},
        )
        target = f"paddle_runtime:{function}"
        return self.process.call(target, source, self.op.outputs, tuple(plain))

    def call(self, request: Request, names: Mapping[str, str]) -> str:
        """The source of the call, where the tensors have these variable names."""
        variables = grouped({label: names[label] for label in request.tensors})
        words = []
        for name, type, _ in self.op.parameters:
            if isinstance(given := variables.get(name), list):
                words.append(f"[{', '.join(given)}]")
            else:
                words.append(given or _literal(request.attrs[name], type))
        function = self._functions[request.in_place]
        callee = f"({function})" if function.startswith("lambda") else function
        return f"{callee}({', '.join(words)})"


def _argument(parameter: Parameter, value: Any) -> Any:
    name, type, _ = parameter
    if value is None or (type == "DataType" and value == ""):
        return None
    if type == "Tensor":
        return np.array(as_array(value, name))
    if type == "Tensor[]":
        return [np.array(as_array(item, name)) for item in value]
    if type == "DataType":
        return as_dtype(value, name)
    value = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
    if isinstance(value, (list, tuple, range)):
        return tuple(np.asarray(item).item() for item in value)
    if type == "IntArray":
        return (value,)
    return float(value) if type in ("float", "double") else value


def _literal(value: Any, type: str = "") -> str:
    if isinstance(value, np.dtype):
        return f"paddle.{value.name}"
    if type == "Place":
        return "paddle.framework._current_expected_place()"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_literal, value))}]"
    is_special = isinstance(value, float) and not math.isfinite(value)
    return f'float("{value}")' if is_special else repr(value)


def _as_bits(array: Any) -> Any:
    return array.view(_BITS) if array.dtype == bfloat16 else array


def _from_bits(array: Any) -> Any:
    return array.view(bfloat16) if array.dtype == _BITS else array
