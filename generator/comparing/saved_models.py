"""Narrowing a comparison to the saved models that were given."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from generator.evidence.saved_models import SavedModel
from generator.lowerings import extension
from generator.model.names import EXTENSION, PROGRAM
from generator.pipeline import Analysis
from generator.review.diff import Change, Comparison

from .views import Views

_BUILT_IN = ("builtin.", "cf.")  # PIR's own dialects, which no YAML declares


def narrowed(
    whole: Comparison,
    models: Sequence[SavedModel],
    choice: Views,
    names: Mapping[str, Collection[str]],  # of the ops that either spec has, by view
    olds: Sequence[Analysis],  # one for each framework version
) -> Comparison:
    changes, notes, uncovered = [], [*whole.notes], {}
    for model in models:
        if not (views := choice.of_model(model)):
            notes.append(f"{model.path} is skipped, because its view is {model.view}")
            continue
        own = list(_touching(model, [c for c in whole.changes if c.view in views]))
        changes += own
        known = {name for view in views for name in names[view]}
        # An extension is not expected to cover Paddle's own ops.
        prefix = extension.PREFIX if views == [EXTENSION] else ""
        uses = {n: ops for n, ops in model.uses().items() if n.startswith(prefix)}
        uncovered[model.path] = {
            name: len(ops)
            for name, ops in sorted(uses.items())
            if not (name in known or name.startswith(_BUILT_IN))
        }
        if known.isdisjoint(uses) and not uncovered[model.path]:
            notes.append(f"{model.path} uses no op of either spec")
        misfits = min((choice.misfits(model, old) for old in olds), key=len)
        # Many program ops were written by hand before they had an entry.
        added = (c.op for c in own if c.code == "op-added" and c.view != PROGRAM)
        if misfits := misfits + [f"`{name}` has no entry there" for name in added]:
            notes.append(
                f"{model.path} does not fit the old spec, so the verdicts may not apply"
                f" to it: {'; '.join(misfits)}"
            )
    return replace(whole, changes=(*changes,), notes=(*notes,), uncovered=uncovered)


def _touching(model: SavedModel, changes: Sequence[Change]) -> Iterator[Change]:
    by_name = model.uses()
    for change in changes:
        uses = map(change.difference.touches.include, by_name.get(change.op, ()))
        if number := sum(uses):
            yield replace(change, model=model.path, uses=number)
