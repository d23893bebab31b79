"""Printing the reports of a run: as text, as JSON, and as a progress bar."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from .report import Report
from .runner import Survey

# For each op without a kernel, the op that it invokes, if any.
Invokers: TypeAlias = Mapping[str, "str | None"]

_BAR_WIDTH = 20
_NO_KERNEL = "it has no kernel to test"


def with_progress(reports: Iterator[Report], names: Sequence[str]) -> Iterator[Report]:
    """On a terminal, show a bar while the next report is awaited."""
    for done, name in enumerate(names):
        bar = "#" * (_BAR_WIDTH * done // len(names))
        _show(f"[{bar:{_BAR_WIDTH}}] {done}/{len(names)} {name:.40}")
        try:
            report = next(reports)
        finally:
            _show("")
        yield report


def _show(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


def print_text(
    reports: Iterable[Report], survey: Survey, invokers: Invokers
) -> list[Report]:
    printed = []
    for report in reports:
        print(report, flush=True)
        printed.append(report)
    for name, target in invokers.items():
        through = f"via    {name}: tested through {target}, which it invokes"
        print(through if target else f"skip   {name}: {_NO_KERNEL}")
    for line in _remarks(survey):
        print(line)
    passed = sum(report.passed for report in printed)
    print(f"{passed} of {len(printed)} op{'s' * (len(printed) != 1)} passed")
    return printed


def print_json(
    reports: Iterable[Report], survey: Survey, invokers: Invokers
) -> list[Report]:
    tested = {report.op: report for report in reports}
    rows = list(map(_row, tested.values()))
    for name, target in invokers.items():
        if target in tested:
            rows.append(_row(replace(tested[target], op=name)) | {"via": target})
        else:
            rows.append(_row(Report(name, 0, reason=_NO_KERNEL)))
    print(json.dumps(rows, indent=2))
    for line in _remarks(survey):
        print(line, file=sys.stderr)
    return list(tested.values())


def _remarks(survey: Survey) -> list[str]:
    warnings = [f"warn   {warning}" for warning in survey.warnings]
    return warnings + [f"FAILED {error}" for error in survey.errors]


def _row(report: Report) -> dict[str, Any]:
    findings: list[dict[str, Any]] = [
        {
            "check": found.check,
            "severity": found.severity,
            "message": found.difference,
            "reproducer": None,
            "op": found.op,
            "input": found.input,
            "sample": found.sample,
            "seed": found.seed,
        }
        for found in (*report.failures, *report.warnings)
    ]
    notes = [report.why_untested] if report.status == "untested" else report.notes
    findings += [
        {"check": "coverage", "severity": "note", "message": note, "reproducer": None}
        for note in notes
    ]
    return {
        "op": report.op,
        "status": report.status,
        "findings": findings,
        "samples": report.samples,
        "order": report.order,
    }
