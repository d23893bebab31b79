"""The PIR and extension views' changes: what happens to a model that Paddle 3 saved."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from generator.lowerings.pir import PirOp
from generator.model.names import PIR
from generator.model.ops import Model, Op

from . import pir_patch
from .behaviour import chain_differences
from .change import Change, Difference, ViewChanges
from .forms import paired_forms
from .pairing import paired
from .pir_forms import form_differences


def compare(
    view: str,
    old: Model,
    new: Model,
    olds: Mapping[str, PirOp],
    news: Mapping[str, PirOp],
) -> ViewChanges:
    """`olds` and `news` are the ops that the two models give in the view."""
    in_facts = _fact_differences(view, old, new)
    changes: list[Change] = []
    pairs = paired_forms(olds, news, lambda op: (op.kernel, op.name.endswith("_")))
    for before, after, presence in pairs:
        differences = [presence] if presence else []
        if after:
            renaming = (pir_patch.action("modify_name", data=after.name),)
            differences = [found._replace(actions=renaming) for found in differences]
            differences += form_differences(before, after)
            if view == PIR:  # only Paddle's own source tree has patch files
                differences += pir_patch.needed(before, after, differences)
            differences += in_facts.get(before.op, ())
        name = before.op.api_name
        changes += (Change(before.name, view, name, found) for found in differences)
    return ViewChanges(changes, olds.keys() | news.keys())


def _fact_differences(view: str, old: Model, new: Model) -> dict[Op, list[Difference]]:
    """By the old op, whose several forms share them."""
    olds, news = (
        {chain.head.prefix + chain.head.declared_name: chain for chain in model.chains}
        for model in (old, new)
    )
    by_op = defaultdict(list)
    for was, now in paired(olds, news, lambda chain: chain.head.type):
        if was and now and was != now:
            for op, found in chain_differences(view, was, now):
                by_op[op].append(found)
    return by_op
