"""Small functions from a spec and its model to findings. docs/rules.md lists them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import TypeVar

from generator.dialect.resolving.resolve import Resolved
from generator.dialect.resolving.versions import Edition
from generator.findings import Finding
from generator.model.names import PROGRAM

from . import (
    arguments,
    collisions,
    compat,
    definitions,
    entries,
    grads,
    hazards,
    history,
    invokes,
    kernels,
    links,
    python_api,
)

T = TypeVar("T")

# These look at the whole spec, so they run again after every edit.
_OF_EDITION = (
    definitions.version_ranges,
    entries.entries_name_ops,
    entries.repeated_entries,
    history.one_kind_each,
    python_api.entries_fit,
)
_OF_EACH_ENTRY = (definitions.arguments_named_twice, definitions.kernel_or_invoke)
# What a name means depends on the view.
_OF_EACH_VIEW = (
    definitions.ops_defined_twice,
    links.named_ops_exist,
    links.cycles,
    links.grads_are_claimed,
    links.grads_have_one_owner,
    invokes.invokes_fit,
)
_OF_EACH_CHAIN = (grads.slots_exist, hazards.ignored_gradients)
# These also need the op's entry, which has the names that could not be resolved.
_OF_EACH_OP = (
    arguments.named_arguments_exist,
    kernels.kinds_fit,
    hazards.optional_inplace,
)
_OF_EACH_MODEL_OP = (
    hazards.required_gradients,
    hazards.swapped_gradients,
    hazards.integer_dtypes,
    hazards.inplace_compat_names,
)
# Only a program op has legacy names, stored types and checkpoints.
_OF_EACH_PROGRAM_OP = (
    collisions.argument_names,
    compat.stored_constants,
    history.actions_fit_the_proto,
    hazards.list_gradients,
)


def check_spec(editions: Iterable[Edition]) -> Iterator[Finding]:
    for edition, rule in product(editions, _OF_EDITION):
        yield from rule(edition)


def check_ops(views: Mapping[str, Resolved]) -> Iterator[Finding]:
    """An entry, a chain or an op is checked once, however many views have it."""
    scopes = [scope for scope, _ in views.values()]
    chains = {
        chain: scope
        for scope, model in views.values()
        for chain in model.chains + model.left_out
    }
    ops = {
        op: scope.entry_of(op) for chain, scope in chains.items() for op in chain.ops
    }
    yield from _apply(_OF_EACH_ENTRY, dict.fromkeys(e for s in scopes for e in s.ops))
    yield from _apply(_OF_EACH_VIEW, scopes)
    yield from grads.forward_lines(scopes)
    yield from _apply(_OF_EACH_CHAIN, chains)
    yield from _apply(_OF_EACH_MODEL_OP, ops)
    for chain in chains:
        for forward, grad in pairwise(chain.ops):
            yield from grads.optional_tensors(forward, grad, ops[grad])
    for (op, entry), rule in product(ops.items(), _OF_EACH_OP):
        yield from rule(op, entry)
    yield from compat.entries_fit_their_ops(scopes)
    if PROGRAM in views:
        model = views[PROGRAM].model
        yield from _apply(_OF_EACH_PROGRAM_OP, model.ops)
        yield from _apply([hazards.infer_meta_params], model.chains)
        for op in model.ops:
            yield from hazards.kernel_param_order(op, ops[op])
        yield from collisions.op_types(model)


def _apply(
    rules: Sequence[Callable[[T], Iterable[Finding]]], subjects: Iterable[T]
) -> list[Finding]:
    return [found for subject in subjects for rule in rules for found in rule(subject)]
