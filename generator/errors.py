"""Failures of a whole run. The command prints each as one line."""

from __future__ import annotations

from collections.abc import Sequence

from .findings import Finding
from .findings.formats import tally


class OpgenError(Exception):
    exit_code = 1


class UsageError(OpgenError):
    exit_code = 2


class SpecError(OpgenError):
    """The spec's findings stop the work."""

    def __init__(self, findings: Sequence[Finding], consequence: str) -> None:
        super().__init__(f"{tally(findings)}; {consequence}")
        self.findings = list(findings)
