"""Appending the grad ops of a program to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from phi_sim.differentiating.graph import (
    Edge,
    Node,
    ancestors,
    find_route,
    propagate,
)
from phi_sim.differentiating.op_node import OpNode
from phi_sim.differentiating.private_ops import COPY, checked_weight, fill_like
from phi_sim.eager.tensor import borrow
from phi_sim.running.front_end import grad_enabled
from phi_sim.running.inference import infer
from phi_sim.schema.desc import GRAD
from phi_sim.values.convert import read_array, show
from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.meta import TensorMeta
from phi_sim.values.operand import Operand

from .append_arguments import listed
from .building import program_guard
from .operator import Operator
from .program import Block
from .variable import Variable


def gradients(
    targets: Variable | Sequence[Variable],
    inputs: Variable | Sequence[Variable],
    target_gradients: Any = None,
    no_grad_set: Any = None,
) -> list[Variable | None]:
    """Append the ops that give the gradients of the sum of `targets` for `inputs`.

    `target_gradients` weight the targets. An input that they do not depend on has None.
    No gradient passes a variable in `no_grad_set`. The results can be targets in turn.
    """
    targets = listed(targets)
    block = _block_of(targets, "gradients: targets")
    ends = list(map(block._own, targets))
    weights = [None] * len(ends) if target_gradients is None else target_gradients
    weights = weights if isinstance(weights, (list, tuple)) else [weights]
    if len(weights) != len(ends):
        raise ValueError(
            "gradients: target_gradients must have one entry for each of the"
            f" {len(ends)} targets; got {len(weights)}"
        )
    weights = list(map(_weight, weights))
    graph = _Graph(block, set(map(block._own, listed(no_grad_set))))
    starts = [graph.start(block._own(variable)) for variable in listed(inputs)]
    roots = [graph.edge(end) for end in ends]
    wanted = set(filter(None, starts))
    route = find_route(ancestors(filter(None, roots)), wanted)
    with _appending_grad_ops(block) as is_new:
        seeds = [
            (root, _seed(block, end, weight))
            for end, root, weight in zip(ends, roots, weights, strict=True)
            if root is not None and (root in wanted or root[0] in route)
        ]
        grads = propagate(block, seeds, route, graph.variables)
        for edge, grad in grads.items():
            if is_new(grad) and GRAD not in grad.name and graph.variables[edge].name:
                block._name(grad, graph.variables[edge].name + GRAD)
    return [grads.get(start) if start else None for start in starts]


def append_backward(
    loss: Variable, parameter_list: Any = None, no_grad_set: Any = None
) -> list[tuple[Variable, Variable]]:
    """Append the grad ops of `loss`, and return pairs of a variable and its gradient.

    The default for `parameter_list` is all data whose `stop_gradient` is False.
    """
    block = _block_of([loss], "append_backward: loss")
    if parameter_list is None:
        parameter_list = [
            variable for variable in block._feeds if not variable.stop_gradient
        ]
    parameters = list(map(block._own, listed(parameter_list)))
    grads = gradients(loss, parameters, no_grad_set=no_grad_set)
    return [(p, g) for p, g in zip(parameters, grads, strict=True) if g is not None]


class _Graph:
    """A block's ops as nodes. A variable that is written twice has two edges."""

    def __init__(self, block: Block, blocked: set[Variable]) -> None:
        self.block = block
        self.variables: dict[Edge, Variable] = {}
        self._blocked = blocked
        self._sources: dict[Variable, Edge] = {}
        self._latest: dict[Variable, Edge] = {}
        self._overwriters: dict[Edge, Operator] = {}
        self._copies: dict[Edge, Variable] = {}
        for op in block.ops:
            reads = [
                self._value(v, m)
                for v, m in zip(op.operands, op.use.metas, strict=True)
            ]
            node = _Appended(self, op, reads)
            for index, result in enumerate(op.results):
                if result in self._latest:
                    self._overwriters[self._latest[result]] = op
                self._latest[result] = (node, index)
                self.variables[node, index] = result

    def edge(self, variable: Variable) -> Edge | None:
        """Where the gradient of the variable's last value goes."""
        return self.passable(self._value(variable, variable.meta))

    def start(self, variable: Variable) -> Edge | None:
        """Like `edge`, but for a data variable it is the value that is fed."""
        source = self._sources.get(variable)
        return self.passable(source) if source else self.edge(variable)

    def passable(self, edge: Edge) -> Edge | None:
        variable = self.variables[edge]
        if variable._blocks_grad or variable in self._blocked:
            return None
        return edge if edge[0].metas[edge[1]].dtype in DIFFERENTIABLE else None

    def holder(self, edge: Edge) -> Variable:
        """A variable that still has this value at the end of the block."""
        variable = self.variables[edge]
        if not variable.name:
            self.block._name(variable, self.block._unique("unused"))
        if edge not in self._overwriters:
            return variable
        if edge not in self._copies:
            meta = edge[0].metas[edge[1]]
            saved = self.block._name(Variable(self.block, meta), f"{variable.name}@OLD")
            copy = infer(COPY, ["X"], [meta], {}, is_runtime=False)
            position = self.block.ops.index(self._overwriters[edge])
            self.block.ops.insert(position, Operator(copy, [variable], [saved]))
            self._copies[edge] = saved
        return self._copies[edge]

    def _value(self, variable: Variable, meta: TensorMeta) -> Edge:
        if variable not in self._latest:
            source = (Node((), [meta]), 0)
            self._latest[variable] = self._sources[variable] = source
            self.variables[source] = variable
        return self._latest[variable]


class _Appended(OpNode):
    __slots__ = ("graph", "reads")

    def __init__(self, graph: _Graph, op: Operator, reads: list[Edge]) -> None:
        super().__init__(op.use, list(map(graph.passable, reads)))
        if op.in_place:  # which keeps the dtype of what it overwrites
            kept = dict(zip(op.operands, op.use.metas, strict=True))
            self.metas = [
                TensorMeta(m.shape, kept.get(result, m).dtype, m.kind, m.members)
                for result, m in zip(op.results, self.metas, strict=True)
            ]
        self.graph = graph
        self.reads = reads

    def value(self, place: int, needs_data: bool) -> Variable:
        output = place - len(self.reads)
        return self.graph.holder(self.reads[place] if output < 0 else (self, output))

    def zeros(self, output: int) -> Any:
        return fill_like(self.graph.block, self.graph.holder((self, output)), 0)


@contextmanager
def _appending_grad_ops(block: Block) -> Iterator[Any]:
    """Yields a test of whether a variable is new. An error undoes what was appended."""
    ops, variables = list(block.ops), dict(block.vars)
    old = set(variables.values())
    mode = grad_enabled.set(True)
    block._differentiating = True
    try:
        with program_guard(block.program):
            yield lambda variable: variable not in old
    except Exception:
        for variable in set(block.vars.values()) - old:
            variable.name = ""
            block._constants.pop(variable, None)
        block.ops[:], block.vars = ops, variables
        raise
    finally:
        block._differentiating = False
        grad_enabled.reset(mode)


def _block_of(variables: list[Any], what: str) -> Block:
    if not variables or not isinstance(variables[0], Variable):
        raise TypeError(
            f"{what} must be variables of a program (eager tensors have phi_sim.grad);"
            f" got {show(variables[0] if variables else variables)}"
        )
    block: Block = variables[0].block
    return block


def _seed(block: Block, target: Variable, weight: Any) -> Any:
    if weight is None:
        return fill_like(block, target, 1)
    return checked_weight(block, weight, target)


def _weight(given: Any) -> Any:
    if given is None or isinstance(given, Operand):
        return given
    return borrow(read_array(given, "gradients: target_gradients"))
