"""What came of holding one op to evidence from outside the YAML."""

from __future__ import annotations

from typing import NamedTuple

from generator.findings import Finding
from generator.model.ops import Op


class Outcome(NamedTuple):
    op: Op
    findings: list[Finding]
    gap: str | None = None  # why the evidence is silent on something that it names
