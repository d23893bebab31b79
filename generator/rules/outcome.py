"""What came of holding one op to evidence from outside the YAML."""

from __future__ import annotations

from typing import NamedTuple

from generator.findings import Finding
from generator.model.ops import Op


class Outcome(NamedTuple):
    op: Op
    findings: list[Finding]
    is_resolved: bool  # false if the evidence is silent on something that the op names

    @property
    def has_faults(self) -> bool:
        return any(each.severity != "note" for each in self.findings)
