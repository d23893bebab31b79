"""The eager view's changes: what Python callers notice."""

from __future__ import annotations

from collections.abc import Iterator

from generator.lowerings.eager import NEEDS_KEY, EagerFunction, functions, has_function
from generator.model.names import EAGER
from generator.model.ops import Model, Source, Var
from generator.review.rules import Eager

from .behaviour import NO_GRADIENT, chain_differences
from .callers import caller_differences
from .change import WHOLE_OP, Change, Difference, ViewChanges
from .forms import paired_forms
from .pairing import Arguments
from .python_api import public_changes


def compare(old: Model, new: Model) -> ViewChanges:
    olds, news = functions(old), functions(new)
    without_function = {
        op.api_name for op in (*old.ops, *new.ops) if not has_function(op)
    }
    changes: list[Change] = []
    pairs = paired_forms(olds, news, lambda function: function.name.endswith("_"))
    for before, after, presence in pairs:
        # An in-place twin shares its op's rows, unless it alone is added or removed.
        is_twin = before.name != before.op.prefix + before.op.declared_name
        if presence and not (is_twin and presence.cause == WHOLE_OP):
            if not after and before.op.api_name in without_function:
                message = f"{presence.message}; {NEEDS_KEY}"
                presence = presence._replace(message=message)
            changes.append(Change(before.name, EAGER, before.op.api_name, presence))
        if after and not is_twin and before.chain != after.chain:
            changes += _kept(before, after)
    changes += public_changes(old, new, olds, news)
    return ViewChanges(changes, olds.keys() | news.keys())


def _kept(old: EagerFunction, new: EagerFunction) -> Iterator[Change]:
    for found in (*caller_differences(old.op, new.op), *_lost_gradients(old, new)):
        yield Change(old.name, EAGER, old.op.api_name, found)
    last = new.chain.ops[-1]
    # Paddle can differentiate the ops that such a grad op calls.
    is_derived = last.is_grad and (last.invoke or last.composite)
    for op, found in chain_differences(EAGER, old.chain, new.chain):
        if found.cause == NO_GRADIENT and not is_derived:
            found = found._replace(rule=Eager.GRADIENT_REMOVED)
        name = old.name if op is old.op else op.api_name
        yield Change(name, EAGER, op.api_name, found)


def _lost_gradients(old: EagerFunction, new: EagerFunction) -> Iterator[Difference]:
    """The inputs for which the grad op no longer has an output."""
    before, after = _differentiated(old), _differentiated(new)
    if before and after:
        arguments = Arguments(old.op, new.op)
        for was, now in arguments.parameters:
            if was in before and isinstance(now, Var) and now not in after:
                message = f"`{now.declared.name}` no longer gets a gradient"
                at = new.chain.ops[1].where("output")
                rule = Eager.GRADIENT_REMOVED
                yield arguments.difference(now, "gradient", rule, message, at=at)


def _differentiated(function: EagerFunction) -> list[Var]:
    """Empty if the YAML does not say, as for a grad op that has only `composite`."""
    wirings = (grad.wiring for grad in function.chain.ops[1:2] if grad.wiring)
    wires = (wire for wiring in wirings for wire in wiring.outputs)
    return [wire.of for wire in wires if wire.source is Source.INPUT_GRAD]
