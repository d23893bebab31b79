"""Narrowing a comparison to the saved models that were given."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from generator.evidence.saved_models import SavedModel, SavedOp
from generator.lowerings import extension
from generator.model.names import EXTENSION

from .change import Change

# PIR's own dialects, which no YAML declares.
_BUILT_IN = ("builtin.", "cf.")


def touching(model: SavedModel, changes: Iterable[Change]) -> Iterator[Change]:
    by_name: dict[str, list[SavedOp]] = defaultdict(list)
    for op in model.ops:
        by_name[op.name].append(op)
    for change in changes:
        if uses := sum(map(change.difference.touches.include, by_name[change.op])):
            yield replace(change, model=model.path, uses=uses)


def uncovered(
    model: SavedModel, known: Mapping[str, Collection[str]]
) -> dict[str, int]:
    """The uses of each op that neither spec has. `known` holds each view's ops."""
    # An extension is not expected to cover Paddle's own ops.
    prefix = extension.PREFIX if known.keys() == {EXTENSION} else ""
    uses = Counter(op.name for op in model.ops if op.name.startswith(prefix))
    return {
        name: count
        for name, count in sorted(uses.items())
        if not (
            name.startswith(_BUILT_IN) or any(name in ops for ops in known.values())
        )
    }
