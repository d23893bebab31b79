"""Gathering the rows of all views into edits, so that each edit is shown once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from generator.model.names import EAGER, EXTENSION, PIR, PROGRAM, REVIEW_VIEWS
from generator.review.rules import VERDICTS

from .change import Change

# Whose wording to show, of equally serious rows. Only the last uses legacy names.
_WORDING = (EAGER, PIR, EXTENSION, PROGRAM)


class Edit(NamedTuple):
    """The rows that one edit of an op's YAML gives, in all views and saved models."""

    changes: Sequence[Change]

    @property
    def shown(self) -> Change:
        return min(
            self.changes, key=lambda c: (_seriousness(c), _WORDING.index(c.view))
        )

    @property
    def verdicts(self) -> list[Change]:
        """The most serious row of each view."""
        return [c for view in REVIEW_VIEWS if (c := _worst_in(view, self.changes))]

    @property
    def uses(self) -> dict[str, int]:
        """By saved model. An op that has several rows counts once."""
        by_op: dict[str, dict[str, int]] = defaultdict(dict)
        for change in self.changes:
            if change.model:
                ops = by_op[change.model]
                ops[change.op] = max(change.uses, ops.get(change.op, 0))
        return {model: sum(ops.values()) for model, ops in by_op.items()}

    @property
    def entry(self) -> str:
        """The entries of an op's several PIR forms share their first line."""
        first, *others = dict.fromkeys(change.entry for change in self.changes)
        return "\n".join([first, *(entry.partition("\n")[2] for entry in others)])


class EditedOp(NamedTuple):
    name: str  # in the YAML
    aliases: list[str]  # its other names, in the views that have a row for it
    edits: list[Edit]  # the most serious first

    def worst_in(self, view: str) -> Change | None:
        return _worst_in(view, (c for edit in self.edits for c in edit.changes))


def by_op(changes: Iterable[Change]) -> list[EditedOp]:
    """The ops with the most serious changes first."""
    rows: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        rows[change.declared_as].append(change)
    ops = [
        EditedOp(name, sorted({c.op for c in own} - {name}), _edits(own))
        for name, own in rows.items()
    ]
    return sorted(ops, key=lambda op: (_seriousness(op.edits[0].shown), op.name))


def _edits(changes: Sequence[Change]) -> list[Edit]:
    # Rows that only the program view has are about legacy names, and stay separate.
    in_yaml = {c.difference.cause for c in changes if c.view != PROGRAM} - {()}
    groups: dict[tuple[str, ...], list[Change]] = defaultdict(list)
    for change in changes:
        cause = change.difference.cause
        key = cause if cause in in_yaml else (change.code, change.message)
        groups[key].append(change)
    return sorted(map(Edit, groups.values()), key=lambda edit: _seriousness(edit.shown))


def _worst_in(view: str, changes: Iterable[Change]) -> Change | None:
    return min((c for c in changes if c.view == view), key=_seriousness, default=None)


def _seriousness(change: Change) -> tuple[int, bool]:
    return VERDICTS.index(change.verdict), change.allowed
