"""A file of failures that are known, so that a run fails only on new ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .checks import CHECKS
from .report import Failure, Report

_UNTESTED = "untested"


class KnownFailures:
    """Each line is `OP: CHECK`, with or without the word FAILED before it."""

    def __init__(self, file: Path | None = None) -> None:
        """Raises ValueError for a line of another form."""
        self._places: dict[tuple[str, str], str] = {}
        lines = file.read_text("utf-8-sig").splitlines() if file else []
        for number, line in enumerate(lines, 1):
            if not (text := line.partition("#")[0].strip()):
                continue
            entry = re.fullmatch(r"(?:FAILED +)?(\w+) *: *(\S+)", text)
            if not entry or entry[2] not in (*CHECKS, _UNTESTED):
                raise ValueError(
                    f"{file}:{number}: expected `OP: CHECK`, where CHECK is one of"
                    f" {', '.join(CHECKS)} or {_UNTESTED}; got `{text}`"
                )
            self._places[entry[1], entry[2]] = f"{file}:{number}"

    def has(self, report: Report, failure: Failure | None = None) -> bool:
        """Whether it lists this failure of the report, or else that it is untested."""
        return not self._places.keys().isdisjoint(_entries(report, failure))

    def outdated(self, reports: Iterable[Report]) -> Iterator[str]:
        """A sentence for each line that names an op which passes that check."""
        for report in (report for report in reports if report.samples):
            current = {entry for f in report.failures for entry in _entries(report, f)}
            for (op, check), place in self._places.items():
                if op == report.op and (op, check) not in current:
                    yield f"{place}: `{op}: {check}` no longer occurs"


def _entries(report: Report, failure: Failure | None) -> list[tuple[str, str]]:
    """A grad op's failure may be listed under its forward op."""
    if failure is None:
        return [(report.op, _UNTESTED)]
    return [(report.op, failure.check), (failure.op, failure.check)]
