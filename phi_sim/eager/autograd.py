"""`grad` and `backward`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, TypeVar, overload

from phi_sim.differentiating.graph import (
    Edge,
    Route,
    add_gradients,
    ancestors,
    find_route,
    propagate,
)
from phi_sim.differentiating.private_ops import copy
from phi_sim.running.binding import require_constant
from phi_sim.running.front_end import grad_enabled, guarded_front_end
from phi_sim.values.convert import read_array, show
from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import filled

from .front_end import EAGER
from .tape import edge_of, grad_holders
from .tensor import Tensor, borrow, wrap

T = TypeVar("T")
Tensors = Tensor | Sequence[Tensor]

_accumulating = threading.RLock()


@overload
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: Literal[False] = False,
) -> list[Tensor]: ...
@overload
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool,
) -> list[Tensor | None]: ...
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool = False,
) -> list[Any]:
    """The gradients of the sum of `outputs`, weighted by `grad_outputs`, for `inputs`.

    With `create_graph` they can be differentiated in turn. The graph is freed unless
    `retain_graph`, which defaults to `create_graph`. An input that the outputs do not
    depend on is an error, or gives None with `allow_unused`.
    """
    outputs, inputs = _tensors(outputs, "outputs"), _tensors(inputs, "inputs")
    if grad_outputs is None:
        grad_outputs = [None] * len(outputs)
    elif not isinstance(grad_outputs, (list, tuple)):
        grad_outputs = [grad_outputs]
    if len(grad_outputs) != len(outputs):
        raise ValueError(
            f"grad: grad_outputs must have one entry for each of the {len(outputs)}"
            f" outputs; got {len(grad_outputs)}"
        )
    seeds, roots = [], []
    for index, output in enumerate(outputs):
        seed = _seed(output, grad_outputs[index], "grad: grad_outputs")
        if (edge := edge_of(output)) is not None:
            seeds.append((edge, seed))
            roots.append(edge)
    targets: list[Any] = list(map(edge_of, inputs))
    wanted = set(targets)
    route = find_route(ancestors(roots), wanted)
    if not allow_unused:  # before anything is freed
        reached: set[Edge | None] = set(roots)
        for node in route:
            reached.update(node.edges)
        if None in wanted or not wanted <= reached:
            raise _unused(inputs, targets, reached)
    retain = create_graph if retain_graph is None else retain_graph
    grads = _eagerly(create_graph, _gradients, seeds, route, wanted, retain)
    if not allow_unused and len(grads) < len(wanted):
        raise _unused(inputs, targets, grads)
    return list(map(grads.get, targets))


def backward(self: Tensor, grad_tensor: Any = None, retain_graph: bool = False) -> None:
    """Add this tensor's gradient to the `grad` of each leaf that it depends on."""
    edge = edge_of(self)
    if edge is None:
        raise GradientError(
            f"backward: the tensor has no gradient: {_why_constant(self)}"
        )
    seeds = [(edge, _seed(self, grad_tensor, "backward: grad_tensor"))]
    nodes = ancestors([edge])
    holders = grad_holders(nodes)
    route = find_route(nodes, holders)
    grads = _eagerly(False, _gradients, seeds, route, holders, retain_graph)
    with _accumulating:  # other threads may be adding to the same leaves
        for end, total in grads.items():
            if (holder := holders[end]) is not None and not holder._stop_gradient:
                if (earlier := holder._grad) is not None:
                    total = _eagerly(False, add_gradients, EAGER, earlier, total)
                holder._grad = total


def _eagerly(record: bool, function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` outside any `program_guard`, recording gradients or not."""
    mode, front_end = grad_enabled.set(record), guarded_front_end.set(None)
    try:
        return function(*arguments)
    finally:
        guarded_front_end.reset(front_end)
        grad_enabled.reset(mode)


def _gradients(
    seeds: list[tuple[Edge, Tensor]],
    route: Route,
    targets: Collection[Edge],
    retain_graph: bool,
) -> dict[Edge, Tensor]:
    """The targets' gradients, in memory that nothing else shares."""
    found = propagate(EAGER, seeds, route, targets, release=not retain_graph)
    grads = {}
    for edge, total in found.items():
        if edge in targets:
            shared = total._views is not None or any(total is s for _, s in seeds)
            grads[edge] = copy(EAGER, total) if shared else total
    return grads


def _tensors(given: Any, what: str) -> Sequence[Tensor]:
    if isinstance(given, Tensor):
        return [given]
    tensors = given if isinstance(given, (list, tuple)) else [given]
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise TypeError(
                f"grad: {what} must be eager tensors (a program has static.gradients);"
                f" got {show(tensor)}"
            )
    if not tensors:
        raise ValueError(f"grad: {what} must hold at least one tensor; got {given!r}")
    return tensors


def _seed(output: Tensor, given: Any, what: str) -> Tensor:
    if given is None:
        return wrap(filled(output.meta, 1))
    if not isinstance(seed := given, Tensor):
        require_constant(given, what)
        seed = borrow(read_array(given, what))
    ours, theirs = output.meta, seed.meta
    if ours.shape != theirs.shape or ours.members != theirs.members:
        raise ValueError(f"{what} must have the shape of {ours}; got {theirs}")
    return seed


def _unused(
    inputs: Sequence[Tensor], targets: list[Edge | None], used: Collection[Edge | None]
) -> GradientError:
    index = [target is not None and target in used for target in targets].index(False)
    why = "the outputs do not depend on it"
    return GradientError(
        f"grad: inputs[{index}] has no gradient:"
        f" {why if targets[index] else _why_constant(inputs[index])}."
        " allow_unused=True gives None for it"
    )


def _why_constant(tensor: Tensor) -> str:
    if tensor.dtype not in DIFFERENTIABLE:
        return f"its dtype is {tensor.dtype}"
    return "its stop_gradient is True"
