"""An op as a node of the graph. Its grad op computes the gradients."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from phi_sim.registry.library import Function
from phi_sim.registry.ops import RegisteredOp
from phi_sim.running.front_end import FrontEnd, Outputs, guarded_front_end
from phi_sim.running.inference import InferredOp, infer, per_output
from phi_sim.values.errors import GradientError

from .grad_rule import Gradient, gradient_of
from .graph import Edge, Node, ancestors, find_route, propagate
from .private_ops import fill_like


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

    @property
    def name(self) -> str:
        return self.op.info.name

    def value(self, place: int, needs_data: bool) -> Any:
        """An input or, after those, an output, as it was when the op ran."""
        raise NotImplementedError

    def zeros(self, output: int) -> Any:
        raise NotImplementedError

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        if self.gradient.composite is not None:
            return _through_composite(
                self, self.gradient.composite, front, grads, needed
            )
        rule = self.gradient.rule
        if rule is None:
            raise GradientError(
                f"{self.name}: the YAML declares no gradient of this order. It needs a"
                f" `backward` entry for {self.name}"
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


def _through_composite(
    node: OpNode,
    composite: Function,
    front: FrontEnd,
    grads: list[Any],
    needed: list[bool],
) -> list[tuple[int, Any]]:
    """Compute the node's outputs again from other ops, and differentiate those."""
    op, tracer = node.op, _Tracer(front)
    arguments = dict(op.values)
    sources: dict[Edge, int] = {}
    for place, slot in enumerate(op.slots):
        operand = arguments[slot] = node.value(
            place, slot not in op.info.no_need_buffer
        )
        if needed[place] and tracer.edge_of(operand) is None:
            sources[tracer.watch(operand, (Node((), [operand.meta]), 0))] = place
    token = guarded_front_end.set(tracer)
    try:
        parameters = [*op.signature.inputs, *op.signature.attrs]
        result = composite(op.info.registry.package, *map(arguments.get, parameters))
    finally:
        guarded_front_end.reset(token)
    entries = per_output(op.info, result, "the composite")
    outputs = dict(zip(op.info.proto.outputs, entries, strict=True))
    seeds = [
        (edge, grad)
        for slot, grad in zip(op.output_slots, grads, strict=True)
        if grad is not None and (edge := tracer.edge_of(outputs[slot]))
    ]
    route = find_route(ancestors(edge for edge, _ in seeds), sources)
    found = propagate(front, seeds, route, sources)
    return [(place, found[edge]) for edge, place in sources.items() if edge in found]


class _Tracer:
    """A front end that forwards ops to another one, and records its own graph."""

    def __init__(self, front: FrontEnd) -> None:
        self._front = front
        # By id, as `==` is an op. The operand is kept, so that its id is not reused.
        self._watched: dict[int, tuple[Any, Edge]] = {}

    def watch(self, operand: Any, edge: Edge) -> Edge:
        self._watched[id(operand)] = operand, edge
        return edge

    def edge_of(self, operand: Any) -> Edge | None:
        return self._watched.get(id(operand), (None, None))[1]

    def apply(
        self,
        info: RegisteredOp,
        slots: Sequence[str],
        operands: list[Any],
        attrs: dict[str, Any],
        wanted: Collection[str] | None = None,
    ) -> Outputs[Any]:
        outputs = self._front.apply(info, slots, operands, attrs)
        op = infer(
            info, slots, [operand.meta for operand in operands], attrs, is_runtime=False
        )
        node = _Traced(op, list(map(self.edge_of, operands)))
        node.front, node.values = self._front, [*operands, *outputs.values]
        for index, result in enumerate(outputs.values if any(node.edges) else ()):
            self.watch(result, (node, index))
        return outputs

    def apply_in_place(
        self, info: RegisteredOp, *args: Any, **kwargs: Any
    ) -> Outputs[Any]:
        raise GradientError(f"{info.name}_: a composite cannot work in place")


class _Traced(OpNode):
    front: FrontEnd
    values: list[Any]

    def value(self, place: int, needs_data: bool) -> Any:
        return self.values[place]

    def zeros(self, output: int) -> Any:
        return fill_like(self.front, self.values[len(self.edges) + output], 0)
