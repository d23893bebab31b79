"""`for_paddle`: phi_sim's ops inside a Paddle model.

A call runs on copies of the Paddle tensors, and phi_sim records it. A PyLayer connects
the results to the original tensors. Its backward gets the gradients from phi_sim and
connects them in the same way, so every order in the YAML works.
"""

from __future__ import annotations

import copy
import dataclasses
import functools
import gc
import weakref
from collections.abc import Callable, Sequence
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, cast

import numpy as np

from .differentiating.graph import ancestors
from .eager import grad
from .eager.grad_mode import GradMode
from .eager.tape import edge_of
from .eager.tensor import Tensor, wrap
from .running.binding import in_paddle_call
from .values.dtypes import bfloat16
from .values.errors import GradientError
from .values.meta import filled


class _Source(NamedTuple):
    """A Paddle tensor that needs a gradient, and the leaf that is its copy."""

    tensor: Any
    leaf: Tensor
    version: int


def for_paddle(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a generated function, or one that calls several, for Paddle's tensors.

    It trains inside a Paddle model, but Paddle cannot save a model that calls it.
    """
    if not callable(function):
        raise TypeError(f"for_paddle needs an op's function; got {function!r}")
    name = getattr(function, "__name__", "the function")
    if name.endswith("_"):
        raise ValueError(
            f"for_paddle: {name} works in place, and would change only a copy of a"
            f" Paddle tensor; wrap {name[:-1]}"
        )
    paddle = _paddle()

    def call(*args: Any, **kwargs: Any) -> Any:
        if not paddle.in_dynamic_mode():
            raise RuntimeError(
                f"{name}: for_paddle runs a NumPy kernel, which a Paddle program cannot"
                " hold, so it works only eagerly and cannot be saved. `opgen generate"
                " --target extension` makes an op that can"
            )
        sources: list[_Source] = []
        take = functools.partial(_from_paddle, sources)
        args, kwargs = _map(take, (args, kwargs))
        token = in_paddle_call.set(True)
        try:
            with GradMode(bool(sources)):
                returned = function(*args, **kwargs)
        finally:
            in_paddle_call.reset(token)
        results: list[Any] = []

        def collect(item: Any) -> Any:
            results.append(item)
            return item

        _map(collect, returned)
        tied = iter(_tie(name, results, _reached(sources, results)))
        converted = _map(lambda _: next(tied), returned)
        _require_converted(name, converted)
        return converted

    # to_static must neither translate the source nor trace the frames of phi_sim.
    untraced = import_module("paddle.jit.sot.utils").no_eval_frame(call)
    functools.update_wrapper(untraced, function)
    paddle.jit.not_to_static(untraced)
    return cast(Callable[..., Any], untraced)


@functools.cache
def _paddle() -> Any:
    try:
        return import_module("paddle")
    except ModuleNotFoundError as error:
        message = "for_paddle needs Paddle: pip install paddlepaddle"
        raise ImportError(message) from error


def _map(function: Callable[[Any], Any], value: Any) -> Any:
    """`value`, with `function` applied to what its containers hold.

    The containers are lists, tuples, dicts, dataclasses and their subclasses. One in
    which nothing changes is returned as it is.
    """
    items: dict[Any, Any]
    if isinstance(value, dict):
        items = value
    elif isinstance(value, (list, tuple)):
        items = dict(enumerate(value))
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        items = {
            f.name: getattr(value, f.name, None) for f in dataclasses.fields(value)
        }
    else:
        return function(value)
    mapped = {key: _map(function, item) for key, item in items.items()}
    changed = {key: item for key, item in mapped.items() if item is not items[key]}
    if not changed:
        return value
    if isinstance(value, tuple):
        return getattr(value, "_make", type(value))(mapped.values())
    result = copy.copy(value)
    for key, item in changed.items():
        if isinstance(result, (dict, list)):
            result[key] = item
        else:
            object.__setattr__(result, key, item)  # the dataclass may be frozen
    return result


def _require_converted(name: str, result: Any) -> None:
    """Refuse a result that still holds a phi_sim tensor, whose gradient would be lost."""
    opaque = (type, ModuleType, _paddle().Tensor)
    pending, seen = [(result, "")], set()
    while pending:
        value, holder = pending.pop()
        if isinstance(value, Tensor):
            raise TypeError(
                f"{name}: the result has a tensor inside a {holder or 'container'}, which"
                " for_paddle cannot convert. Use lists, tuples, dicts or dataclasses"
            )
        if id(value) in seen or isinstance(value, opaque):
            continue
        seen.add(id(value))
        if not holder and not isinstance(value, (list, tuple, dict)):
            holder = type(value).__name__
        is_function = isinstance(value, FunctionType)  # not its module's globals
        parts = [value.__closure__] if is_function else gc.get_referents(value)
        pending += [(part, holder) for part in parts]


def _from_paddle(sources: list[_Source], value: Any) -> Any:
    """A copy of a Paddle tensor, noted in `sources` if it needs a gradient."""
    paddle = _paddle()
    if not isinstance(value, paddle.Tensor):
        return value
    array = value.numpy()
    if value.dtype == paddle.bfloat16:  # Paddle returns the bits as uint16
        array = array.view(bfloat16)
    elif array.dtype.itemsize == 1:  # it may be float8, which Tensor refuses
        return Tensor(value)
    leaf = wrap(array)
    if not value.stop_gradient and paddle.is_grad_enabled():
        leaf.stop_gradient = False
        if not leaf.stop_gradient:
            sources.append(_Source(value, leaf, value.inplace_version))
    return leaf


def _to_paddle(name: str, result: Any) -> Any:
    if not isinstance(result, Tensor):
        return result
    array = np.asarray(result)
    if array.dtype.kind == "u" and array.dtype.itemsize > 1:
        raise TypeError(f"{name}: the result is {array.dtype}, which Paddle lacks")
    if array.dtype == bfloat16:
        array = array.view(np.uint16)
    return _paddle().to_tensor(array)


def _reached(sources: list[_Source], results: Sequence[Any]) -> list[_Source]:
    """The sources that gradients reach: not an unused one, or a Scalar's value."""
    edges = (edge_of(result) for result in results if isinstance(result, Tensor))
    ends = {(node, 0) for node in ancestors(filter(None, edges))}
    return [source for source in sources if edge_of(source.leaf) in ends]


def _tie(name: str, results: Sequence[Any], sources: list[_Source]) -> list[Any]:
    """`results` as Paddle tensors, whose gradients go to `sources`."""
    places = [
        place
        for place, result in enumerate(results)
        if isinstance(result, Tensor) and not result.stop_gradient and sources
    ]
    tied = [None if i in places else _to_paddle(name, r) for i, r in enumerate(results)]
    if places:
        link = _Link(name, [results[place] for place in places], sources)
        # Pass one list. With several arguments, paddle.grad requires None for those that
        # it does not need, but does not say which they are.
        outputs = _layer().apply(link, [source.tensor for source in sources])
        outputs = outputs if isinstance(outputs, (list, tuple)) else [outputs]
        check = functools.partial(_require_alive, name, weakref.ref(link))
        for place, output in zip(places, outputs, strict=True):
            output._register_grad_hook(check)
            tied[place] = output
    return tied


class _Link:
    """The part of phi_sim's tape that leads from `sources` to `results`."""

    def __init__(self, name: str, results: list[Tensor], sources: list[_Source]):
        self.name, self.results, self.sources = name, results, sources

    def backward(self, result_grads: Sequence[Any]) -> list[Any]:
        create_graph = _paddle().is_grad_enabled()
        sources = list(self.sources) if create_graph else []
        for tensor, _, version in sources:
            if tensor.inplace_version != version:
                raise GradientError(
                    f"{self.name}: an input was changed in place since the op ran, so"
                    " its gradient cannot be differentiated again"
                )
        seeds = [_from_paddle(sources, seed) for seed in result_grads]
        leaves = [source.leaf for source in self.sources]
        grads = grad(self.results, leaves, seeds, True, create_graph, allow_unused=True)
        # Zeros where there is none, as Paddle's own grad ops crash on None.
        pairs = zip(grads, leaves, strict=True)
        grads = [wrap(filled(x.meta, 0)) if g is None else g for g, x in pairs]
        return _tie(self.name, grads, sources)


def _require_alive(name: str, link: weakref.ref[_Link], gradient: Any) -> None:
    # Paddle drops a PyLayer's context in backward(), and would crash without it.
    if link() is None:
        raise GradientError(
            f"{name}: Paddle runs backward() through a PyLayer only once, even with"
            " retain_graph=True. Use paddle.grad, or add the losses first"
        )


@functools.cache
def _layer() -> Any:
    class PhiSimOp(_paddle().autograd.PyLayer):  # type: ignore[misc]
        @staticmethod
        def forward(ctx: Any, link: _Link, tensors: list[Any]) -> tuple[Any, ...]:
            ctx.link = link
            return tuple([_to_paddle(link.name, result) for result in link.results])

        @staticmethod
        def backward(ctx: Any, *result_grads: Any) -> Any:
            return ctx.link.backward(result_grads)

    return PhiSimOp
