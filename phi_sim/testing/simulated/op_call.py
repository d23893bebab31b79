"""A case as phi_sim holds it, by registered names, and the grad op's that follows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from phi_sim.differentiating.grad_rule import find_composite, grad_rule
from phi_sim.framework import OpInfo
from phi_sim.registry.devices import current_device
from phi_sim.running.dispatch import kernel_key
from phi_sim.running.inference import InferredOp, infer
from phi_sim.running.kernel_call import KernelCall, prepare
from phi_sim.schema.desc import OpDesc
from phi_sim.values.dtypes import DType
from phi_sim.values.meta import Buffer, meta_of

from ..values import random_like


@dataclass(frozen=True, eq=False)
class OpCall:
    """A forward or a grad op with its arguments. `data[i]` is for input `slots[i]`."""

    info: OpInfo
    slots: tuple[str, ...]
    data: tuple[Any, ...]
    attrs: dict[str, Any]

    @classmethod
    def of(cls, info: OpInfo, arguments: Mapping[str, Any]) -> OpCall:
        """From arguments by their names in the YAML."""
        given = [
            (slot, tensor)
            for slot, declared in info.proto.inputs.items()
            if not declared.carries and (value := arguments[declared.arg]) is not None
            for tensor in (value if declared.duplicable else [value])
        ]
        attrs = {a.name: arguments[a.arg] for a in info.proto.attrs.values()}
        slots, data = zip(*given, strict=True) if given else ((), ())
        return cls(info, slots, data, info.defaults | attrs)

    @cached_property
    def inferred(self) -> InferredOp:
        return infer(self.info, self.slots, self.data, self.attrs, is_runtime=True)

    @property
    def dtype(self) -> DType:
        """The dtype in the kernel key."""
        return kernel_key(self.inferred, current_device()).dtype

    def prepared(self) -> KernelCall:
        """With the kernel of the current device."""
        return prepare(self.info, self.slots, list(self.data), self.attrs)

    def run(self, data: list[Any] | None = None) -> list[Any]:
        """The results on the current device, from `data` or a copy of the call's."""
        return self.prepared().run(data or [array.copy() for array in self.data])

    def grad_call(self, results: list[Buffer]) -> OpCall | None:
        """The call of the grad op, with random gradients for `results`."""
        rule = grad_rule(self.inferred)
        if rule is None:
            return None
        rng = np.random.default_rng(0)
        values = [*self.data, *results]
        data = [
            random_like(meta_of(values[r.place]), rng) if r.is_grad else values[r.place]
            for r in rule.reads
        ]
        slots = tuple(read.slot for read in rule.reads)
        return OpCall(
            self.info.registry[rule.info.type], slots, tuple(data), rule.attrs
        )

    def input_name(self, place: int) -> str:
        declared = self.info.proto.inputs[self.slots[place]]
        index = place - self.slots.index(declared.name)
        return f"{declared.arg}[{index}]" if declared.duplicable else declared.arg


def symbolic_grad_op(info: OpInfo) -> OpDesc:
    """The grad op of an op that has one, where each variable is named as its slot."""
    proto = info.proto
    inputs, outputs = (
        {slot: [slot] for slot in p} for p in (proto.inputs, proto.outputs)
    )
    return info.grad_ops(
        OpDesc(info.type, inputs, outputs, dict.fromkeys(proto.attrs))
    )[0]


def grad_chain(info: OpInfo) -> Iterator[OpInfo]:
    """The op of each order of gradient, up to the first that comes again."""
    seen = {info}
    while info.grad_maker is not None:
        info = info.registry[symbolic_grad_op(info).type]
        yield info
        if info in seen:
            return
        seen.add(info)


def family(info: OpInfo) -> list[OpInfo]:
    """The op and its own grad ops, up to one that invokes a forward op."""
    return [info, *takewhile(lambda op: op.is_grad_op, grad_chain(info))]


def grad_ops_to_check(info: OpInfo) -> list[OpInfo]:
    """The op of each order. A chain that closes is followed once, or to order 3.

    A built-in chain that ends in a composite has every order; one more tests that.
    """
    chain = list(grad_chain(info))
    if find_composite(chain[-1]):
        return [*chain, chain[-1]]
    while chain[-1].grad_maker is not None and len(chain) < 3:
        chain.append(next(grad_chain(chain[-1])))
    return chain
