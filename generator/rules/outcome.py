"""The result of comparing one op with evidence from outside the YAML."""

from __future__ import annotations

from typing import NamedTuple

from generator.findings import Finding, rule
from generator.model.ops import Op

NOTHING_COMPARED = rule(
    "nothing-compared",
    summary="The sources or the installed Paddle have none of the ops.",
    reason="The check compared nothing, so it has not passed.",
    fix="Give the right folder or interpreter.",
    severity="warning",
)


class Outcome(NamedTuple):
    op: Op
    findings: list[Finding]
    gap: str | None = None  # why a part of the op could not be compared
