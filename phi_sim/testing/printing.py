"""Printing the reports of a run: as text, as JSON, and as a progress bar."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from .known import KnownFailures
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
    reports: Iterable[Report], survey: Survey, invokers: Invokers, known: KnownFailures
) -> list[Report]:
    printed = []
    for report in reports:
        new = tuple(f for f in report.failures if not known.has(report, f))
        for failure in (f for f in report.failures if f not in new):
            print(f"known  {failure.op}: {failure.check}")
        if new or not report.failures:
            print(replace(report, failures=new), flush=True)
        printed.append(report)
    for name, target in invokers.items():
        through = f"via    {name}: tested through {target}, which it invokes"
        print(through if target else f"skip   {name}: {_NO_KERNEL}")
    for line in [*_remarks(survey, known, printed), *_summary(printed, known)]:
        print(line)
    return printed


def _summary(reports: Sequence[Report], known: KnownFailures) -> Iterator[str]:
    """With several ops, how many have not passed for each reason. Then the total."""
    reasons: dict[str, Counter[str]] = {"failed": Counter(), "untested": Counter()}
    known_count = 0
    for report in reports:
        if new := [f.check for f in report.failures if not known.has(report, f)]:
            reasons["failed"][new[0]] += 1
        elif report.failures:
            known_count += 1
        elif not report.passed:
            reason = re.split(r"[:.] ", report.why_untested)[0]
            reasons["untested"]["skipped: " * report.is_skipped + reason] += 1
    for status, counts in reasons.items():
        if counts and len(reports) > 1:
            yield f"{counts.total()} {status}:"
            yield from (f"{count:6}  {why}" for why, count in counts.most_common())
    passed = sum(report.passed for report in reports)
    total = f"{passed} of {len(reports)} op{'s' * (len(reports) != 1)} passed"
    if known_count:
        total += f", {known_count} with known failures"
        total += "" if reasons["failed"] else "; no new failures"
    yield total


def print_json(
    reports: Iterable[Report], survey: Survey, invokers: Invokers, known: KnownFailures
) -> list[Report]:
    tested = {report.op: report for report in reports}
    rows = [_row(report, known) for report in tested.values()]
    for name, target in invokers.items():
        if target in tested:
            rows.append(_row(tested[target], known) | {"op": name, "via": target})
        else:
            rows.append(_row(Report(name, 0, reason=_NO_KERNEL), known))
    print(json.dumps(rows, indent=2))
    for line in _remarks(survey, known, tested.values()):
        print(line, file=sys.stderr)
    return list(tested.values())


def _remarks(
    survey: Survey, known: KnownFailures, reports: Iterable[Report]
) -> list[str]:
    warnings = [
        f"warn   {text}" for text in (*survey.warnings, *known.outdated(reports))
    ]
    return warnings + [f"FAILED {error}" for error in survey.errors]


def _row(report: Report, known: KnownFailures) -> dict[str, Any]:
    findings: list[dict[str, Any]] = [
        {
            "check": found.check,
            "severity": found.severity,
            "message": found.difference,
            "reproducer": found.reproducer,
            "known": known.has(report, found),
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
        "skipped": report.is_skipped,
    }
