"""The program view: the ops that have an OpMaker, which `generate` writes."""

from __future__ import annotations

from dataclasses import replace

from generator.model.ops import Chain, Model
from generator.model.resolve import Resolved, Resolver
from generator.model.scope import forward_name
from generator.reading.entries import OpEntry
from generator.reading.spec import Spec

SETS = ("main", "static", "fused", "sparse")


def entries(spec: Spec) -> list[OpEntry]:
    return [
        each
        for each in spec.ops
        if each.set in SETS and not (each.set == "main" and each.key in spec.excluded)
    ]


def resolve(resolver: Resolver) -> Resolved:
    scope, model = resolver.resolve(entries(resolver.spec), joins_sets=False)
    return Resolved(scope, _without_lone_grads(model))


def _without_lone_grads(model: Model) -> Model:
    """Whoever writes a forward op by hand registers its grad op too."""
    whole = [op for c in model.chains if not c.head.entry.is_grad for op in c.ops]
    names, types = {(op.entry.set, op.name) for op in whole}, {op.type for op in whole}

    def is_kept(chain: Chain) -> bool:
        head = chain.head
        has_forward = (head.entry.set, forward_name(head.entry)) in names
        return not head.entry.is_grad or (has_forward and head.type not in types)

    return replace(
        model,
        chains=tuple(filter(is_kept, model.chains)),
        left_out=tuple(chain for chain in model.chains if not is_kept(chain)),
    )
