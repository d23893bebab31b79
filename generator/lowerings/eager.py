"""The eager view: the functions that Python calls while a model trains."""

from __future__ import annotations

from typing import NamedTuple

from generator.model.ops import Attr, Chain, Model, Op, Var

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

    @property
    def parameters(self) -> tuple[Var | Attr, ...]:
        return self.op.parameters

    @property
    def results(self) -> tuple[Var, ...]:
        return self.signature.results


def functions_of(chain: Chain) -> list[EagerFunction]:
    """A forward op's function and its in-place twin. A grad op has none."""
    op = chain.head
    if op.is_grad:
        return []
    names = dict.fromkeys([op.declared_name, *([f"{op.name}_"] if op.inplace else [])])
    return [EagerFunction(op.prefix + name, chain) for name in names]


def functions(model: Model) -> dict[str, EagerFunction]:
    found = [function for chain in model.chains for function in functions_of(chain)]
    # An entry of its own counts before the twin of another.
    found.sort(key=lambda function: function.name.endswith(function.op.declared_name))
    return {function.name: function for function in found}
