"""Reverse-mode differentiation over a graph of ops, for both front ends."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

from phi_sim.running.front_end import FrontEnd
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import TensorMeta

from .private_ops import nest, unbind

Edge: TypeAlias = tuple["Node", int]  # one output of a node
Route: TypeAlias = dict["Node", list[bool]]  # the nodes to visit, and their used edges

_serials = itertools.count()
_serial_of = operator.attrgetter("serial")


class Node:
    """An operation on the values that `edges` lead to. A leaf has no edges."""

    __slots__ = ("edges", "metas", "serial")

    def __init__(
        self, edges: Sequence[Edge | None], metas: Sequence[TensorMeta]
    ) -> None:
        self.edges = edges
        self.metas = metas
        self.serial = next(_serials)  # larger than those of its ancestors

    @property
    def name(self) -> str:
        raise NotImplementedError

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        """The gradients of the needed edges, by index. `grads` may contain None."""
        raise NotImplementedError

    def release(self) -> None:
        """Drop what `backward` needs."""


def ancestors(roots: Iterable[Edge]) -> list[Node]:
    """The nodes that `roots` depend on, the earliest first."""
    stack = [node for node, _ in roots]
    seen = set(stack)
    while stack:
        for edge in stack.pop().edges:
            if edge is not None and edge[0] not in seen:
                seen.add(edge[0])
                stack.append(edge[0])
    return sorted(seen, key=_serial_of)


def find_route(nodes: list[Node], targets: Collection[Edge]) -> Route:
    """Those of `nodes` that depend on a target, and the edges through which they do."""
    route: Route = {}
    for node in nodes:
        if node.edges:
            needed = [
                edge is not None and (edge in targets or edge[0] in route)
                for edge in node.edges
            ]
            if True in needed:
                route[node] = needed
    return route


def propagate(
    front: FrontEnd,
    seeds: Iterable[tuple[Edge, Any]],
    route: Route,
    keep: Collection[Edge],
    *,
    release: bool = False,
) -> dict[Edge, Any]:
    """Carry the seeds back along the route. Return the gradients to `keep`."""
    pending: dict[Edge, Any] = {}
    for edge, seed in seeds:
        _accumulate(front, pending, edge, seed, None)
    for node in reversed(route):
        grads, any_given = [], False
        for index in range(len(node.metas)):
            edge = (node, index)
            grad = pending.get(edge) if edge in keep else pending.pop(edge, None)
            any_given = any_given or grad is not None
            grads.append(grad)
        if any_given:
            for index, grad in node.backward(front, grads, route[node]):
                target = node.edges[index]
                assert target is not None
                _accumulate(front, pending, target, grad, node)
        if release:
            node.release()
    return pending


def add_gradients(front: FrontEnd, first: Any, second: Any) -> Any:
    """The sum of two gradients, dense or nested."""
    if not first.is_nested:
        return first + second
    members = zip(unbind(front, first), unbind(front, second), strict=True)
    return nest(front, [ours + theirs for ours, theirs in members])


def _accumulate(
    front: FrontEnd,
    pending: dict[Edge, Any],
    edge: Edge,
    grad: Any,
    source: Node | None,
) -> None:
    meta, given = edge[0].metas[edge[1]], grad.meta
    fits = given.shape == meta.shape or meta.admits(given.shape)
    if not fits and source is not None:
        raise GradientError(
            f"{source.name}: its grad op gave a gradient of {given} for an"
            f" input of {meta}"
        )
    if given.dtype != meta.dtype:
        grad = grad.astype(meta.dtype)
    if edge in pending:
        grad = add_gradients(front, pending[edge], grad)
    pending[edge] = grad
