"""The nodes that eager ops record, with the data that their gradients need."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from phi_sim.differentiating.graph import Edge, Node
from phi_sim.differentiating.op_node import OpNode
from phi_sim.running.front_end import FrontEnd
from phi_sim.running.inference import InferredOp
from phi_sim.values.dtypes import DIFFERENTIABLE
from phi_sim.values.errors import GradientError
from phi_sim.values.meta import Buffer, filled

from .tensor import Tensor, Version, wrap

_making_leaf = threading.Lock()


class Leaf(Node):
    """Where the gradient of a tensor that no op made ends."""

    __slots__ = ("tensor",)

    def __init__(self, tensor: Tensor) -> None:
        super().__init__((), [tensor.meta])
        self.tensor = weakref.ref(tensor)


class Overwritten(Node):
    """Represents a tensor whose memory a recorded op changed through another view."""

    __slots__ = ()

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        raise GradientError(
            f"a tensor of {self.metas[0]} was changed in place through a view of its"
            " memory, and a gradient cannot follow that. Use the result of the in-place"
            " op, or the op without the trailing underscore"
        )


class Saved(NamedTuple):
    data: Buffer
    edge: Edge | None
    version: Version
    writes: int


class Recorded(OpNode):
    """An op that has run. It holds no tensor, so a graph has no cycles to collect."""

    __slots__ = ("retained", "saved")

    def __init__(self, op: InferredOp, edges: Sequence[Edge | None]) -> None:
        OpNode.__init__(self, op, edges)
        self.saved: dict[int, Saved] | None = {}
        self.retained: tuple[weakref.ref[Tensor], ...] = ()  # see `retain_grads`

    def save(self, place: int, tensor: Tensor, *, copy: bool = False) -> None:
        assert self.saved is not None
        edge = edge_of(tensor) if place < len(self.edges) else None
        if copy or tensor._borrowed:  # writes to a user's array are not tracked
            self.saved[place] = Saved(tensor._data.copy(), edge, Version(), 0)
        else:
            version = tensor._version
            self.saved[place] = Saved(tensor._data, edge, version, version.writes)

    def backward(
        self, front: FrontEnd, grads: list[Any], needed: list[bool]
    ) -> list[tuple[int, Any]]:
        if self.saved is None:
            raise GradientError(
                f"{self.op.info.name}: this part of the graph was freed by an earlier"
                " backward() or grad(). Pass retain_graph=True to that call"
            )
        return OpNode.backward(self, front, grads, needed)

    def value(self, place: int, needs_data: bool) -> Tensor:
        output = place - len(self.edges)
        if not needs_data:
            return wrap(self.op.metas[place] if output < 0 else self.metas[output])
        assert self.saved is not None
        data, edge, version, writes = self.saved[place]
        if version.writes != writes:
            proto, op = self.op.info.proto, self.op
            declared = (
                proto.inputs[op.slots[place]]
                if output < 0
                else proto.outputs[op.output_slots[output]]
            )
            raise GradientError(
                f"{op.info.name}: the gradient needs {declared.arg}, which has been"
                " changed in place since the op ran"
            )
        tensor = wrap(data)
        tensor._shared_version = version
        attach(tensor, edge if output < 0 else (self, output))
        return tensor

    def zeros(self, output: int) -> Tensor:
        return wrap(filled(self.metas[output], 0))

    def release(self) -> None:
        self.saved = None


def attach(tensor: Tensor, edge: Edge | None) -> None:
    """Make `edge` the place where the gradient of `tensor` goes."""
    tensor._edge = edge if tensor._data.dtype in DIFFERENTIABLE else None
    tensor._stop_gradient = tensor._edge is None
    if tensor._retains_grads:
        retain_grads(tensor)


def retain_grads(self: Tensor) -> None:
    """Make `backward` fill the `grad` of this tensor, although it is not a leaf."""
    self._retains_grads = True
    if self._edge is not None and isinstance(node := self._edge[0], Recorded):
        node.retained += (weakref.ref(self),)


def grad_holders(nodes: list[Node]) -> dict[Edge, Tensor | None]:
    """The tensors that get a `grad`: retained ones, and leaves (None if freed)."""
    holders: dict[Edge, Tensor | None] = {}
    for node in nodes:
        if isinstance(node, Leaf):
            holders[node, 0] = node.tensor()
        for reference in node.retained if isinstance(node, Recorded) else ():
            tensor = reference()
            if tensor is not None and tensor._edge and tensor._edge[0] is node:
                holders[tensor._edge] = tensor
    return holders


def edge_of(tensor: Tensor) -> Edge | None:
    views = tensor._views
    if views is not None and views.last_write is not tensor._seen_write:
        tensor._seen_write = views.last_write
        attach(
            tensor, (Overwritten([tensor._edge, *views.last_write], [tensor.meta]), 0)
        )
    if tensor._stop_gradient:
        return None
    if tensor._edge is None:
        with _making_leaf:  # all threads' graphs must end in the same node
            tensor._edge = tensor._edge or (Leaf(tensor), 0)
    return tensor._edge
