"""Small functions from a spec and its model to findings. docs/rules.md lists them."""

from __future__ import annotations

from collections.abc import Mapping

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
)

_OF_EDITION = (
    definitions.version_ranges,
    entries.entries_name_ops,
    entries.repeated_entries,
    history.one_kind_each,
)
_OF_EACH_ENTRY = (definitions.arguments_named_twice, definitions.kernel_or_invoke)
# What a name means depends on the view.
_OF_EACH_VIEW = (
    definitions.ops_defined_twice,
    links.named_ops_exist,
    links.cycles,
    links.grads_are_claimed,
    grads.forward_lines,
    invokes.invokes_fit,
)
_OF_EACH_CHAIN = (grads.slots_exist, grads.optional_tensors, hazards.ignored_gradients)
_OF_EACH_OP = (
    arguments.named_arguments_exist,
    kernels.kinds_fit,
    hazards.optional_inplace,
    hazards.required_gradients,
    hazards.integer_dtypes,
    hazards.inplace_compat_names,
)
# Only a program op has legacy names, stored types and checkpoints.
_OF_EACH_PROGRAM_OP = (
    collisions.argument_names,
    compat.stored_constants,
    history.actions_fit_the_proto,
    hazards.kernel_param_order,
    hazards.list_gradients,
)


def check(edition: Edition, views: Mapping[str, Resolved]) -> list[Finding]:
    """An entry, a chain or an op is checked once, however many views have it."""
    scopes = [view.scope for view in views.values()]
    models = [view.model for view in views.values()]
    every_entry = dict.fromkeys(entry for scope in scopes for entry in scope.ops)
    chains = dict.fromkeys(c for model in models for c in model.chains + model.left_out)
    ops = dict.fromkeys(op for chain in chains for op in chain.ops)
    found = [
        *(each for rule in _OF_EDITION for each in rule(edition)),
        *(each for e in every_entry for rule in _OF_EACH_ENTRY for each in rule(e)),
        *(each for scope in scopes for rule in _OF_EACH_VIEW for each in rule(scope)),
        *(each for chain in chains for rule in _OF_EACH_CHAIN for each in rule(chain)),
        *(each for op in ops for rule in _OF_EACH_OP for each in rule(op)),
        *compat.entries_fit_their_ops(scopes),
    ]
    if PROGRAM in views:
        model = views[PROGRAM].model
        found += (
            e for op in model.ops for rule in _OF_EACH_PROGRAM_OP for e in rule(op)
        )
        found += (e for chain in model.chains for e in hazards.infer_meta_params(chain))
        found += collisions.op_types(model)
    return found
