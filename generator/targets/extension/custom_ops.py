"""The model's ops as Paddle's custom ops, which the C++ and the Python both describe.

Every op with a kernel becomes one, a grad op too. Python's gradient rules call those,
as Paddle gives a custom op's own grad op no gradient past the second.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from generator.model.ops import (
    Attr,
    Chain,
    DTypeOf,
    Kernel,
    Literal,
    Op,
    Source,
    Var,
    Variant,
    Wire,
)

DENSE = "dense"


@dataclass(frozen=True, slots=True)
class CustomOp:
    op: Op
    kernel: Kernel
    type: str
    grad: Op | None  # the next of its chain, if that is wired
    is_own_grad_last: bool

    @property
    def kernel_name(self) -> str:
        return (dense_variant(self.kernel) or self.kernel.variants[0]).func

    @property
    def has_grad_op(self) -> bool:
        """Whether PD_BUILD_GRAD_OP can give all of its eager gradient."""
        return not self.op.is_grad and self.is_own_grad_last

    @property
    def carried(self) -> list[Attr]:
        """The attributes for which a tensor may stand."""
        return [a for a in self.op.attrs if a.kind in ("SCALAR", "INT_ARRAY")]

    @property
    def lists(self) -> list[Var]:
        """The outputs that are written into buffers."""
        return [var for var in self.op.outputs if var.duplicable]

    @property
    def flagged(self) -> list[Var]:
        """The gradients whose number depends on the forward op's input."""
        wires = self.op.wiring.outputs if self.op.wiring else ()
        return [w.slot for w in wires if w.of.dispensable or w.slot.duplicable]

    @property
    def inplace(self) -> tuple[tuple[Var, Var], ...]:
        """A grad op's `inplace` only saves memory, which a custom op cannot."""
        return () if self.op.is_grad else self.op.inplace

    @property
    def grad_inputs(self) -> list[Wire]:
        wiring = self.grad and self.grad.wiring
        return [w for w in wiring.inputs if not w.slot.carries] if wiring else []

    @property
    def grad_outputs(self) -> list[Wire]:
        wiring = self.grad and self.grad.wiring
        wires = wiring.outputs if wiring else ()
        return [each for each in wires if each.source is Source.INPUT_GRAD]

    @property
    def constants(self) -> list[Var]:
        """The inputs to which its grad op gives no gradient, as that is zero.

        A grad op's input is not one if an output without a gradient may depend on it.
        """
        read = [w.of for w in self.grad_inputs if w.source is Source.OUTPUT_GRAD]
        is_covered = all(var in read for var in self.op.outputs)
        if not self.grad or (self.op.is_grad and not is_covered):
            return []
        written = [wire.of for wire in self.grad_outputs]
        return [var for var in self.op.inputs if var not in written]

    def grad_attrs(self, target: Op) -> dict[Attr, Attr | Literal | DTypeOf]:
        """The values for the attributes of the grad op, or of the op that it invokes."""
        wiring = self.grad and self.grad.wiring
        if not wiring:
            return {}
        copied = {attr.name: attr for attr in self.op.attrs if wiring.copies_attrs}
        same = {attr: copied[attr.name] for attr in target.attrs if attr.name in copied}
        return {**same, **dict(wiring.attrs)}


def of(chain: Chain, prefix: str) -> Iterator[CustomOp]:
    """Up to the first `invoke`, past which the invoked op's own chain takes over."""
    if chain.head.is_grad:
        return
    for op, grad, next_grad in zip_longest(chain.ops, chain.ops[1:], chain.ops[2:]):
        if not op.kernel:
            return
        grad = grad if grad and grad.wiring else None
        is_last = bool(grad and grad.kernel and not (next_grad and next_grad.wiring))
        yield CustomOp(op, op.kernel, type_name(prefix, op.api_name), grad, is_last)


def type_name(prefix: str, name: str) -> str:
    """Paddle takes a custom op with `_grad` anywhere in its name for a grad op."""
    return f"{prefix}_{name}".replace("_grad", "_Grad")


def dense_variant(kernel: Kernel) -> Variant | None:
    for variant in kernel.variants:
        kinds = (*(kind for _, kind in variant.kinds), *variant.output_kinds)
        if all(kind == DENSE for kind in kinds):
            return variant
    return None
