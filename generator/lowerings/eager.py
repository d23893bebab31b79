"""The eager view: the functions that Python calls while a model trains."""

from __future__ import annotations

from typing import NamedTuple

from generator.model.ops import Attr, Chain, Model, Op, Var


class EagerFunction(NamedTuple):
    name: str
    chain: Chain
    parameters: tuple[Var | Attr, ...]  # each goes by its `declared` name and default
    results: tuple[Var, ...]

    @property
    def op(self) -> Op:
        return self.chain.head


def functions_of(chain: Chain) -> list[EagerFunction]:
    """A forward op's function and its in-place twin. A grad op has none."""
    op = chain.head
    if op.is_grad:
        return []
    results = tuple(var for var in op.outputs if not var.intermediate)
    names = dict.fromkeys([op.declared_name, *([f"{op.name}_"] if op.inplace else [])])
    return [
        EagerFunction(op.prefix + name, chain, op.parameters, results) for name in names
    ]


def functions(model: Model) -> dict[str, EagerFunction]:
    found = [each for chain in model.chains for each in functions_of(chain)]
    # An entry of its own counts before the twin of another.
    found.sort(key=lambda each: each.name.endswith(each.op.declared_name))
    return {each.name: each for each in found}
