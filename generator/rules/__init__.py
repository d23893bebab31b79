"""Small functions from a spec and its model to findings. docs/rules.md lists them."""

from __future__ import annotations

from generator.findings import Finding
from generator.model.ops import Model
from generator.model.scope import Scope

from . import (
    arguments,
    collisions,
    compat,
    definitions,
    entries,
    grads,
    history,
    invokes,
    kernels,
    links,
)

_OF_SPEC = (
    definitions.ops_defined_twice,
    definitions.arguments_named_twice,
    definitions.kernel_or_invoke,
    definitions.version_ranges,
    links.named_ops_exist,
    links.cycles,
    links.grads_are_claimed,
    entries.entries_name_ops,
    entries.repeated_entries,
    history.one_kind_each,
    compat.named_ops_are_in_the_chain,
    compat.named_arguments_exist,
    grads.slots_exist,
    grads.forward_lines,
    invokes.invokes_fit,
)
_OF_EACH_OP = (
    arguments.named_arguments_exist,
    kernels.kinds_fit,
    collisions.argument_names,
    compat.stored_defaults,
    history.actions_fit_the_proto,
)
_OF_MODEL = (collisions.op_types, grads.optional_tensors)


def check(scope: Scope, model: Model) -> list[Finding]:
    return [
        *(each for rule in _OF_SPEC for each in rule(scope)),
        *(each for op in model.ops for rule in _OF_EACH_OP for each in rule(op)),
        *(each for rule in _OF_MODEL for each in rule(model)),
    ]
