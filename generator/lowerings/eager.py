"""The eager view: the functions that Python calls while a model trains."""

from __future__ import annotations

from typing import NamedTuple

from generator.model.ops import Chain, Model, Op

from .python_signature import Signature, signature_of

NEEDS_KEY = "a fused op has an eager function only with `support_dygraph_mode : true`"


class EagerFunction(NamedTuple):
    name: str
    chain: Chain

    @property
    def op(self) -> Op:
        return self.chain.head

    @property
    def signature(self) -> Signature:
        return signature_of(self.op)


def has_function(op: Op) -> bool:
    return op.set != "fused" or op.support_dygraph_mode


def functions(model: Model) -> dict[str, EagerFunction]:
    """Each forward op's function and its in-place function, by name."""
    forward = [c for c in model.chains if has_function(c.head) and not c.head.is_grad]
    in_place = {f"{c.head.api_name}_": c for c in forward if c.head.inplace}
    # An entry named `f_` takes precedence over the in-place function of `f`.
    declared = {c.head.prefix + c.head.declared_name: c for c in forward}
    return {name: EagerFunction(name, c) for name, c in (in_place | declared).items()}
