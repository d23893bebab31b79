"""One run of the checks, from the settings to the findings and a summary."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from generator import targets
from generator.config import Config
from generator.errors import UsageError
from generator.findings import Finding, Location, fails, finding, for_report
from generator.findings.formats import count
from generator.pipeline import Analysis, analyse
from generator.revisions import split_range
from generator.rules.cpp import against_sources
from generator.rules.installed import against_wheel, condensed
from generator.rules.outcome import NOTHING_COMPARED, Outcome
from generator.sides import find_sides

from .baseline import not_among
from .coverage import coverage
from .evidence import Evidence, gather
from .selection import Selection


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    summary: list[str]  # how much was compared and what was left out, a line for each


def check(
    config: Config, paddle: str | None, since: str | None, only: Sequence[str]
) -> Report:
    analysis = analyse(config)
    selection = Selection(analysis, only)
    evidence = gather(config, paddle)
    now = _run(config, analysis, evidence, selection)
    summary = [*now.summary, *evidence.notes]
    if since is None:
        return Report(_presented(now.findings, config), summary)
    earlier = _earlier(config, since, evidence)
    new = not_among(earlier.findings, now.findings)
    summary += earlier.summary
    if lost := now.unresolved & earlier.resolved - earlier.unresolved:
        names = ", ".join(sorted(name for _, name in lost))
        summary.append(f"resolved at {since}, but no longer: {names}")
    known = _presented({*now.findings} - {*new}, config)
    summary.append(f"not shown: {count(len(known), 'finding')} that {since} has")
    return Report(_presented(new, config), summary)


@dataclass
class _Run:
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    # Each op with the kind of evidence that it was, or was not, compared with.
    resolved: set[tuple[str, str]] = field(default_factory=set)
    unresolved: set[tuple[str, str]] = field(default_factory=set)

    def add(
        self, kind: str, what: str, outcomes: Sequence[Outcome], at: Location
    ) -> None:
        for op, findings, gap in outcomes:
            self.findings += (f._replace(op=op.name) for f in dict.fromkeys(findings))
            (self.unresolved if gap else self.resolved).add((kind, op.api_name))
        if all(gap and not fails(found, strict=True) for _, found, gap in outcomes):
            message = f"no entry was resolved in {what}"
            self.findings.append(finding(NOTHING_COMPARED, at, message))
        self.summary += coverage(outcomes, what)


def _run(
    config: Config, analysis: Analysis, evidence: Evidence, selection: Selection
) -> _Run:
    def chosen(outcomes: Iterable[Outcome]) -> list[Outcome]:
        return [outcome for outcome in outcomes if selection.has_op(outcome.op)]

    found = [*analysis.findings]
    if not analysis.errors:
        found += targets.load(config.target).unexpressible(analysis.model)
    run, spec = _Run([*filter(selection.has_finding, found)]), Location(
        str(config.spec)
    )
    if index := evidence.sources:
        outcomes = chosen(against_sources(analysis.models, index))
        run.add("sources", count(len(index.files), "C++ file"), outcomes, spec)
    if wheel := evidence.wheel:
        outcomes = chosen(against_wheel(analysis.model, wheel))
        run.add("wheel", f"Paddle {wheel.version}", outcomes, spec)
    return run


def _presented(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Findings are merged only here, so that a known one cannot hide a new one."""
    return for_report(condensed(findings), config.ignore, config.levels)


def _earlier(config: Config, revision: str, evidence: Evidence) -> _Run:
    """The revision, with today's settings, and with its own C++ where git has it."""
    _, dots, second = split_range(revision)
    if (second or dots == "..") and not os.path.isdir(revision):
        raise UsageError(f"--since takes one revision, or `REV...`, not `{revision}`")
    old, _ = find_sides(revision, str(config.spec))
    if old.is_absent:
        return _Run()
    versions = old.config.versions
    chosen = config.framework_version if config.framework_version in versions else None
    config = replace(config, versions=versions, framework_version=chosen)
    evidence = evidence.at(old.commit, config)
    analysis = analyse(config, old.folder)
    run = _run(config, analysis, evidence, Selection(analysis, ()))
    findings = [f for f in run.findings if f.code != NOTHING_COMPARED.code]
    return replace(run, findings=findings, summary=[*evidence.notes])
