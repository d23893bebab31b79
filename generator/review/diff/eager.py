"""The eager view's changes: what Python callers notice."""

from __future__ import annotations

from collections.abc import Iterator

from generator.lowerings.eager import EagerFunction, functions
from generator.model.names import EAGER
from generator.model.ops import Model

from . import presence
from .behaviour import chain_differences
from .callers import caller_differences
from .change import WHOLE_OP, Change, ViewChanges
from .other_keys import other_key_differences
from .pairing import Arguments, body, is_unchanged, paired


def compare(old: Model, new: Model) -> ViewChanges:
    olds, news = functions(old), functions(new)
    entries = presence.Entries(olds.values(), news.values())
    changes: list[Change] = []
    for before, after in paired(
        olds,
        news,
        lambda each: (each.op.type, each.name.endswith("_")),
        lambda each: (body(each.op), each.name.endswith("_")),
    ):
        # An in-place twin shares its op's rows, unless it alone comes or goes.
        is_twin = _is_twin(next(filter(None, (before, after))))
        for each in entries.changes(EAGER, before, after):
            if not (is_twin and each.difference.cause == WHOLE_OP):
                changes.append(each)
        if before and after and not is_twin:
            changes += _kept(before, after)
    return ViewChanges(changes, olds.keys() | news.keys())


def _is_twin(function: EagerFunction) -> bool:
    return function.name != function.op.prefix + function.op.declared_name


def _kept(old: EagerFunction, new: EagerFunction) -> Iterator[Change]:
    if is_unchanged(old.chain, new.chain):
        return
    arguments = Arguments(old.op, new.op)
    for each in caller_differences(old.op, new.op, arguments):
        yield Change(old.name, EAGER, old.op.api_name, each)
    for before, after, differences in chain_differences(
        old.chain, new.chain, arguments
    ):
        name = old.name if before is old.op else before.api_name
        for each in (*differences, *other_key_differences(EAGER, before, after)):
            yield Change(name, EAGER, before.api_name, each)
