"""Reverse-mode differentiation over a graph of ops, for both front ends."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

from phi_sim.running.front_end import FrontEnd
from phi_sim.running.inference import InferredOp
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import TensorMeta

from .grad_rule import Gradient, gradient_of
from .private_ops import nest, unbind

Edge: TypeAlias = tuple["Node", int]  # one output of a node
Route: TypeAlias = dict["Node", list[bool]]  # the nodes to pass, and by which edges

_serials = itertools.count()
_serial_of = operator.attrgetter("serial")


class Node:
    """Something that made values from those that `edges` lead to. A leaf has none."""

    __slots__ = ("edges", "metas", "serial")

    def __init__(
        self, edges: Sequence[Edge | None], metas: Sequence[TensorMeta]
    ) -> None:
        self.edges = edges
        self.metas = metas
        self.serial = next(_serials)  # later than all that it depends on

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        """From each output's gradient or None, those of the needed edges, by index."""
        raise NotImplementedError

    def release(self) -> None:
        """Drop what `backward` needs."""


class OpNode(Node):
    """An op in the graph. A front end says where its values are."""

    __slots__ = ("gradient", "op")

    def __init__(self, op: InferredOp, edges: Sequence[Edge | None]) -> None:
        self.op = op
        self.gradient = gradient_of(op) if any(edges) else Gradient()
        reached = self.gradient.inputs
        if len(reached) < len(edges):
            edges = [e if place in reached else None for place, e in enumerate(edges)]
        Node.__init__(self, edges, op.output_metas)

    def value(self, place: int, needs_data: bool) -> Any:
        """An input or, after those, an output, as it was when the op ran."""
        raise NotImplementedError

    def zeros(self, output: int) -> Any:
        raise NotImplementedError

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        rule = self.gradient.rule
        if rule is None:
            name = self.op.info.name
            raise GradientError(
                f"{name}: the YAML declares no gradient of this order. It needs a"
                f" `backward` entry for {name}"
            )
        slots, operands = [], []
        for slot, place, is_grad, needs_data, may_be_absent in rule.reads:
            if not is_grad:
                operand = self.value(place, needs_data)
            elif (operand := grads[place - len(needed)]) is None:
                if may_be_absent:
                    continue
                operand = self.zeros(place - len(needed))
            slots.append(slot)
            operands.append(operand)
        wanted = []
        for slot, places in rule.writes.items():
            for place in places:
                if needed[place]:
                    wanted.append(slot)
                    break
        outputs = front.apply(rule.info, slots, operands, rule.attrs, wanted)
        found = []
        for slot in wanted:
            if slot in outputs.slots:
                first = outputs.slots.index(slot)
                for index, place in enumerate(rule.writes[slot], first):
                    if needed[place]:
                        found.append((place, outputs.values[index]))
        return found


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
    """The sum, by whichever op the operands have been given as their `+`."""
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
    if not fits and isinstance(source, OpNode):
        raise GradientError(
            f"{source.op.info.name}: its grad op gave a gradient of {given} for an"
            f" input of {meta}"
        )
    if given.dtype != meta.dtype:
        grad = grad.astype(meta.dtype)
    if edge in pending:
        grad = add_gradients(front, pending[edge], grad)
    pending[edge] = grad
