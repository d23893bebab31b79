"""One difference between two specs, and the result of comparing them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from generator.findings import Finding, Location
from generator.review.rules import BREAKING, Rule

from .uses import EVERY_USE, Uses

WHOLE_OP = ("op",)  # the cause of an op that is added, removed or renamed


class Difference(NamedTuple):
    """What a comparison of two forms of one op finds."""

    rule: Rule
    message: str
    location: Location
    # The same for all differences that one edit causes, in any view. May be empty.
    cause: tuple[str, ...] = ()
    touches: Uses = EVERY_USE
    is_gone: bool = False  # only the old spec has what it is about
    actions: tuple[str, ...] = ()  # that record it in a checkpoint, or patch it in PIR
    entry: str = ""  # YAML to paste into op_version.yaml, or into a PIR patch


@dataclass(frozen=True, slots=True)
class Change:
    """A difference as one view sees it: a row of `opgen diff --format json`."""

    op: str  # its name in the view
    view: str
    declared_as: str  # its name in the YAML
    difference: Difference
    allowed: bool = False
    model: str | None = None  # the saved model that it touches, if models were given
    uses: int = 0  # how many of that model's ops it touches

    @property
    def code(self) -> str:
        return self.difference.rule.code

    @property
    def message(self) -> str:
        return self.difference.message

    @property
    def location(self) -> Location:
        return self.difference.location

    @property
    def entry(self) -> str:
        return self.difference.entry

    @property
    def verdict(self) -> str:
        """`breaking`, `review` or `compatible`."""
        return self.difference.rule.verdict


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: tuple[Change, ...]
    compared: Mapping[str, int]  # the number of ops, in each view that was compared
    notes: tuple[str, ...] = ()  # what was left out, and why
    old_errors: tuple[Finding, ...] = ()
    # For each saved model, the uses of the ops that neither spec has.
    uncovered: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def is_breaking(self) -> bool:
        return any(c.verdict == BREAKING and not c.allowed for c in self.changes)


class ViewChanges(NamedTuple):
    changes: list[Change]
    compared: Collection[str]  # the names of the ops that either side has
