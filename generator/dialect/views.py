"""Which entries each view has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from generator.model.names import EAGER, PIR, PROGRAM
from generator.model.ops import Chain, Model

from .reading.entries import OpEntry
from .reading.spec import Spec
from .resolving.resolve import Resolved, Resolver

SETS_OF = {
    PROGRAM: ("main", "static", "fused", "sparse"),
    EAGER: ("main", "fused", "sparse", "legacy", "dygraph"),
    PIR: ("main", "fused", "sparse", "inconsistent", "update"),
}


def usual_views(is_3x: bool) -> list[str]:
    """Only Paddle 3's layout has the files of the PIR ops."""
    return [view for view in SETS_OF if is_3x or view != PIR]


def entries_of(view: str, spec: Spec) -> list[OpEntry]:
    return _in_view(view, spec, spec.ops)


def _in_view(view: str, spec: Spec, ops: Sequence[OpEntry]) -> list[OpEntry]:
    sets = SETS_OF[view]
    entries = [entry for entry in ops if entry.set in sets]
    if view == PROGRAM:
        return [e for e in entries if e.key not in spec.excluded or e.set != "main"]
    if view == EAGER:
        return entries
    updated = {entry.name for entry in entries if entry.set == "update"}
    return [
        e for e in entries if e.name not in updated or e.set in ("update", "sparse")
    ]


def resolve_view(view: str, resolver: Resolver) -> Resolved:
    in_view = partial(_in_view, view, resolver.spec)
    scope, model = resolver.resolve(in_view, joins_sets=view != PROGRAM)
    return Resolved(scope, _without_lone_grads(model) if view == PROGRAM else model)


def _without_lone_grads(model: Model) -> Model:
    """The source of a hand-written forward op also registers its grad op."""
    whole = [op for c in model.chains if not c.head.is_grad for op in c.ops]
    names, types = {(op.set, op.name) for op in whole}, {op.type for op in whole}

    def is_kept(chain: Chain) -> bool:
        head = chain.head
        has_forward = (head.set, head.forward_name) in names
        return not head.is_grad or (has_forward and head.type not in types)

    return replace(
        model,
        chains=tuple(filter(is_kept, model.chains)),
        left_out=tuple(chain for chain in model.chains if not is_kept(chain)),
    )
