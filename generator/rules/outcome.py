"""The result of comparing one op or kernel with evidence from outside the YAML."""

from __future__ import annotations

from typing import NamedTuple

from generator.findings import Finding, rule
from generator.model.ops import Op

NOTHING_COMPARED = rule(
    "nothing-compared",
    summary="Nothing could be compared.",
    reason="A check that compared nothing has not passed. It is an error with"
    " `--plugin` and `--model`.",
    fix="Give the right folder, interpreter or spec.",
    severity="warning",
)


class Outcome(NamedTuple):
    op: Op
    findings: list[Finding]
    gap: str | None = None  # why a part of the op could not be compared
    elsewhere: tuple[str, ...] = ()  # the kinds of its other C++ that the sources lack


class Checked(NamedTuple):
    """Likewise for a plug-in's kernel or a saved model's op, which may have no entry."""

    name: str
    findings: list[Finding]
    gap: str | None = None
