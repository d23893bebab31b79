"""The PIR view's changes: what happens to a model that Paddle 3 saved."""

from __future__ import annotations

from generator.lowerings.pir import ops
from generator.model.names import PIR
from generator.model.ops import Chain, Model, Op

from . import pir_patch, presence
from .behaviour import chain_differences
from .change import Change, Difference, ViewChanges
from .other_keys import other_key_differences
from .pairing import Arguments, body, is_unchanged, paired
from .pir_forms import form_differences
from .pir_patch import Found


def compare(old: Model, new: Model) -> ViewChanges:
    olds, news = ops(old), ops(new)
    entries = presence.Entries(olds.values(), news.values())
    running = _running_differences(old, new)
    changes: list[Change] = []
    for before, after in paired(
        olds,
        news,
        lambda each: (each.op.type, each.kernel, each.name.endswith("_")),
        lambda each: (body(each.op), each.kernel, each.name.endswith("_")),
    ):
        presences = list(entries.changes(PIR, before, after))
        changes += presences
        if not (before and after):
            continue
        found = [Found(c.difference, pir_patch.rename_op(after)) for c in presences]
        in_form = list(form_differences(before, after))
        differences = [
            *(each.difference for each in in_form),
            *pir_patch.needed(before, after, found + in_form),
            *running.get(before.op, ()),
        ]
        changes += (
            Change(before.name, PIR, before.op.api_name, d) for d in differences
        )
    return ViewChanges(changes, olds.keys() | news.keys())


def _running_differences(old: Model, new: Model) -> dict[Op, list[Difference]]:
    """By the old op, whose several PIR forms share them."""

    def chains(model: Model) -> dict[str, Chain]:
        return {chain.head.api_name: chain for chain in model.chains}

    found = {}
    for was, now in paired(chains(old), chains(new), lambda chain: chain.head.type):
        if was and now and not is_unchanged(was, now):
            arguments = Arguments(was.head, now.head)
            for before, after, differences in chain_differences(was, now, arguments):
                found[before] = [
                    *differences,
                    *other_key_differences(PIR, before, after),
                ]
    return found
