"""The eager view: the functions that Python calls while a model trains."""

from __future__ import annotations

from typing import NamedTuple

from generator.model.ops import Chain, Model, Op

from .python_signature import Signature, signature_of


class EagerFunction(NamedTuple):
    name: str
    chain: Chain

    @property
    def op(self) -> Op:
        return self.chain.head

    @property
    def signature(self) -> Signature:
        return signature_of(self.op)


def functions(model: Model) -> dict[str, EagerFunction]:
    """Each forward op's function and its in-place function, by name."""
    forward = [chain for chain in model.chains if not chain.head.is_grad]
    in_place = {f"{c.head.api_name}_": c for c in forward if c.head.inplace}
    # An entry named `f_` takes precedence over the in-place function of `f`.
    declared = {c.head.prefix + c.head.declared_name: c for c in forward}
    return {name: EagerFunction(name, c) for name, c in (in_place | declared).items()}
