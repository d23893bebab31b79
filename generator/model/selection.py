"""Finding ops by name, and the part of a model that some ops need."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from generator.errors import UsageError
from generator.findings import did_you_mean

from .names import base_name
from .ops import Chain, Model, Op


def find_chain(model: Model, name: str) -> Chain:
    """The chain of the op that has this name in the YAML, or this registered type."""
    chains = _by_name(model)
    if chain := chains.get(base_name(name)):
        return chain
    if why := why_absent(model, name):
        raise UsageError(f"`{name}` is not generated: {why}")
    raise UsageError(f"no op is named `{name}`{did_you_mean(name, chains)}")


def why_absent(model: Model, name: str) -> str:
    """Why the model lacks an op that the spec mentions. Empty for any other name."""
    key = base_name(name)
    if key in model.dropped:
        return "this framework version drops it; see --framework-version"
    if key in _hand_written(model):
        return "it is only in op_compat.yaml, which also lists hand-written ops"
    if any(op.name == key for chain in model.left_out for op in chain.ops):
        return "its forward op is not generated"
    return ""


def matching_chains(model: Model, pattern: str) -> list[Chain]:
    """The chains whose names match a shell pattern, or that have this name."""
    if not _is_pattern(pattern):
        found = _by_name(model).get(base_name(pattern))
        name = found and found.head.api_name  # `full` and `full_` share it
        return [chain for chain in model.chains if chain.head.api_name == name]
    return [
        chain
        for chain in model.chains
        if any(fnmatchcase(n, pattern) for n in (chain.head.name, chain.head.type))
    ]


def only(model: Model, names: Iterable[str]) -> Model:
    """The ops that match, with their grad ops and all the ops that they invoke."""
    by_type: dict[str | None, Chain] = {c.head.type: c for c in model.chains}
    waiting = [chain for name in names for chain in _chosen(model, name)]
    kept: set[Chain] = set()
    while waiting:
        if (chain := waiting.pop()) not in kept:
            kept.add(chain)
            waiting += [by_type[t] for op in chain.ops if (t := _runs(op)) in by_type]
    return replace(
        model,
        chains=tuple(chain for chain in model.chains if chain in kept),
        left_out=(*model.left_out, *(c for c in model.chains if c not in kept)),
        hand_written=(),
    )


def _chosen(model: Model, pattern: str) -> list[Chain]:
    if not _is_pattern(pattern):
        return [find_chain(model, pattern)]
    if chains := matching_chains(model, pattern):
        return chains
    raise UsageError(f"no op matches `{pattern}`")


def _is_pattern(name: str) -> bool:
    return not set("*?[").isdisjoint(name)


def _runs(op: Op) -> str | None:
    if op.delegation:
        return op.delegation.target.type
    return op.wiring.type if op.wiring else None


def _hand_written(model: Model) -> set[str]:
    return {n for c in model.hand_written for n in (c.name, *c.registered_types)}


def _by_name(model: Model) -> dict[str, Chain]:
    """A sparse op is found by its bare name only if no dense op has that name."""
    ops = [(op, chain) for chain in model.chains for op in chain.ops]
    dense = _hand_written(model) | model.dropped
    return {
        **{op.name: c for op, c in ops if op.prefix and op.name not in dense},
        **{op.type: chain for op, chain in ops},
        **{op.name: chain for op, chain in ops if not op.prefix},
    }
