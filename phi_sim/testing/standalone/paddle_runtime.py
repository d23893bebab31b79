"""Running an op in Paddle. The op is given as the source of a function of its tensors."""

# ruff: noqa: B905
from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import paddle

from . import evaluation
from .evaluation import LAYOUTS, Refused, Request, labelled

_namespace: dict[str, Any] = {"paddle": paddle, "np": np}


def start(prelude: str) -> None:
    paddle.disable_signal_handler()  # it deadlocks if the heap is corrupt
    exec(prelude, _namespace)


def kernels() -> dict[str, dict[str, list[str]]]:
    """The dtypes of each kernel on each back end."""
    found: dict[str, dict[str, list[str]]] = {}
    for name, keys in paddle.base.core._get_registered_phi_kernels().items():
        for key in keys:
            backend, _, dtype = key[1:-1].split(", ")
            backend = backend.lower().replace("gpudnn", "gpu")
            found.setdefault(name, {}).setdefault(backend, []).append(dtype)
    return found


@lru_cache(maxsize=1)
def use_device(device: str) -> None:
    paddle.set_device(device)


@lru_cache(maxsize=256)
def compiled(source: str) -> Any:
    return eval(source, _namespace)


def evaluate(
    source: str, outputs: Sequence[str], fields: Sequence[Any]
) -> list[dict[str, Any]]:
    request = Request(*fields)
    use_device(request.device)
    paddle.set_grad_enabled(True)  # an error in a grad op leaves it off
    if request.seed is not None:
        paddle.seed(request.seed)
    if not request.in_program:
        return evaluation.evaluate(_Eager(source, outputs, request), request)
    with _new_program():
        return evaluation.evaluate(_Program(source, outputs, request), request)


def infer(
    source: str, outputs: Sequence[str], fields: Sequence[Any]
) -> list[dict[str, Any]]:
    """As `evaluate`, in a program that is not run. Data is a shape and a dtype name."""
    request = Request(*fields)
    use_device(request.device)
    with _new_program():
        return evaluation.evaluate(_UnrunProgram(source, outputs, request), request)


@contextmanager
def _new_program() -> Iterator[None]:
    paddle.enable_static()
    try:
        with paddle.static.program_guard(paddle.static.Program()):
            yield
    finally:
        paddle.disable_static()


def _message(error: Exception) -> str:
    """Paddle's message without its stack traces, on one line."""
    text = str(error).rpartition("Error Message Summary:")[2].strip("-\n ")
    inner = re.search(r"\w+Error: (.*)", text)  # a PyLayer wraps the error of its op
    return " ".join((inner[1] if inner else text).split())


class _Eager:
    def __init__(self, source: str, outputs: Sequence[str], request: Request) -> None:
        self._function, self._outputs = compiled(source), outputs
        self._request = request

    def tensor(self, data: Any, varies: bool) -> Any:
        layout = self._request.layout if data.ndim and data.size else None
        if layout == LAYOUTS[0]:
            axes = list(range(data.ndim))[::-1]
            tensor = paddle.to_tensor(data.T.copy()).transpose(axes)
        elif layout == LAYOUTS[1]:
            tensor = paddle.to_tensor(np.stack([np.zeros_like(data), data], -1))[..., 1]
        else:
            tensor = paddle.to_tensor(data)
        tensor.stop_gradient = not varies
        return tensor

    def call(self, tensors: Mapping[str, Any]) -> dict[str, Any]:
        given = list(tensors.values())
        try:
            if self._request.in_place:  # a leaf cannot change in place
                given = [t if t.stop_gradient else t.clone() for t in given]
            results = self._function(*given)
        except Exception as error:  # C++ throws only on purpose
            raise Refused(f"{type(error).__name__}: {_message(error)}") from None
        if len(self._outputs) == 1 and not isinstance(results, tuple):
            results = [results]
        outputs = labelled(dict(zip(self._outputs, results or ())))
        return {k: tensor for k, tensor in outputs.items() if self._exists(tensor)}

    def _exists(self, tensor: Any) -> bool:
        is_empty = 0 in tensor.shape and tensor._is_dense_tensor_hold_allocation()
        return bool(tensor._is_initialized() or is_empty)

    def grad(
        self, outputs: list[Any], inputs: list[Any], weights: list[Any], again: bool
    ) -> Sequence[Any]:
        pairs = [pair for pair in zip(outputs, weights) if not pair[0].stop_gradient]
        if not pairs:
            return [None] * len(inputs)
        ends, seeds = map(list, zip(*pairs))
        try:
            gradients = self._grad(ends, inputs, seeds, again)
        except Exception as error:
            raise RuntimeError(_message(error)) from None
        return [g if g is not None and self._exists(g) else None for g in gradients]

    def _grad(self, ends: Any, inputs: Any, seeds: Any, again: bool) -> Any:
        return paddle.grad(ends, inputs, seeds, create_graph=again, allow_unused=True)

    def read(self, tensors: list[Any]) -> Sequence[Any]:
        return [tensor.numpy() for tensor in tensors]

    def zeros_like(self, data: Any) -> Any:
        return np.zeros_like(data)


class _UnrunProgram(_Eager):
    _count = 0

    def tensor(self, data: Any, varies: bool) -> Any:
        self._count += 1
        value = paddle.static.data(f"input{self._count}", *data)
        value.stop_gradient = not varies
        return value

    def _exists(self, tensor: Any) -> bool:
        return not isinstance(tensor, bool) and tensor.initialized()

    def _grad(self, ends: Any, inputs: Any, seeds: Any, again: bool) -> Any:
        return paddle.static.gradients(ends, inputs, seeds)

    def read(self, tensors: list[Any]) -> Sequence[Any]:
        return [(tuple(value.shape), value.dtype.name.lower()) for value in tensors]

    def zeros_like(self, data: Any) -> Any:
        return data


class _Program(_UnrunProgram):
    def __init__(self, source: str, outputs: Sequence[str], request: Request) -> None:
        super().__init__(source, outputs, request)
        self._feed: dict[str, Any] = {}

    def tensor(self, data: Any, varies: bool) -> Any:
        value = super().tensor((data.shape, data.dtype.name), varies)
        self._feed[value.name] = data.copy()
        return value

    def _grad(self, ends: Any, inputs: Any, seeds: Any, again: bool) -> Any:
        for end, seed in zip(ends, seeds):
            seed.set_type(end.type())  # Paddle 3.0 wants -1 where the output has it
        return super()._grad(ends, inputs, seeds, again)

    def read(self, tensors: list[Any]) -> Sequence[Any]:
        try:
            return list(paddle.static.Executor().run(None, self._feed, tensors))
        except Exception as error:
            raise RuntimeError(_message(error)) from None

    zeros_like = _Eager.zeros_like
