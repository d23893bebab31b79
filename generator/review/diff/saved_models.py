"""Narrowing a comparison to the saved models that were given."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from generator.evidence.saved_models import SavedModel, SavedOp

from .change import Change

# PIR's own dialects, which no YAML declares.
_BUILT_IN = ("builtin.", "cf.")


def touching(model: SavedModel, changes: Iterable[Change]) -> Iterator[Change]:
    by_name: dict[str, list[SavedOp]] = defaultdict(list)
    for op in model.ops:
        by_name[op.name].append(op)
    for each in changes:
        ops = by_name[each.op] if each.view == model.view else []
        if uses := sum(map(each.difference.touches.include, ops)):
            yield replace(each, model=model.path, uses=uses)


def uncovered(model: SavedModel, known: Collection[str]) -> dict[str, int]:
    """The uses of each op that neither spec declares."""
    names = (op.name for op in model.ops if not op.name.startswith(_BUILT_IN))
    return dict(sorted(Counter(name for name in names if name not in known).items()))
