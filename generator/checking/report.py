"""One run of the checks, from the settings to the findings and what they rest on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from generator import targets
from generator.config import Config
from generator.errors import UsageError
from generator.evidence.cpp import Index, files_under, index_of
from generator.evidence.cpp.history import files_at
from generator.evidence.wheel import Wheel, installed_for
from generator.findings import Finding, Location, fails, finding, for_report
from generator.findings.formats import count
from generator.pipeline import Analysis, analyse
from generator.review.diff.old_and_new import find_sides
from generator.rules.cpp import against_sources
from generator.rules.installed import against_wheel
from generator.rules.outcome import Outcome

from .baseline import not_among
from .coverage import coverage
from .selection import Selection

_NOTHING_COMPARED = "nothing-compared"


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    summary: list[str]  # how much was compared and what was left out, a line for each


def check(
    config: Config, paddle: str | None, since: str | None, only: Sequence[str]
) -> Report:
    analysis = analyse(config)
    selection = Selection(analysis, only)
    files = _source_files(config)
    evidence = _Evidence(
        index_of(files.items()) if files else None,
        None if paddle is None else installed_for(paddle),
    )
    now = _run(config, analysis, evidence, selection)
    if since is None:
        return Report(now.findings, now.summary)
    earlier = _earlier(config, since, files, evidence)
    findings = not_among(earlier.findings, now.findings)
    summary = [*now.summary]
    if lost := sorted(
        name for _, name in now.unresolved & earlier.resolved - earlier.unresolved
    ):
        summary.append(f"resolved at {since}, but no longer: {', '.join(lost)}")
    known = count(len(now.findings) - len(findings), "finding")
    return Report(findings, [*summary, f"not shown: {known} that {since} has"])


@dataclass
class _Run:
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    # Each op with the kind of evidence that it was, or was not, compared with.
    resolved: set[tuple[str, str]] = field(default_factory=set)
    unresolved: set[tuple[str, str]] = field(default_factory=set)


@dataclass(frozen=True)
class _Evidence:
    index: Index | None
    wheel: Wheel | None


def _source_files(config: Config) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for folder in config.sources:
        if not (found := dict(files_under(folder))):
            raise UsageError(f"{folder} has no C++ file")
        files |= found
    return files


def _run(
    config: Config, analysis: Analysis, evidence: _Evidence, selection: Selection
) -> _Run:
    found = [*analysis.findings]
    if not analysis.errors and config.target != "python":  # which has the whole dialect
        found += targets.load(config.target).unexpressible(analysis.model)
    found = [each for each in found if selection.has_finding(each)]
    compared: dict[str, tuple[str, Iterable[Outcome]]] = {}
    if index := evidence.index:
        outcomes = against_sources(analysis.models, index)
        compared["sources"] = count(index.file_count, "C++ file"), outcomes
    if wheel := evidence.wheel:
        outcomes = against_wheel(analysis.model, wheel)
        compared["wheel"] = f"Paddle {wheel.version}", outcomes
    run = _Run()
    for kind, (what, every) in compared.items():
        chosen = [each for each in every if selection.has_op(each.op)]
        found += (f._replace(op=each.op.name) for each in chosen for f in each.findings)
        if not any(map(_says_something, chosen)):
            at, message = Location(str(config.spec)), f"no entry was resolved in {what}"
            found.append(finding(_NOTHING_COMPARED, at, message))
        run.summary += coverage(chosen, what)
        for each in chosen:
            (run.unresolved if each.gap else run.resolved).add((kind, each.op.api_name))
    run.findings = for_report(found, config.ignore, config.levels)
    return run


def _says_something(outcome: Outcome) -> bool:
    return outcome.gap is None or fails(outcome.findings, strict=True)


def _earlier(
    config: Config, revision: str, files: dict[str, bytes], evidence: _Evidence
) -> _Run:
    """The revision, by today's settings, and with its own C++ where git has it."""
    if re.search(r"\.\.[^.]", revision.partition(":")[0]) and not os.path.isdir(
        revision
    ):
        raise UsageError(f"--since takes one revision, or `REV...`, not `{revision}`")
    old, _ = find_sides(revision, str(config.spec))
    if old.is_absent:
        return _Run()
    versions = old.config.versions
    chosen = config.framework_version if config.framework_version in versions else None
    config = replace(config, versions=versions, framework_version=chosen)
    if old.commit and (earlier := files_at(old.commit, config.sources, files)) != files:
        evidence = replace(evidence, index=index_of(earlier.items()))
    analysis = analyse(config, old.folder)
    run = _run(config, analysis, evidence, Selection(analysis, ()))
    run.findings = [each for each in run.findings if each.code != _NOTHING_COMPARED]
    return run
