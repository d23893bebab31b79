"""Gathering the rows of all views into edits, so that a reader meets each one once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .change import Change
from .verdicts import RULES, VERDICTS

# Whose wording to show, of equally grave rows. The first two speak in YAML names.
_WORDING = ("eager", "pir", "program")


class Edit(NamedTuple):
    """The rows that one edit of an op's YAML gives, in all views and saved models."""

    changes: Sequence[Change]

    @property
    def shown(self) -> Change:
        return min(self.changes, key=lambda c: (_gravity(c), _WORDING.index(c.view)))

    @property
    def verdicts(self) -> list[Change]:
        """The gravest row of each view."""
        return [c for view in RULES if (c := _gravest_in(view, self.changes))]

    @property
    def uses(self) -> dict[str, int]:
        """By saved model. An op that has several rows counts once."""
        by_op: dict[str, dict[str, int]] = defaultdict(dict)
        for each in self.changes:
            if each.model:
                ops = by_op[each.model]
                ops[each.op] = max(each.uses, ops.get(each.op, 0))
        return {model: sum(ops.values()) for model, ops in by_op.items()}

    @property
    def entry(self) -> str:
        """The entries of an op's several PIR forms share their first line."""
        first, *others = dict.fromkeys(each.entry for each in self.changes)
        return "\n".join([first, *(each.partition("\n")[2] for each in others)])


class EditedOp(NamedTuple):
    name: str  # in the YAML
    aliases: list[str]  # its other names, in the views that have a row for it
    edits: list[Edit]  # the gravest first

    def gravest_in(self, view: str) -> Change | None:
        return _gravest_in(view, (c for edit in self.edits for c in edit.changes))


def by_op(changes: Iterable[Change]) -> list[EditedOp]:
    """The ops with the gravest changes first."""
    rows: dict[str, list[Change]] = defaultdict(list)
    for each in changes:
        rows[each.declared_as].append(each)
    ops = [
        EditedOp(name, sorted({c.op for c in own} - {name}), _edits(own))
        for name, own in rows.items()
    ]
    return sorted(ops, key=lambda op: (_gravity(op.edits[0].shown), op.name))


def _edits(changes: Sequence[Change]) -> list[Edit]:
    # Rows that only the program view has tell of separate legacy names, and stay apart.
    in_yaml = {c.difference.cause for c in changes if c.view != "program"} - {()}
    groups: dict[tuple[str, ...], list[Change]] = defaultdict(list)
    for each in changes:
        cause = each.difference.cause
        groups[cause if cause in in_yaml else (each.code, each.message)].append(each)
    return sorted(map(Edit, groups.values()), key=lambda edit: _gravity(edit.shown))


def _gravest_in(view: str, changes: Iterable[Change]) -> Change | None:
    return min((c for c in changes if c.view == view), key=_gravity, default=None)


def _gravity(change: Change) -> tuple[int, bool]:
    return VERDICTS.index(change.verdict), change.allowed
