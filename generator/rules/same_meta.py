"""Which tensors of a chain the YAML alone shows to have one shape and dtype."""

from __future__ import annotations

import re

from generator.model.ops import Chain, Source, Var

# Paddle's functions that give each output the meta of the parameter in its place.
_COPIES_META = re.compile(r"(Unchanged|General\w+aryGrad)InferMeta(CheckAxis)?")


def copies_meta(func: str) -> bool:
    return bool(_COPIES_META.fullmatch(func))


class SameMeta:
    def __init__(self, chain: Chain) -> None:
        # By `id`, since the slots of two ops can be equal as values.
        self._like: dict[int, Var] = {}
        self._input_of: dict[int, Var] = {}
        self._gradient_of: dict[int, Var] = {}
        for op in chain.ops:
            for wire in (*op.wiring.inputs, *op.wiring.outputs) if op.wiring else ():
                self._like[id(wire.slot)] = wire.of
                if wire.source is Source.INPUT:
                    self._input_of[id(wire.slot)] = wire.of
                elif wire.source is Source.INPUT_GRAD:
                    self._gradient_of[id(wire.slot)] = wire.of
        meta = chain.head.infer_meta
        if meta and copies_meta(meta.func):
            for output, param in zip(chain.head.outputs, meta.params, strict=False):
                if isinstance(param, Var):
                    self._like[id(output)] = param

    def holds(self, first: Var, second: Var) -> bool:
        return self._origin(first) is self._origin(second)

    def is_gradient(self, output: Var, *, of: Var) -> bool:
        """Whether a grad op's output is the gradient of this input of it."""
        forward = self._gradient_of.get(id(output))
        return forward is not None and forward is self._input_of.get(id(of))

    def _origin(self, tensor: Var) -> Var:
        seen: set[int] = set()  # an invoked op lends its slots, which can close a loop
        while id(tensor) in self._like.keys() - seen:
            seen.add(id(tensor))
            tensor = self._like[id(tensor)]
        return tensor
