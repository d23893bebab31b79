"""The findings of several comparisons, and how much each one compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from generator.findings import Finding, Location, Severity, finding
from generator.rules.outcome import NOTHING_COMPARED, Checked

_MOST_NAMED = 5


class Coverage:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.summary: list[str] = []
        # Each name with the kind of comparison that it was, or was not, part of.
        self.resolved: set[tuple[str, str]] = set()
        self.unresolved: set[tuple[str, str]] = set()

    def add(
        self,
        kind: str,
        headline: str,
        results: Sequence[Checked],
        word: str = "not compared",
        most_named: int | None = _MOST_NAMED,
    ) -> None:
        by_gap = defaultdict(list)
        for name, found, gap in results:
            self.findings += (f._replace(op=name) for f in found)
            (self.unresolved if gap else self.resolved).add((kind, name))
            if gap:
                by_gap[gap].append(name)
        self.summary.append(headline)
        for gap, names in by_gap.items():
            self.summary.append(
                f"  {len(names)} {word} ({gap}): {listed(names, most_named)}"
            )

    def fail(self, at: Path | str, message: str, severity: Severity = "error") -> None:
        found = finding(NOTHING_COMPARED, Location(str(at)), message)
        self.findings.append(found._replace(severity=severity))


def compared(results: Iterable[Checked]) -> int:
    return sum(result.gap is None for result in results)


def listed(names: Iterable[str], most: int | None = _MOST_NAMED) -> str:
    unique = [*dict.fromkeys(names)]
    return ", ".join(unique[:most]) + ", ..." * (unique[:most] != unique)
